"""Lets a dialogue go past an output limit that nobody stated, but not a runaway writer."""

from collections.abc import Callable

from judge.engine.limits import LONGEST_DIALOGUE, Limits
from judge.protocol.recording import Recording
from judge.units import format_size

_TAIL = 4096


class OutputExtension:
    """Call it when a copy's room is used up. It gives more while the dialogue moves on."""

    def __init__(self, limits: Limits, tapes: Recording | None, unread: Callable[[], int]) -> None:
        """With no `tapes`, as in a rerun, the dialogue is known to end."""
        self._step, self._tapes, self._unread = limits.output, tapes, unread
        self._left = 0 if limits.strict_output else LONGEST_DIALOGUE - limits.output
        self._read_by_then = 0

    def __call__(self) -> int:
        if self._tapes and not self._moves_on(self._tapes):
            self._left = 0
        more = max(min(self._step, self._left), 0)
        self._left -= more
        return more

    def _moves_on(self, tapes: Recording) -> bool:
        """The copy has read a reply since, or has none to read and writes more than blanks."""
        unread = self._unread()
        before, self._read_by_then = self._read_by_then, len(tapes.judge) - unread
        tail = tapes.solution.since(max(len(tapes.solution) - _TAIL, 0))
        return self._read_by_then > before or (not unread and bool(tail.strip()))


def output_limit_hint(limits: Limits, *, interactive: bool) -> str:
    size, raises = format_size(limits.output), "--output-limit SIZE sets another."
    if limits.strict_output:
        return f"The output limit is {size}. {raises}"
    if interactive:
        most = format_size(LONGEST_DIALOGUE)
        size = f"{size} while a reply lies unread, and {most} in all"
    return f"The problem states no output limit, so a solution may write {size}. {raises}"
