"""Where the answer to a loose input file may lie."""

import re
from pathlib import Path

ANSWERS = (".ans", ".out", ".a", ".sol")
_NUMBERED = re.compile(r"(.*?)in(put)?([-_.]?\d+\.txt)")


def answers_to(path: Path) -> list[Path]:
    """Nothing, if it is not named as an input is."""
    if path.suffix == ".in":
        return [path.with_suffix(suffix) for suffix in ANSWERS]
    if found := _NUMBERED.fullmatch(path.name):
        names = (f"{found[1]}out{found[2] or ''}{found[3]}", f"{found[1]}ans{found[3]}")
        return [path.with_name(name) for name in names]
    return []
