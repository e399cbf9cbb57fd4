"""Finds a problem by name or path, and hands it to the reader of its format."""

import os
import re
from pathlib import Path

import judge
from judge.errors import UsageError, did_you_mean
from judge.files import read_plain
from judge.formats import native
from judge.formats.problem import OutsideRules, Problem
from judge.languages.table import Languages

DESCRIPTIONS = ("problem.toml", "problem.yaml", "problem.xml")
_IMPORTS_JUDGE = re.compile(rb"(?m)^\s*(?:from|import)\s+judge\b")
_STANDS_ALONE = re.compile(rb"\bstdin\b|input\s*\(|\bargv\b|\bsubprocess\b")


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
    return any(os.path.isfile(path / name) for name in DESCRIPTIONS)


def find_problem(name: str, start: Path | None = None) -> Path:
    # A name wins over a path, or `queue` would mean a folder of solutions in `solutions/`.
    if name and "/" not in name and name not in (".", ".."):
        for folder in problem_folders(start):
            if is_problem(folder / name):
                return folder / name
    if name and os.path.exists(name):
        return Path(name).resolve()
    if "/" in name or name.endswith((".py", ".cpp", ".zip")):
        raise UsageError(f"{name}: no such file or folder")
    advice = did_you_mean(name, known_problems(start)) or '; "judge list" shows the known ones'
    raise UsageError(f'unknown problem "{name}"{advice}')


def read_problem(
    path: Path, languages: Languages, protocol: str | None = None, arguments: tuple[str, ...] = ()
) -> Problem:
    """`protocol` and `arguments` are for an interactor of another judge that stands alone."""
    if os.path.isfile(path / "problem.toml"):
        problem = native.read_folder(path, languages)
    elif (
        path.name in ("problem.toml", "interactor.py") and path.with_name("problem.toml").is_file()
    ):
        problem = native.read_folder(path.parent, languages)
    elif not protocol and _is_native_interactor(path):
        problem = native.read_lone_interactor(path)
    else:
        from judge.formats.foreign import read_foreign

        problem = read_foreign(path, languages, protocol, arguments)
    rules = problem.rules
    if not (isinstance(rules, OutsideRules) and rules.interactor and rules.interactor.path == path):
        if protocol:
            raise UsageError("--protocol is only for another judge's interactor given as PROBLEM")
        if arguments:
            raise UsageError(f'unexpected argument "{arguments[0]}"; to choose tests, use --test')
    return problem


def load_problem(
    name: str, languages: Languages, protocol: str | None = None, arguments: tuple[str, ...] = ()
) -> Problem:
    return read_problem(find_problem(name), languages, protocol, arguments)


def _is_native_interactor(path: Path) -> bool:
    """Told from the text, since another judge's tool must never be imported."""
    if path.suffix != ".py" or not path.is_file():
        return False
    text = read_plain(path, UsageError)
    return bool(_IMPORTS_JUDGE.search(text)) or not _STANDS_ALONE.search(text)
