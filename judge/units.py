"""Durations and sizes as people write and read them."""

import re

KIB = 1 << 10
MIB = 1 << 20
GIB = 1 << 30

_QUANTITY = re.compile(r"\s*([0-9]+\.?[0-9]*|\.[0-9]+)\s*([a-z]*)\s*")
_SECONDS = {"": 1, "s": 1, "sec": 1, "ms": 0.001, "m": 60, "min": 60, "h": 3600}
# Contests write MB and mean MiB.
_BYTES = {"": MIB} | {
    prefix + suffix: size
    for prefix, size in (("k", KIB), ("m", MIB), ("g", GIB))
    for suffix in ("", "b", "ib")
}


def parse_duration(value: object) -> float:
    """Seconds from `2s`, `500ms` or a bare number of seconds."""
    match = _QUANTITY.fullmatch(str(value).lower())
    if not match or match[2] not in _SECONDS:
        raise ValueError(f'expected a time such as 2s, 500ms or 1.5, got "{value}"')
    seconds = float(match[1]) * _SECONDS[match[2]]
    if not 0.001 <= seconds <= 86400:
        raise ValueError(f'expected a time from 1ms to 24h, got "{value}"')
    return seconds


def parse_size(value: object) -> int:
    """Bytes from `256MB`, `1GiB` or a bare number of MiB."""
    match = _QUANTITY.fullmatch(str(value).lower())
    if not match or match[2] not in _BYTES:
        raise ValueError(f'expected a size such as 256MB or 1GiB, got "{value}"')
    size = float(match[1]) * _BYTES[match[2]]
    if not KIB <= size <= 1024 * GIB:
        raise ValueError(f'expected a size from 1KiB to 1024GiB, got "{value}"')
    return int(size)


def format_duration(seconds: float) -> str:
    if seconds < 0.9995:
        return f"{seconds * 1000:.0f} ms"
    return f"{round(seconds, 2):g} s"


def format_size(size: int) -> str:
    if size < MIB:
        return f"{size / KIB:.0f} KiB"
    return f"{round(size / MIB, 1 if size < 100 * MIB else 0):g} MiB"
