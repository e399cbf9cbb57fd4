import os
from pathlib import Path
from typing import Any, NamedTuple

import click

from judge import cache
from judge.cli import common, options
from judge.engine.submission import Submission
from judge.formats.locate import load_problem
from judge.languages.table import load_languages
from judge.process import cores
from judge.protocol.verdict import Verdict
from judge.workflows.prepare import Terms, prepare
from judge.workflows.stress.hunt import DEFAULT_SECONDS, Findings, Plan, stress
from judge.workflows.stress.saving import Saved, save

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
    terms: Terms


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
@options.lang
@options.sanitize
@options.as_json
@options.no_sandbox
def command(**given: Any) -> int:
    """Find a failing input and shrink it.

    The cases come from the problem's generators, small ones first. Without --seed, each run
    tries new ones.

    Exit code: 0 no failure found, 1 the solution failed, 2 the command is wrong, 3 the problem
    or the judge is at fault.
    """
    terms = Terms(**{name: given.pop(name) for name in Terms._fields})
    request = _Request(**given, terms=terms)
    submission, plan = _prepare(request)
    if not terms.no_sandbox:
        common.warn_once_if_unprotected()
    findings = (_as_json if request.as_json else _on_terminal)(request, submission, plan)
    cache.prune_if_due()
    return _INTERRUPTED if findings.interrupted else common.exit_code(findings.verdict)


def _prepare(request: _Request) -> tuple[Submission, Plan]:
    languages = load_languages()
    problem = load_problem(request.problem_name, languages)
    if problem.package:  # it will be refused, so its time limit is not worth deriving
        problem = problem._replace(package=problem.package._replace(timing=None))
    submission = prepare(problem, request.solution, (), languages, request.terms)
    plain = Terms(no_sandbox=request.terms.no_sandbox)
    brute = prepare(problem, request.against, (), languages, plain) if request.against else None
    return submission, Plan(
        seed=int.from_bytes(os.urandom(3)) if request.seed is None else request.seed,
        jobs=request.jobs or cores.count(),
        cases=request.cases,
        seconds=request.seconds or (None if request.cases else DEFAULT_SECONDS),
        max_size=request.max_size,
        against=brute.source if brute else None,
    )


def _as_json(request: _Request, submission: Submission, plan: Plan) -> Findings:
    from judge.report.documents import print_document
    from judge.report.stress_document import stress_document

    findings, saved = stress(submission, plan, lambda findings: None), None
    try:
        saved = _save(request, submission, findings)
    finally:
        print_document(stress_document(submission, plan, findings, saved))
    return findings


def _on_terminal(request: _Request, submission: Submission, plan: Plan) -> Findings:
    from judge.report import stress as report
    from judge.report.console import open_console
    from judge.report.failure import print_command
    from judge.report.progress import StatusLine

    console = open_console()
    report.print_heading(console, submission, plan)
    with StatusLine(console) as status:
        findings = stress(submission, plan, lambda now: status.show(report.status(submission, now)))
    report.print_findings(console, findings)
    if saved := _save(request, submission, findings):
        report.print_saved(console, saved)
    if findings.failure:
        print_command(console, "Run it again", _rerun_words(request, plan, findings, saved))
    return findings


def _save(request: _Request, submission: Submission, findings: Findings) -> Saved | None:
    if request.save and findings.failure and findings.verdict != Verdict.JE:
        return save(submission.problem, findings.failure)
    return None


def _rerun_words(
    request: _Request, plan: Plan, findings: Findings, saved: Saved | None
) -> list[str]:
    name, choice = "run", ["--failed"]
    if findings.verdict == Verdict.JE:
        name, choice = "stress", ["--seed", str(plan.seed), "--cases", str(findings.cases)]
        choice += ["--max-size", str(plan.max_size)] if plan.max_size is not None else []
        choice += ["--against", str(request.against)] if request.against else []
    elif saved and saved.test:
        choice = ["--test", saved.test]
    elif saved and not request.against:
        choice = ["--input", str(saved.path)]
    paths = map(common.path_word, (request.problem_name, str(request.solution)))
    return ["judge", name, *paths, *choice, *common.terms_words(request.terms)]
