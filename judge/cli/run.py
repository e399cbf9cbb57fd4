import contextlib
import itertools
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import Any, NamedTuple

import click

from judge import cache
from judge.cli import common, options
from judge.engine import history
from judge.engine.events import Aborted, Event, Finished
from judge.engine.results import RunResult
from judge.engine.scheduler import judge_all
from judge.engine.submission import Submission, reseeded, select_tests
from judge.errors import JudgeError, UsageError
from judge.formats.locate import load_problem
from judge.formats.problem import Problem, Recipe, Test
from judge.languages.table import load_languages
from judge.process import cores
from judge.process.pool import Pool
from judge.workflows.prepare import Terms, prepare, supplied_test


class _Request(NamedTuple):
    problem_name: str
    solution: Path
    globs: tuple[str, ...]
    input_file: Path | None
    failed: bool
    keep_going: bool
    jobs: int | None
    seed: int | None
    as_json: bool
    transcript: Path | None
    verbose: bool
    tty: bool
    watch: bool
    terms: Terms


@click.command("run")
@options.problem
@options.solution
@options.test
@options.input_file
@click.option("--failed", is_flag=True, help="Only the tests that this solution last failed.")
@click.option("--all", "keep_going", is_flag=True, help="Do not stop at the first failure.")
@options.jobs
@options.seed
@options.time_limit
@options.memory_limit
@options.strict_limits
@options.lang
@options.sanitize
@options.as_json
@click.option(
    "--transcript",
    type=options.PATH,
    metavar="FILE",
    help="Save the failing test's transcript, or else the last test's.",
)
@click.option("--verbose", is_flag=True, help="Print the dialogue and stderr as they happen.")
@click.option("--tty", is_flag=True, help="Run the solution on a terminal instead of pipes.")
@click.option("--watch", is_flag=True, help="Run again on every save, the last failure first.")
@options.no_sandbox
def command(**given: Any) -> int:
    """Judge one solution.

    PROBLEM is a name or a path. SOLUTION is a source file, a folder of them, or an executable.

    Exit code: 0 accepted, 1 the solution failed, 2 the command is wrong, 3 the problem or the
    judge is at fault.
    """
    terms = Terms(**{name: given.pop(name) for name in Terms._fields})
    request = _Request(**given, terms=terms)
    _check(request)
    if request.watch:
        _watch(request)
    run = _judge(request)
    assert run is not None
    return common.exit_code(run.verdict)


def _check(request: _Request) -> None:
    if request.input_file and (request.globs or request.failed):
        raise UsageError("--input replaces the tests, so it cannot go with --test or --failed")
    if request.watch and (request.as_json or str(request.input_file) == "-"):
        raise UsageError("--watch cannot go with --json or with input from stdin")
    if request.transcript:
        inputs = filter(None, (request.solution, request.input_file, Path(request.problem_name)))
        common.require_writable(request.transcript, *inputs)


def _judge(request: _Request, is_outdated: Callable[[], bool] = bool) -> RunResult | None:
    """None if `is_outdated` ended it early."""
    languages = load_languages()
    problem = load_problem(request.problem_name, languages)
    submission = prepare(
        problem, request.solution, _tests(request, problem), languages, request.terms
    )
    submission = submission._replace(
        keep_going=request.keep_going,
        tty=request.tty,
        verbose=request.verbose,
        keep_transcript=True,
    )
    run = None
    with Pool(1 if request.verbose else request.jobs or cores.count()) as pool:
        events = judge_all(pool, [submission])
        first = next(events)  # the build is under way, so the imports below cost no time
        if not request.terms.no_sandbox:
            common.warn_once_if_unprotected()
        with _displayed(request, submission, itertools.chain([first], events)) as shown:
            for event in shown:
                if isinstance(event, Aborted):
                    raise event.error
                if isinstance(event, Finished):
                    run = event.result
                elif is_outdated():
                    return None
    assert run is not None
    history.remember(submission, run)
    _report(request, submission, run)
    if request.transcript:
        _save_transcript(run, request.transcript)
    cache.prune_if_due()
    return run


def _tests(request: _Request, problem: Problem) -> tuple[Test, ...]:
    if request.input_file:
        return (supplied_test(request.input_file),)
    failed = (
        history.failed_tests(problem, request.solution) if request.failed or request.watch else ()
    )
    failed = tuple(reseeded(test, request.seed) for test in failed)
    if request.failed and failed and not request.globs:
        return failed
    tests = select_tests(problem, request.globs, request.seed)
    names = [test.name for test in failed]
    if request.failed:
        if again := tuple(test for test in failed if any(test.name == each.name for each in tests)):
            return again
        click.echo("No failure of this solution is remembered, so all tests run.", err=True)
    return tuple(sorted(tests, key=lambda test: test.name not in names))


def _displayed(
    request: _Request, submission: Submission, events: Iterator[Event]
) -> contextlib.closing[Generator[Event, None, None]]:
    if request.as_json and not request.verbose:
        return contextlib.closing(event for event in events)
    from judge.report.console import open_console
    from judge.report.run import show_events

    return contextlib.closing(show_events(open_console(stderr=request.as_json), submission, events))


def _report(request: _Request, submission: Submission, run: RunResult) -> None:
    if request.as_json:
        from judge.report.documents import print_document, run_document

        print_document(run_document(run))
        return
    from judge.report.console import open_console
    from judge.report.failure import print_command
    from judge.report.run import print_outcome

    console = open_console()
    print_outcome(console, submission, run)
    if run.failure:
        test = next(test for test in submission.tests if test.name == run.failure.name)
        print_command(console, "Run it again", _rerun_words(request, test))


def _rerun_words(request: _Request, test: Test) -> list[str]:
    words = ["judge", "run", *map(common.path_word, (request.problem_name, str(request.solution)))]
    if not test.supplied_as:
        words += ["--test", test.name]
    elif request.input_file and request.input_file.is_file():
        words += ["--input", str(request.input_file)]
    else:
        words.append("--failed")
    if isinstance(test.input, Recipe) and test.input.seed:
        words += ["--seed", str(test.input.seed)]
    return [*words, *common.terms_words(request.terms), *["--tty"] * request.tty]


def _save_transcript(run: RunResult, target: Path) -> None:
    test = run.failure or (run.tests[-1] if run.tests else None)
    if test and test.transcript:
        common.copy_out(test.transcript, target)
    elif test and test.wall_ms:
        raise JudgeError(f"{target}: not written, because the cache has no room for a transcript")
    else:
        click.echo("No transcript was written, because the solution never ran.", err=True)


def _watch(request: _Request) -> None:
    from judge.protocol.text import printable
    from judge.report.console import open_console, prose
    from judge.workflows.watch import Watcher

    console = open_console()
    problem = load_problem(request.problem_name, load_languages())
    prepare(problem, request.solution, (), load_languages(), request.terms)  # a typo ends it here
    others = [problem.path, *problem.path.glob("*.*"), *filter(None, [request.input_file])]
    watcher = Watcher(request.solution, others)
    while True:
        console.clear()
        try:
            finished = _judge(request, watcher.has_changed) is not None
        except JudgeError as error:
            finished = True
            prose(console, ("error: ", "red"), printable(str(error), multiline=True))
        if finished:
            prose(console, (f"Watching {printable(str(request.solution))}. Ctrl-C ends.", "dim"))
        watcher.wait()
