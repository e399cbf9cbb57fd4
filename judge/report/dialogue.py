"""One line of a dialogue, as every terminal view draws it."""

from rich.text import Text

from judge.protocol.exchanges import Row
from judge.protocol.text import printable, shorten


def row_text(row: Row, *, digits: int, marked: int | None = None, width: int | None = None) -> Text:
    """`digits` is the room for the query's number; `width` cuts the line's text."""
    data = row.text.strip()
    text = printable(data) if width is None else shorten(data, width)
    margin = " " * (digits + 3)
    if row.speaker == "judge":
        return Text.assemble(margin, ("judge    < ", "dim"), (text, "cyan"))
    if row.speaker == "stderr":
        return Text.assemble(margin, ("stderr     ", "dim"), (text, "yellow"))
    if row.speaker == "restart":
        return Text.assemble(margin, ("(the solution is started again)", "dim"))
    if row.number == marked:
        return Text(f"✗ {row.number:>{digits}} solution > {text}", "bold red")
    return Text.assemble((f"  {row.number:>{digits}} solution > ", "dim"), text)
