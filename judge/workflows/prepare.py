"""From what a user names to a `Submission`: the first step of every command that runs code."""

import contextlib
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from judge.engine.submission import Submission, limits_for, sandbox_for
from judge.errors import JudgeError, UsageError
from judge.files import LARGEST_FILE, read_plain, to_plain
from judge.formats.problem import Problem, Test
from judge.languages.program import Source
from judge.languages.sources import source_at
from judge.languages.table import Languages

SUPPLIED = "input"  # the name of a test that the user supplies


class Terms(NamedTuple):
    """The options that say how a solution is built and limited."""

    lang: str | None = None
    time_limit: float | None = None
    memory_limit: int | None = None
    strict_limits: bool = False
    sanitize: bool = False
    no_sandbox: bool = False


def prepare(
    problem: Problem,
    solution: Path,
    tests: tuple[Test, ...],
    languages: Languages,
    terms: Terms,
    *,
    own_folder: bool = True,
) -> Submission:
    """With `own_folder`, a solution in one file may also read the files beside it."""
    source = source_for(problem, solution, languages, terms)
    if own_folder and source.folder is None:
        source = source._replace(folder=solution.resolve().parent)
    return prepare_source(problem, source, solution, tests, languages, terms)


def source_for(problem: Problem, solution: Path, languages: Languages, terms: Terms) -> Source:
    """A package's own solution is built as the package says."""
    path = solution.parent.resolve() / solution.name
    if problem.package and not terms.lang and problem.package.root in path.parents[1:]:
        from judge.formats.foreign import jury_of

        with contextlib.suppress(JudgeError):
            for each in jury_of(problem, languages):
                if each.path == path and isinstance(each.source, Source):
                    return each.source
    return source_at(solution, languages, terms.lang)


def prepare_source(
    problem: Problem,
    source: Source,
    solution: Path,
    tests: tuple[Test, ...],
    languages: Languages,
    terms: Terms,
) -> Submission:
    problem, language = timed(problem, languages, terms), source.language
    if problem.package and problem.package.includes:
        from judge.formats.outside.programs import with_includes

        source = with_includes(source, problem.package, whole_folder=solution.is_dir())
    if terms.sanitize and not language.sanitize_flags:
        raise UsageError(f"--sanitize is for C and C++, and {solution} is {language.name}")
    secrets = [Path(test.supplied_as) for test in tests if test.supplied_as]
    source = source._replace(
        flags=(*source.flags, *(language.sanitize_flags if terms.sanitize else ())),
        sandbox=None if terms.no_sandbox else sandbox_for(problem, *secrets),
    )
    limits = limits_for(
        problem,
        language,
        strict=terms.strict_limits,
        time=terms.time_limit,
        memory=terms.memory_limit,
    )
    return Submission(problem, source, tests, limits, name=str(solution))


def timed(
    problem: Problem, languages: Languages, terms: Terms, notify: Callable[[str], object] = len
) -> Problem:
    """With its time limit settled. `notify` is told if that takes runs of the jury's solutions."""
    package = problem.package
    if package is None or package.timing is None:
        return problem
    if terms.time_limit:
        limits = problem.limits._replace(time=terms.time_limit)
        return problem._replace(limits=limits, package=package._replace(timing=None))
    from judge.workflows.timing import derive_time_limit

    return derive_time_limit(problem, package, languages, notify)


def supplied_test(path: Path) -> Test:
    """The test of `--input`."""
    if str(path) != "-":
        return Test(SUPPLIED, read_plain(path, UsageError), supplied_as=str(path))
    with open(sys.stdin.fileno() if sys.stdin else 0, "rb", closefd=False) as stream:
        data = stream.read(LARGEST_FILE + 1)
    if len(data) > LARGEST_FILE:
        raise UsageError("stdin: the input is larger than the limit of 256 MiB")
    try:
        return Test(SUPPLIED, to_plain(data), supplied_as="stdin")
    except UnicodeDecodeError as error:
        raise UsageError(f"stdin: byte {error.start}: invalid {error.encoding.upper()}") from None
