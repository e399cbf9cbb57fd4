"""Sorts a problem's solutions into the folders of a package."""

import re
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from judge.engine.problem import Problem
from judge.errors import UsageError
from judge.files import read_plain
from judge.languages.table import Languages
from judge.protocol.verdict import Verdict
from judge.workflows.check.discovery import Entry, discover
from judge.workflows.check.expectations import Declared
from judge.workflows.check.layout import SOLUTIONS

_FOLDERS = {
    Verdict.AC: "accepted",
    Verdict.WA: "wrong_answer",
    Verdict.TLE: "time_limit_exceeded",
    Verdict.ILE: "time_limit_exceeded",
    Verdict.RTE: "run_time_error",
    Verdict.MLE: "run_time_error",
}
_IMPORT = re.compile(rb"(?m)^[ \t]*(?:import[ \t]+(\w+)|from[ \t]+(\w+)[\w.]*[ \t]+import\b)")


def write_submissions(problem: Problem, languages: Languages, folder: Path) -> Iterator[str]:
    """Yields a note for each thing that the package cannot hold."""
    source = problem.path.parent.parent / SOLUTIONS / problem.name
    entries = []
    if source.is_dir() and any(source.iterdir()):
        entries = discover([problem.path, source], languages).entries
    for entry in entries:
        if entry.error:
            raise UsageError(entry.error)
        assert isinstance(entry.expectation, Declared)
        if obstacle := _obstacle(entry, entry.expectation):
            yield f"{entry.label} is left out: {obstacle}"
            continue
        target = folder / _FOLDERS[entry.expectation.verdict] / portable_name(entry.path.name)
        target.parent.mkdir(parents=True, exist_ok=True)
        while target.exists():
            target = target.with_name(f"_{target.name}")
        if entry.path.is_dir():
            shutil.copytree(entry.path, target, ignore=shutil.ignore_patterns("__pycache__", ".*"))
        else:
            target.write_bytes(read_plain(entry.path, UsageError))
    if not (folder / _FOLDERS[Verdict.AC]).is_dir():
        yield f"{source} holds no accepted solution, and a package needs one"


def portable_name(name: str) -> str:
    return re.sub(r"^[.-]|[^A-Za-z0-9_.-]", "_", name.replace("/", "-"))


def _obstacle(entry: Entry, expected: Declared) -> str:
    if expected.verdict not in _FOLDERS or (
        expected.verdict == Verdict.AC and expected.must_lose_points
    ):
        return f"a package has no folder for {expected.description}"
    if entry.path.suffix == ".py":
        imported = (
            b"".join(found).decode()
            for found in _IMPORT.findall(read_plain(entry.path, UsageError))
        )
        if foreign := sorted(set(imported) - sys.stdlib_module_names):
            return f"it imports {foreign[0]}, which a contest system may not have"
    return ""
