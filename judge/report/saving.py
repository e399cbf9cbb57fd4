"""Writes a file that the user has asked for."""

from pathlib import Path

from judge.errors import UsageError


def save(target: Path, data: bytes) -> None:
    try:
        target.write_bytes(data)
    except OSError as error:
        raise UsageError(f"{target}: {(error.strerror or str(error)).lower()}") from None
