"""Runs something that was exported, as its user would."""

import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path

from judge.errors import ProblemError
from judge.units import format_duration

LONGEST = 300.0  # seconds of real time, which no build or single test needs on a busy machine


def run_exported(
    what: str,
    command: Sequence[str | Path],
    folder: str,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
) -> subprocess.CompletedProcess[bytes]:
    try:
        return subprocess.run(
            command, input=stdin, capture_output=True, cwd=folder, env=env, timeout=LONGEST
        )
    except subprocess.TimeoutExpired:
        raise ProblemError(f"{what} did not end within {format_duration(LONGEST)}") from None
