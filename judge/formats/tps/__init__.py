"""IOI's tasks: as TPS, the Task Preparation System, keeps them, and as it exports them."""

import os
from pathlib import Path


def is_task(folder: Path) -> bool:
    if os.path.isfile(folder / "problem.json"):
        return os.path.isfile(folder / "subtasks.json") or os.path.isdir(folder / "subtasks")
    return os.path.isfile(folder / "subtasks.json") and os.path.isdir(folder / "gen")
