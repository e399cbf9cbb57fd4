"""IOI's tasks: as TPS, the Task Preparation System, keeps them, and as it exports them."""

import os
from pathlib import Path

from judge.errors import UsageError
from judge.files import read_plain


def is_task(folder: Path) -> bool:
    if os.path.isfile(folder / "problem.json"):
        if os.path.isfile(folder / "subtasks.json") or os.path.isdir(folder / "subtasks"):
            return True
        # An export needs no subtasks.
        return os.path.isdir(folder / "tests") and _is_exported(folder / "problem.json")
    return os.path.isfile(folder / "subtasks.json") and os.path.isdir(folder / "gen")


def _is_exported(settings: Path) -> bool:
    try:
        return b'"task_type"' in read_plain(settings, UsageError)
    except UsageError:
        return False
