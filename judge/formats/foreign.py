"""Hands a path that is in none of judge's own formats to the reader of the format it is in."""

import os
from pathlib import Path

from judge.errors import UsageError
from judge.formats.outside.jury import JurySolution
from judge.formats.problem import Problem
from judge.languages.table import Languages

ARCHIVES = (".zip", ".kpp")
_DESCRIPTIONS = ("problem.yaml", "problem.xml", "domjudge-problem.ini")


def read_foreign(
    path: Path, languages: Languages, protocol: str | None, arguments: tuple[str, ...]
) -> Problem:
    if path.name in _DESCRIPTIONS:
        path = path.parent
    if os.path.isdir(path):
        return _read_folder(path, path, languages)
    if not os.path.isfile(path):
        raise UsageError(f"{path}: not a regular file")
    if path.suffix.lower() in ARCHIVES:
        from judge.formats.outside.archive import unpack

        return _read_folder(unpack(path), path, languages)._replace(name=path.stem, path=path)
    from judge.formats.outside.lone import read_interactor

    return read_interactor(path, languages, protocol, arguments)


def jury_of(problem: Problem, languages: Languages) -> list[JurySolution]:
    """Read only when they are needed, so that a fault in them does not stop `judge run`."""
    package = problem.package
    if package and package.format.startswith("Kattis"):
        from judge.formats.kattis.submissions import read_submissions

        return read_submissions(package, languages)
    if package and package.format == "Polygon":
        from judge.formats.polygon import read_solutions

        return read_solutions(package, languages)
    return []


def _read_folder(folder: Path, given: Path, languages: Languages) -> Problem:
    marks = ("problem.yaml", "domjudge-problem.ini", "data/secret", "data/sample")
    if any(os.path.lexists(folder / name) for name in marks):
        from judge.formats.kattis.package import read_package

        return read_package(folder, languages)
    if os.path.lexists(folder / "problem.xml"):
        from judge.formats import polygon

        return polygon.read_package(folder, languages)
    if os.path.lexists(folder / "problem.toml"):
        raise UsageError(f"{given}: a problem with problem.toml must be a folder; unpack it")
    if os.path.lexists(folder / "interactor.py"):
        raise UsageError(f"{given}: not a problem: it has an interactor.py, but no problem.toml")
    from judge.formats.outside.samples import read_samples

    if problem := read_samples(folder):
        return problem
    raise UsageError(
        f"{given}: not a problem: it has no problem.toml, problem.yaml or problem.xml, and no "
        "samples such as 1.in with 1.out"
    )
