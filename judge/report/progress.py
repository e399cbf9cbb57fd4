"""A status line that stays below the output on a terminal, and is absent elsewhere."""

import time

from rich.console import Console, ConsoleRenderable, RenderHook
from rich.control import Control
from rich.segment import ControlType
from rich.text import Text

from judge.protocol.text import printable

_QUIET_FOR = 0.25  # a run that is over sooner shows no progress at all
_REFRESH_EVERY = 0.08
_FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"
_ERASE = Control(ControlType.CARRIAGE_RETURN, (ControlType.ERASE_IN_LINE, 2))


class StatusLine(RenderHook):
    """Use it as a context manager. Whatever is printed meanwhile takes the line's place.

    Unlike `rich.live`, it leaves the cursor alone, so no signal can find anything to restore.
    """

    def __init__(self, console: Console) -> None:
        self._console = console
        self._began = time.monotonic()
        self._due = _QUIET_FOR
        self._visible = False

    def __enter__(self) -> "StatusLine":
        self._console.push_render_hook(self)
        return self

    def __exit__(self, *exception: object) -> None:
        self.clear()
        self._console.pop_render_hook()

    def show(self, text: str) -> None:
        elapsed = time.monotonic() - self._began
        if elapsed < self._due or not self._console.is_interactive:
            return
        self._due = elapsed + _REFRESH_EVERY
        frame = _FRAMES[int(elapsed * 10) % len(_FRAMES)]
        line = Text(f"{frame} {printable(text)}  {elapsed:.0f} s", "dim")
        line.truncate(self._console.width - 3, overflow="ellipsis")  # room for an echoed ^C
        self._console.print(line, end="")
        self._visible = True

    def clear(self) -> None:
        if self._visible:
            self._visible = False
            self._console.control(_ERASE)

    def process_renderables(self, renderables: list[ConsoleRenderable]) -> list[ConsoleRenderable]:
        visible, self._visible = self._visible, False
        return [_ERASE, *renderables] if visible else renderables
