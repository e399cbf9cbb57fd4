"""Reads `config.ini`, the older list of tests: `input|output|seconds|score|KiB` on each line."""

from pathlib import Path

from judge.errors import ProblemError
from judge.files import read_text
from judge.formats.packages.yamlfile import Map
from judge.units import MIB


def load_ini(path: Path) -> Map:
    """As the `config.yaml` that means the same: each test is a subtask."""
    first, *rows = read_text(path, ProblemError, MIB).strip().split("\n")
    count = int(first[:9]) if first.strip().isdecimal() else 0
    if not 0 < count <= len(rows):
        raise ProblemError(f"{path}:1: expected the number of tests below, which is {len(rows)}")
    subtasks = []
    for number, row in enumerate(rows[:count], 2):
        fields = [field.strip() for field in row.split("|")]
        if len(fields) < 4:
            raise ProblemError(f"{path}:{number}: expected input|output|seconds|score|KiB")
        given, answer, seconds, score, kib = (*fields, "")[:5]
        memory = f"{int(kib[:12]) // 1024}m" if kib.isdecimal() else "256m"
        cases = [{"input": given, "output": answer}]
        subtasks.append({"cases": cases, "score": score, "time": f"{seconds}s", "memory": memory})
    lines: dict[tuple[str, ...], int] = {}
    for place in range(count):
        lines["subtasks", str(place)] = lines["subtasks", str(place), "cases", "0"] = place + 2
    return Map({"subtasks": subtasks}, path, lines)
