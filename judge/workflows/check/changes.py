"""What a git change touches."""

import os
import subprocess
from pathlib import Path

from judge.errors import UsageError
from judge.keys import files_under
from judge.languages.config import config_files
from judge.languages.dependencies import libraries_of
from judge.languages.table import Languages, by_extension, load_languages
from judge.workflows.check.cache_key import JUDGE_FOLDER
from judge.workflows.check.discovery import Checklist, Entry
from judge.workflows.check.inputs import parts_of
from judge.workflows.check.layout import PROBLEMS, solutions_root


class Change:
    """What differs from the commit where HEAD left `ref`, uncommitted work included."""

    def __init__(self, ref: str) -> None:
        self.top = Path(_git("rev-parse", "--show-toplevel").removesuffix("\n")).resolve()
        base = _git(
            *("merge-base", "--end-of-options", ref, "HEAD"),
            failure=f'git finds no commit that "{ref}" and HEAD share: a typo, or a shallow clone?',
        )
        edited = self._listed("diff", "-z", "--name-only", "--no-renames", base.strip(), "--")
        others = "ls-files", "-z", "--others", "--exclude-standard"
        self._paths = edited | self._listed(*others)
        self._folders = {folder for path in self._paths for folder in path.parents}
        self._ignored = self._listed(*others, "--ignored", "--directory")

    def touches(self, path: Path) -> bool:
        """The path, or anything below it."""
        return path in self._folders or self.touches_itself(path)

    def touches_itself(self, path: Path) -> bool:
        # Git names a nested repository as a whole.
        return not self._paths.isdisjoint((path, *path.parents))

    def touches_problem(self, problem: Path) -> bool:
        return any(
            self.touches(path.resolve())
            for part in parts_of(problem)
            for path in (part, *files_under(part))
        )

    def removes_code(self, languages: Languages) -> bool:
        """Other than solutions."""
        gone = (path for path in self._paths if not (path.exists() or solutions_root(path)))
        return any(path.suffix.startswith(".h") or by_extension(path, languages) for path in gone)

    def is_tracked(self, path: Path) -> bool:
        """Whether git would tell of a change to it."""
        return path.is_relative_to(self.top) and self._ignored.isdisjoint((path, *path.parents))

    def _listed(self, *arguments: str) -> set[Path]:
        names = _git("-C", str(self.top), *arguments).split("\0")
        return {self.top / name for name in names if name}


def affected(plan: Checklist, change: Change) -> Checklist:
    """What the change touches itself. `survey` adds the problems that read what it touches."""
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


def _git(*arguments: str, failure: str = "") -> str:
    try:
        done = subprocess.run(["git", *arguments], stdin=subprocess.DEVNULL, capture_output=True)
    except FileNotFoundError:
        raise UsageError("--changed needs git, which is not on the PATH") from None
    if done.returncode:
        said = os.fsdecode(done.stderr).strip().partition("\n")[0].removeprefix("fatal: ")
        raise UsageError(f"--changed: {failure or said}")
    return os.fsdecode(done.stdout)
