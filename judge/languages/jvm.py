"""Java's rules about file names and entry points, so that a solution need not follow them."""

import re
from pathlib import Path

_NOISE = re.compile(rb'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"|\'(?:\\.|[^\'\\\n])*\'', re.DOTALL)
_BRACE_OR_PUBLIC_TYPE = re.compile(
    rb"[{}]|\bpublic\s+(?:\w+\s+)*?(?:class|enum|interface|record)\s+([\w$\x80-\xff]+)"
)


def required_name(text: bytes) -> str | None:
    """The name that the file must have: that of its public top-level class."""
    depth = 0
    for found in _BRACE_OR_PUBLIC_TYPE.finditer(_NOISE.sub(b" ", text)):
        if not found[1]:
            depth += 1 if found[0] == b"{" else -1
        elif depth == 0:
            return found[1].decode(errors="replace") + ".java"
    return None


def main_class(folder: Path, preferred: str) -> str | None:
    """The compiled class that has a `main` method."""
    candidates = [
        ".".join(path.relative_to(folder).with_suffix("").parts)
        for path in sorted(folder.rglob("*.class"))
        if b"\x01\x00\x04main" in path.read_bytes()
    ]

    def rank(name: str) -> tuple[bool, ...]:
        short = name.rpartition(".")[2]
        return short != preferred, short != "Main", "$" in short

    return min(candidates, key=rank, default=None)
