"""Lets a dialogue go past an output limit that nobody stated, but not a runaway writer."""

from collections.abc import Callable

from judge.engine.limits import LONGEST_DIALOGUE, Limits
from judge.units import format_size


class OutputExtension:
    """Call it when a copy's room is used up. It gives more if the copy has read a reply since."""

    def __init__(self, limits: Limits, bytes_read: Callable[[], int] | None) -> None:
        """With no `bytes_read`, as in a rerun, the dialogue is known to end."""
        self._step, self._bytes_read = limits.output, bytes_read
        self._left = 0 if limits.strict_output else LONGEST_DIALOGUE - limits.output
        self._read_by_then = 0

    def __call__(self) -> int:
        if self._bytes_read:
            before, self._read_by_then = self._read_by_then, self._bytes_read()
            if self._read_by_then <= before:
                self._left = 0
        more = max(min(self._step, self._left), 0)
        self._left -= more
        return more


def output_limit_hint(limits: Limits, *, interactive: bool) -> str:
    size, raises = format_size(limits.output), "--output-limit SIZE sets another."
    if limits.strict_output:
        return f"The output limit is {size}. {raises}"
    if interactive:
        most = format_size(LONGEST_DIALOGUE)
        size = f"{size} without reading a reply, and {most} in all"
    return f"The problem states no output limit, so a solution may write {size}. {raises}"
