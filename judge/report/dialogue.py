"""One line of a dialogue, as every terminal view draws it."""

from rich.text import Text

from judge.protocol.exchanges import Row
from judge.protocol.text import printable, shorten, without_colours

Parts = tuple[tuple[str, str], ...]  # of a line: texts with their styles


def row_text(row: Row, *, digits: int, marked: int | None = None, width: int | None = None) -> Text:
    """`digits` is the room for the query's number; `width` cuts the line's text."""
    return Text.assemble(*row_parts(row, digits, marked, width))


def row_parts(row: Row, digits: int, marked: int | None, width: int | None = None) -> Parts:
    data = (without_colours(row.text) if row.speaker == "stderr" else row.text).strip()
    text = printable(data) if width is None else shorten(data, width)
    margin = " " * (digits + 3)
    judge, solution = "judge   ", "solution"
    if row.copy is not None:
        judge, solution = f"to copy {row.copy:<2}", f"   copy {row.copy:<2}"
    if row.speaker == "judge":
        return (f"{margin}{judge} < ", "dim"), (text, "cyan")
    if row.speaker == "stderr":
        return (f"{margin}stderr     ", "dim"), (text, "yellow")
    if row.speaker == "restart":
        return ((f"{margin}(the solution is started again)", "dim"),)
    if row.speaker == "cut":
        return ((f"{margin}(more lines are left out)", "dim"),)
    if row.speaker == "blank":
        return ((f"✗ {'':{digits}} solution > (a blank line)", "bold red"),)
    if row.number == marked:
        return ((f"✗ {row.number:>{digits}} {solution} > {text}", "bold red"),)
    return (f"  {row.number:>{digits}} {solution} > ", "dim"), (text, "")
