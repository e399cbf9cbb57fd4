"""The console and the styles that every terminal report shares."""

from rich.console import Console
from rich.text import Text

from judge.protocol.scoring import PARTIAL
from judge.protocol.text import printable
from judge.protocol.verdict import TITLES, Verdict

PARTIAL_TITLE = PARTIAL, "bold yellow"
_STYLES = {
    Verdict.AC: "green",
    Verdict.TLE: "yellow",
    Verdict.ILE: "yellow",
    Verdict.JE: "magenta",
    Verdict.RAN: "cyan",
}


def open_console(*, stderr: bool = False) -> Console:
    """Markup is off, so that no text from a solution or a problem can be taken for it."""
    console = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if console.no_color:  # rich would still use bold and dim
        return Console(stderr=stderr, markup=False, highlight=False, emoji=False, color_system=None)
    return console


def verdict_style(verdict: Verdict) -> str:
    return _STYLES.get(verdict, "red")


def verdict_title(verdict: Verdict, share: float = 1.0) -> tuple[str, str]:
    """`share` is that of full marks."""
    if verdict == Verdict.AC and share < 1:
        return PARTIAL_TITLE
    return f"{verdict} {TITLES[verdict]}", f"bold {verdict_style(verdict)}"


def say(console: Console, *parts: str | tuple[str, str] | Text) -> None:
    """Prints one line, which only the terminal may wrap, so that it can be copied or searched."""
    console.print(Text.assemble(*parts), soft_wrap=True)


def prose(console: Console, *parts: str | tuple[str, str] | Text) -> None:
    """Prints a sentence, wrapped at words on a terminal and whole when piped."""
    console.print(Text.assemble(*parts), soft_wrap=not console.is_terminal)


def warn(message: str) -> None:
    prose(open_console(stderr=True), ("warning: ", "yellow"), printable(message))
