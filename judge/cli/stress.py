import os
from pathlib import Path
from typing import Any, NamedTuple

import click

from judge import cache
from judge.cli import common, options
from judge.engine.submission import Submission
from judge.formats.locate import load_problem
from judge.languages.table import load_languages
from judge.protocol.verdict import Verdict
from judge.report.problems import print_warnings
from judge.workflows.overrides import without_outdated_warnings
from judge.workflows.prepare import RunOptions, prepare
from judge.workflows.search.hunt import DEFAULT_SECONDS, StressOptions, StressState, stress
from judge.workflows.search.saving import Saved, save

_INTERRUPTED = 130


class _Request(NamedTuple):
    problem_name: str
    solution: Path
    against: Path | None
    cases: int | None
    seconds: float | None
    max_size: int | None
    seed: int | None
    jobs: int | None
    save: bool
    as_json: bool
    run_options: RunOptions


@click.command("stress")
@options.problem
@options.solution
@click.option(
    "--against",
    type=options.PATH,
    metavar="BRUTE",
    help="Take a batch problem's answers from this solution.",
)
@click.option("--cases", type=click.IntRange(1, 10**15), metavar="N", help="Stop after N cases.")
@click.option(
    "--for",
    "seconds",
    type=options.DURATION,
    help=f"Stop searching after this long. Default: {DEFAULT_SECONDS:g}s, unless --cases is given.",
)
@click.option("--max-size", type=int, metavar="N", help="Generate no case larger than this.")
@options.seed
@options.jobs
@click.option("--save", is_flag=True, help="Add the failing input to the problem's tests.")
@options.time_limit
@options.memory_limit
@options.strict_limits
@options.checking
@options.lang
@options.sanitize
@options.defines
@options.libraries
@options.grader
@options.as_json
@options.no_sandbox
def command(**given: Any) -> int:
    """Find a failing input and shrink it.

    The cases come from the problem's generators, small ones first. Without --seed, each run
    tries new ones.

    Exit code: 0 no failure found, 1 the solution failed, 2 the command is wrong, 3 the problem
    or the judge is at fault.
    """
    run_options = RunOptions(**{name: given.pop(name) for name in RunOptions._fields})
    request = _Request(**given, run_options=run_options)
    submission, search = _prepare(request)
    if not run_options.no_sandbox:
        common.warn_once_if_unprotected()
    common.warn_if_stack_is_small(submission.limits.memory, submission.source.language.family)
    state = (_as_json if request.as_json else _on_terminal)(request, submission, search)
    cache.prune_if_due()
    return _INTERRUPTED if state.interrupted else common.exit_code(state.verdict)


def _prepare(request: _Request) -> tuple[Submission, StressOptions]:
    languages = load_languages()
    problem = load_problem(request.problem_name, languages, solution=request.solution)
    print_warnings(without_outdated_warnings(problem, request.run_options.checker))
    submission = prepare(problem, request.solution, (), languages, request.run_options)
    # The brute force may use the same libraries, and it too needs the grader.
    shared = ("no_sandbox", "libraries", "grader")
    plain = RunOptions(**{name: getattr(request.run_options, name) for name in shared})
    brute = prepare(problem, request.against, (), languages, plain) if request.against else None
    return submission, StressOptions(
        seed=int.from_bytes(os.urandom(3)) if request.seed is None else request.seed,
        jobs=request.jobs,
        cases=request.cases,
        seconds=request.seconds or (None if request.cases else DEFAULT_SECONDS),
        max_size=request.max_size,
        against=brute.source if brute else None,
    )


def _as_json(request: _Request, submission: Submission, search: StressOptions) -> StressState:
    from judge.report.documents import print_document
    from judge.report.stress_document import stress_document

    state, saved = stress(submission, search, lambda state: None), None
    try:
        saved = _save(request, submission, state)
    finally:
        print_document(stress_document(submission, search, state, saved))
    return state


def _on_terminal(request: _Request, submission: Submission, search: StressOptions) -> StressState:
    from judge.report import stress as report
    from judge.report.console import open_console
    from judge.report.failure import print_command
    from judge.report.progress import StatusLine

    console = open_console()
    report.print_heading(console, submission, search)
    with StatusLine(console) as status:
        state = stress(submission, search, lambda now: status.show(report.status(submission, now)))
    report.print_result(console, state)
    if saved := _save(request, submission, state):
        report.print_saved(console, saved)
    if state.failure:
        print_command(console, "Run it again", _rerun_words(request, search, state, saved))
    return state


def _save(request: _Request, submission: Submission, state: StressState) -> Saved | None:
    if request.save and state.failure and state.verdict != Verdict.JE:
        return save(submission.problem, state.failure)
    return None


def _rerun_words(
    request: _Request, search: StressOptions, state: StressState, saved: Saved | None
) -> list[str]:
    name, choice = "run", ["--failed"]
    if state.verdict == Verdict.JE:
        name, choice = "stress", ["--seed", str(search.seed), "--cases", str(state.cases)]
        choice += ["--max-size", str(search.max_size)] if search.max_size is not None else []
        choice += ["--against", str(request.against)] if request.against else []
    elif saved and saved.test:
        choice = ["--test", saved.test]
    elif saved and not request.against:
        choice = ["--input", str(saved.path)]
    paths = map(common.path_word, (request.problem_name, str(request.solution)))
    return ["judge", name, *paths, *choice, *common.option_words(request.run_options)]
