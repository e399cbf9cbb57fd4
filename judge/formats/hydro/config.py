"""Finds the file that marks a Hydro folder."""

import os
import re
from pathlib import Path

from judge.errors import UsageError
from judge.files import read_plain

_KEYS = re.compile(
    rb"""(?m)(?:^|^\{\s*["']?|^\s*["'])(?:type|time|memory|subtasks|cases|checker\w*|interactor"""
    rb"""|filename|langs|multi_pass|\w+_extra_files|\w+_limit_rate)["']?\s*:"""
)
_MARKS = {
    "config.yaml": _KEYS,
    "config.yml": _KEYS,
    "config.ini": re.compile(rb"\A\s*\d+\s*\n[^\n|]*\|"),
}


def find_config(folder: Path) -> Path | None:
    """It need not exist: without one, an exported problem has Hydro's defaults."""
    for home in (folder, folder / "testdata"):
        for name, mark in _MARKS.items():
            if os.path.isfile(home / name) and mark.search(read_plain(home / name, UsageError)):
                return home / name
    is_export = os.path.isfile(folder / "problem.yaml") and os.path.isdir(folder / "testdata")
    return folder / "testdata" / "config.yaml" if is_export else None
