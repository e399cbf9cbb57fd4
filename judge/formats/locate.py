"""Finds a problem by name or path, and hands it to the reader of its format."""

import os
from pathlib import Path

import judge
from judge.errors import UsageError, did_you_mean
from judge.formats import native
from judge.formats.problem import Problem
from judge.languages.table import Languages


def bundled_root() -> Path:
    """The folder that holds the bundled `problems/` and `solutions/`."""
    package = Path(judge.__file__).resolve().parent
    return package / "bundled" if (package / "bundled").is_dir() else package.parent


def problem_folders(start: Path | None = None) -> list[Path]:
    """Where names are looked up: the nearest `problems/`, then the bundled one."""
    here = (start or Path.cwd()).resolve()
    nearest = (folder / "problems" for folder in (here, *here.parents))
    found = [*list(filter(os.path.isdir, nearest))[:1], bundled_root() / "problems"]
    return list(dict.fromkeys(found))


def known_problems(start: Path | None = None) -> dict[str, Path]:
    """Every problem that a name reaches, the nearest first."""
    found: dict[str, Path] = {}
    for folder in problem_folders(start):
        for path in sorted(folder.glob("*"), key=lambda path: native.natural_key(path.name)):
            if is_problem(path):
                found.setdefault(path.name, path)
    return found


def is_problem(path: Path) -> bool:
    return os.path.isfile(path / "problem.toml")


def find_problem(name: str, start: Path | None = None) -> Path:
    # A name wins over a path, or `queue` would mean a folder of solutions in `solutions/`.
    if name and "/" not in name and name not in (".", ".."):
        for folder in problem_folders(start):
            if is_problem(folder / name):
                return folder / name
    if name and os.path.exists(name):
        return Path(name).resolve()
    if "/" in name or name.endswith(".py"):
        raise UsageError(f"{name}: no such file or folder")
    advice = did_you_mean(name, known_problems(start)) or '; "judge list" shows the known ones'
    raise UsageError(f'unknown problem "{name}"{advice}')


def read_problem(path: Path, languages: Languages) -> Problem:
    if is_problem(path):
        return native.read_folder(path, languages)
    if path.name == "problem.toml":
        return native.read_folder(path.parent, languages)
    if path.suffix == ".py" and path.is_file():
        return native.read_lone_interactor(path)
    raise UsageError(
        f"{path}: not a problem: expected a folder with problem.toml, or an interactor"
    )


def load_problem(name: str, languages: Languages) -> Problem:
    return read_problem(find_problem(name), languages)
