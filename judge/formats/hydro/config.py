"""Finds the file that marks a Hydro folder."""

import os
import re
from pathlib import Path

from judge.errors import UsageError
from judge.files import read_plain

CONFIGS = ("config.yaml", "config.yml")
_KEYS = re.compile(
    rb"""(?m)(?:^|^\{\s*"|^\s*")(?:type|time|memory|subtasks|cases|checker\w*|interactor|filename)"""
    rb'"?\s*:'
)


def find_config(folder: Path) -> Path | None:
    """It need not exist: without one, an exported problem has Hydro's defaults."""
    for path in (home / name for home in (folder, folder / "testdata") for name in CONFIGS):
        if os.path.isfile(path) and _KEYS.search(read_plain(path, UsageError)):
            return path
    is_export = os.path.isfile(folder / "problem.yaml") and os.path.isdir(folder / "testdata")
    return folder / "testdata" / CONFIGS[0] if is_export else None
