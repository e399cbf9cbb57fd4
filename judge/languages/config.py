"""Finds the user's configuration files."""

import os
from pathlib import Path

from judge.errors import UsageError
from judge.settings import Table

FORMAT = 1
KEYS = ("format", "languages", "testlib")


def config_files() -> list[Table]:
    """The user's file, then the nearest `judge.toml`, which wins. `JUDGE_CONFIG` replaces both."""
    if "JUDGE_CONFIG" in os.environ:
        paths = [Path(name) for name in (os.environ["JUDGE_CONFIG"],) if name]
    else:
        home = os.path.expanduser(os.environ.get("XDG_CONFIG_HOME") or "~/.config")
        here = Path.cwd()
        nearest = (folder / "judge.toml" for folder in (here, *here.parents))
        user = Path(home, "judge", "config.toml")
        paths = [*filter(os.path.isfile, [user]), *list(filter(_is_trusted, nearest))[:1]]
    tables = [Table.load(path, UsageError) for path in paths]
    for table in tables:
        table.require_format(FORMAT)
        table.allow_only(KEYS)
    return tables


def _is_trusted(path: Path) -> bool:
    # It names commands to run, so one that another user left in /tmp must not count.
    return os.path.isfile(path) and path.stat().st_uid in (0, os.getuid(), Path.cwd().stat().st_uid)
