"""A status line that stays below the output on a terminal, and is absent elsewhere."""

import time
from typing import TYPE_CHECKING

from rich.console import Console
from rich.text import Text

from judge.protocol.text import printable

if TYPE_CHECKING:
    from rich.live import Live

_QUIET_FOR = 0.25  # a run that is over sooner shows no progress at all
_REFRESH_EVERY = 0.08
_FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"


class StatusLine:
    """Use it as a context manager. It has no thread, because workers are forked meanwhile."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._live: Live | None = None
        self._began = time.monotonic()
        self._shown = 0.0

    def __enter__(self) -> "StatusLine":
        return self

    def __exit__(self, *exception: object) -> None:
        self.clear()

    def show(self, text: str) -> None:
        elapsed = time.monotonic() - self._began
        if (
            elapsed < max(_QUIET_FOR, self._shown + _REFRESH_EVERY)
            or not self._console.is_interactive
        ):
            return
        self._shown = elapsed
        if self._live is None:
            from rich.live import Live

            self._live = Live(
                console=self._console,
                auto_refresh=False,
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            self._live.start()
        frame = _FRAMES[int(elapsed * 10) % len(_FRAMES)]
        line = Text(f"{frame} {printable(text)}  {elapsed:.0f} s", "dim")
        line.truncate(self._console.width - 1, overflow="ellipsis")
        self._live.update(line, refresh=True)

    def clear(self) -> None:
        if self._live is not None:
            self._live.stop()
            self._live = None
