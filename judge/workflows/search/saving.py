"""`--save`: keeps a failing input as a test."""

import itertools
from pathlib import Path
from typing import NamedTuple

from judge.engine.faults import Fault
from judge.engine.problem import Problem
from judge.engine.sources import Given, Test
from judge.errors import UsageError
from judge.formats.locate import bundled_root
from judge.process.pool import Pool
from judge.workflows.search.cases import Specimen


class Saved(NamedTuple):
    path: Path
    test: str | None  # its name among the problem's tests, if it has become one


def save(problem: Problem, failure: Specimen) -> Saved:
    """Never overwrites, and does not save the same input twice."""
    bundled = problem.path.resolve().parent == bundled_root() / "problems"
    if bundled or not (problem.path / "problem.toml").is_file():
        return Saved(_write(Path(), f"{problem.name}-stress-", failure.input), None)
    root = problem.path / "tests"
    if problem.groups:
        with Pool(1) as pool:
            group = pool.call(_widest_group, problem, failure.input)
        path = _write(root / group, "stress-", failure.input)
    else:
        path = _write(root / "stress", "", failure.input)
    if problem.reference is None and failure.answer and not path.with_suffix(".ans").exists():
        path.with_suffix(".ans").write_bytes(failure.answer)
    return Saved(path, path.relative_to(root).with_suffix("").as_posix())


def _widest_group(problem: Problem, data: bytes) -> str:
    """The last group that admits the input, since later groups have fewer constraints."""
    for group in reversed(problem.groups):
        try:
            if problem.validator is not None:
                problem.validator.validate(Test("stress", Given(data), group=group.name), data)
        except Fault:
            continue
        return group.name
    raise UsageError(f"{problem.path}: the input fits no group, so it was not saved")


def _write(folder: Path, prefix: str, data: bytes) -> Path:
    paths = (folder / f"{prefix}{number}.in" for number in itertools.count(1))
    try:
        path = next(path for path in paths if _is_free(path) or _holds(path, data))
        if not path.exists():
            folder.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                file.write(data)
    except OSError as error:
        raise UsageError(f"{error.filename}: {error.strerror}; the input was not saved") from None
    return path


def _is_free(path: Path) -> bool:
    return not any(path.with_suffix(suffix).exists() for suffix in (".in", ".ans", ".out"))


def _holds(path: Path, data: bytes) -> bool:
    return path.is_file() and path.read_bytes() == data
