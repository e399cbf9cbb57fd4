"""Reads a folder of samples, as contest sites and download tools leave them."""

import os
from pathlib import Path

from judge.engine.problem import Problem
from judge.engine.referees.checker import Comparer
from judge.engine.sources import Stored, Test
from judge.errors import ProblemError, UsageError
from judge.formats.answers import ANSWERS, answers_to
from judge.formats.foreign import foreign_format
from judge.formats.native import natural_key
from judge.formats.packages.folder import PackageFolder
from judge.formats.parts import Parts, find_parts, looks_like_a_part, notable_entries, warnings_of
from judge.languages.table import Languages
from judge.protocol.checkers import Comparison


def read_samples(folder: Path, languages: Languages) -> Problem | None:
    """None if neither the folder nor one directly in it holds an input."""
    package = PackageFolder(folder)
    top = _entries(package.root)
    subfolders = (
        path
        for path in filter(os.path.isdir, top)
        if package.holds(path) and os.access(path, os.R_OK)
    )
    paths = [*top, *(path for each in subfolders for path in _entries(each))]
    answers = {
        path: next(filter(None, map(package.optional, candidates)), None)
        for path in paths
        if (candidates := answers_to(path)) and not path.is_dir()
    }
    if not answers:
        return None
    parts = _parts(package, paths, {path.parent for path in answers}, languages)
    problem = Problem(folder.name, folder, package.root, Comparer(Comparison()), format="samples")
    referee = parts.referee(languages, problem.judge_time, out_of=None) or problem.referee
    # If some have answers, the checker may well need one.
    needs_answer = referee.needs_answer or (not referee.interactive and any(answers.values()))
    tests = _tests(package, answers, needs_answer=needs_answer)
    if parts.of("checker") and not any(answers.values()):
        package.warn(next(iter(answers)), "it has no answer, so the checker gets an empty one")
    _warn_of_strays(package, paths, answers)
    # Only these, since the solution often lies among the samples.
    secrets = [*filter(None, answers.values()), *parts.modules.values(), *parts.programs.values()]
    return problem._replace(
        referee=referee,
        tests=tests,
        validator=parts.validator(languages, problem.judge_time),
        secrets=(*secrets, *(answers if referee.interactive else ())),
        warnings=(*warnings_of(parts, package.root), *package.warnings),
    )


def _entries(folder: Path) -> list[Path]:
    try:
        found = notable_entries(folder)
    except PermissionError:
        raise ProblemError(f"{folder}: permission denied") from None
    return [path for path in found if path.name[0] not in ".-" and path.name != "__pycache__"]


def _parts(
    package: PackageFolder, paths: list[Path], homes: set[Path], languages: Languages
) -> Parts:
    """One that lies beside only some of the tests may be another problem's."""
    near = {package.root, *(homes if len(homes) == 1 else ())}
    parts = find_parts((it for it in paths if it.parent in near), languages, native=False)
    for path in (*parts.modules.values(), *parts.programs.values()):
        package.checked(path)
    for path in filter(looks_like_a_part, paths):
        if path.parent not in near and path.parent not in parts.unused:
            parts.unused[path] = "it does not lie beside all of the tests, or above them"
    return parts


def _tests(
    package: PackageFolder, answers: dict[Path, Path | None], *, needs_answer: bool
) -> tuple[Test, ...]:
    tests = []
    for path, answer in answers.items():
        if answer or not needs_answer:
            name = path.relative_to(package.root).with_suffix("").as_posix()
            tests.append(
                Test(name, Stored(package.checked(path)), Stored(answer) if answer else None)
            )
            continue
        cause = f"there is no answer such as {answers_to(path)[0].name} beside it"
        if not any(answers.values()):
            raise UsageError(f"{path}: {cause}")
        package.warn(path, f"not a test: {cause}")
    return tuple(sorted(tests, key=lambda test: natural_key(test.name)))


def _warn_of_strays(
    package: PackageFolder, paths: list[Path], answers: dict[Path, Path | None]
) -> None:
    used = {*answers, *(each for path in answers for each in answers_to(path))}
    for path in (path for path in paths if path not in used):
        suffix = path.suffix.lower()
        if suffix == ".interaction":
            package.warn(path, "not used: a dialogue needs an interactor and an input")
        elif suffix in (".in", ".ans") or (suffix in ANSWERS and path.stem[-1].isdigit()):
            package.warn(path, "not used: a test is X.in with X.ans, in lower case")
        elif path.parent != package.root and path.is_dir() and any(path.glob("*.in")):
            package.warn(path, "not used: tests may lie only one folder down")
    if package.root.name in ("testdata", "tests", "tc", "in", "input") and (
        found := foreign_format(package.root.parent)
    ):
        package.warn(f"../{found[1]}", f"not used: judge does not read the {found[0]} format")
