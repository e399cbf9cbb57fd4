"""Narrows a plan to what a git change affects, or to one shard."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from judge.errors import UsageError
from judge.keys import files_under, key
from judge.languages.config import config_files
from judge.languages.dependencies import libraries_of
from judge.languages.table import load_languages
from judge.workflows.check.discovery import Checklist, Entry
from judge.workflows.check.fingerprints import JUDGE_FOLDER, parts_of
from judge.workflows.check.layout import PROBLEMS


class Shard(NamedTuple):
    number: int  # from 1
    total: int


def in_shard(plan: Checklist, shard: Shard) -> Checklist:
    """A problem goes with its solutions, or if it has none, to one shard of its own."""
    needed = {entry.problem for entry in plan.entries if not entry.error}
    idle = [path for path in plan.problems if path not in needed]
    names = [f"{entry.problem_name}/{entry.label}" for entry in plan.entries]
    entries = [plan.entries[index] for index in _share(names, shard)]
    return Checklist(
        [idle[index] for index in _share([path.name for path in idle], shard)], entries
    )


def _share(names: Sequence[str], shard: Shard) -> list[int]:
    """Each name goes to the shard that its hash picks, or to the next one that has room.

    So the sizes differ by one at most, and a new name moves few others, which keeps their caches.
    """
    size, spare = divmod(len(names), shard.total)
    shares: list[list[int]] = [[] for _ in range(shard.total)]
    for digest, index in sorted((key(name), index) for index, name in enumerate(names)):
        place = int(digest, 16) % shard.total
        while len(shares[place]) >= size + (spare > 0):
            place = (place + 1) % shard.total
        spare -= len(shares[place]) == size
        shares[place].append(index)
    return sorted(shares[shard.number - 1])


def affected(plan: Checklist, ref: str) -> Checklist:
    """What differs from the commit where HEAD left `ref`, uncommitted work included."""
    change = _Change(ref)
    settings = [*(table.path for table in config_files()), Path("judge.toml")]
    settings += (Path(path) for each in load_languages().values() for path in libraries_of(each))
    if any(change.touches(path.resolve()) for path in (JUDGE_FOLDER, *settings)):
        return plan
    used = {*plan.problems, *filter(None, (entry.problem for entry in plan.entries))}
    problems = {path for path in used if change.touches_problem(path)}

    def is_affected(entry: Entry) -> bool:
        path = entry.path.parent.resolve() / entry.path.name
        home = Path.cwd() / PROBLEMS / entry.problem_name  # where a deleted problem was
        return (
            entry.problem in problems
            or change.touches(path)
            or not path.is_relative_to(change.top)
            or bool(entry.problem_name and change.touches(home))
        )

    entries = list(filter(is_affected, plan.entries))
    return Checklist([path for path in plan.problems if path in problems], entries)


class _Change:
    def __init__(self, ref: str) -> None:
        self.top = Path(_git("rev-parse", "--show-toplevel").removesuffix("\n")).resolve()
        base = _git(
            *("merge-base", "--end-of-options", ref, "HEAD"),
            failure=f'git finds no commit that "{ref}" and HEAD share: a typo, or a shallow clone?',
        )
        at_top = "-C", str(self.top)
        names = _git(*at_top, "diff", "--name-only", "--no-renames", "-z", base.strip(), "--")
        names += _git(*at_top, "ls-files", "--others", "--exclude-standard", "-z")
        self._paths = {self.top / name for name in names.split("\0") if name}
        self._folders = {folder for path in self._paths for folder in path.parents}

    def touches(self, path: Path) -> bool:
        # Git names a nested repository as a whole.
        return path in self._folders or not self._paths.isdisjoint((path, *path.parents))

    def touches_problem(self, problem: Path) -> bool:
        return any(
            self.touches(path.resolve())
            for part in parts_of(problem)
            for path in (part, *files_under(part))
        )


def _git(*arguments: str, failure: str = "") -> str:
    try:
        done = subprocess.run(["git", *arguments], stdin=subprocess.DEVNULL, capture_output=True)
    except FileNotFoundError:
        raise UsageError("--changed needs git, which is not on the PATH") from None
    if done.returncode:
        said = os.fsdecode(done.stderr).strip().partition("\n")[0].removeprefix("fatal: ")
        raise UsageError(f"--changed: {failure or said}")
    return os.fsdecode(done.stdout)
