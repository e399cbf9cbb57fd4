"""From what a user names to a `Submission`: the first step of every command that runs code."""

import contextlib
import os
from pathlib import Path

from judge import cache
from judge.engine.problem import Problem
from judge.engine.sources import Test
from judge.engine.submission import Submission, limits_for, overridden
from judge.errors import JudgeError, UsageError
from judge.formats.locate import problem_folders
from judge.languages.libraries import with_defines, with_folders
from judge.languages.neighbours import with_neighbours
from judge.languages.program import Source
from judge.languages.sources import source_at
from judge.languages.table import Languages
from judge.process.sandbox import Sandbox
from judge.workflows.options import RunOptions
from judge.workflows.overrides import Overrides


def prepare(
    problem: Problem,
    solution: Path,
    tests: tuple[Test, ...],
    languages: Languages,
    options: RunOptions,
) -> Submission:
    """A solution in one file may also read the files beside it, and the user's libraries."""
    source = source_for(problem, solution, languages, options)
    if source.folder is None:
        source = source._replace(folder=solution.resolve().parent)
    for folder in options.libraries:
        if not os.path.isdir(folder):
            raise UsageError(f"-I {folder}: {'not a' if folder.exists() else 'no such'} folder")
    source = with_folders(with_defines(source, options.defines), options.libraries)
    overrides = Overrides(options)
    problem = overrides.problem(problem, solution, languages)
    tests = tuple(overrides.test(test, problem) for test in tests)
    submission = prepare_source(problem, source, solution, tests, options)
    source = submission.source._replace(takes_options=True)
    hidden = source.sandbox.hidden if source.sandbox else ()
    source = with_neighbours(source, lambda path: any(map(path.is_relative_to, hidden)))
    return submission._replace(source=source)


def source_for(
    problem: Problem, solution: Path, languages: Languages, options: RunOptions
) -> Source:
    """A package's own solution is built as the package says."""
    path = solution.parent.resolve() / solution.name
    if not options.lang and problem.root in path.parents[1:]:
        with contextlib.suppress(JudgeError):
            for each in problem.jury(languages):
                if each.path == path and isinstance(each.source, Source):
                    return each.source
    return source_at(solution, languages, options.lang)


def prepare_source(
    problem: Problem,
    source: Source,
    solution: Path,
    tests: tuple[Test, ...],
    options: RunOptions,
) -> Submission:
    own, language = source, source.language
    if options.grader or problem.graders or problem.referee.has_named_pipes:
        from judge.formats.graders import graded

        source = graded(source, problem, options.grader)
    if problem.includes:
        from judge.formats.packages.programs import with_includes

        source = with_includes(source, problem, whole_folder=solution.is_dir())
    if problem.rules:
        source = problem.rules.applied(source, own)
    for part in (problem.referee, problem.validator):
        if part and source.path.resolve() in (
            part.path,
            *(each.source.path for each in part.programs),
        ):
            raise UsageError(f"{solution} is part of the problem; a solution needs another name")
    if options.sanitize and not language.sanitize_flags:
        raise UsageError(f"--sanitize is for C and C++, and {solution} is {language.name}")
    source = source._replace(
        flags=(*source.flags, *(language.sanitize_flags if options.sanitize else ())),
        sandbox=None if options.no_sandbox else _sandbox_for(problem, source, tests),
    )
    limits = limits_for(
        problem,
        language,
        strict=options.strict_limits,
        time=options.time_limit,
        memory=options.memory_limit,
        output=options.output_limit,
    )
    tests = overridden(tests, options.time_limit, options.memory_limit)
    return Submission(problem, source, tests, limits, name=str(solution))


def _sandbox_for(problem: Problem, source: Source, tests: tuple[Test, ...]) -> Sandbox:
    """Hides the problem, its neighbours and the cache, even inside a folder that is readable."""
    *nearest, bundled = problem_folders()
    # A contestant's own folder may be called `problems` too.
    neighbours = [bundled, *filter(problem.path.is_relative_to, nearest)]
    supplied = [test.supplied_as for test in tests if test.supplied_as]
    places = (*(problem.secrets or [problem.path]), *neighbours, cache.root(), *supplied)
    hidden = (*map(os.path.realpath, places), *_exposed_files(problem, source, tests))
    return Sandbox(hidden=tuple(dict.fromkeys(hidden)))


def _exposed_files(problem: Problem, source: Source, tests: tuple[Test, ...]) -> list[str]:
    """The tests' files that a link leads out of the problem, or that lie beside the solution."""
    data = [test.answer for test in (*problem.tests, *tests)]
    if not problem.secrets:  # a solution may open the inputs of samples
        data += (test.input for test in problem.tests)
    paths = {each.path for each in data if each and each.path}
    real_folders = {folder: os.path.realpath(folder) for folder in {path.parent for path in paths}}
    files = (
        os.path.realpath(path) if path.is_symlink() else f"{real_folders[path.parent]}/{path.name}"
        for path in paths
    )
    covered = f"{os.path.realpath(problem.path)}/"
    own = f"{os.path.realpath(source.folder or source.path)}/"
    inside = own.startswith(covered) and own != covered
    return sorted(
        file for file in files if not file.startswith(covered) or (inside and file.startswith(own))
    )
