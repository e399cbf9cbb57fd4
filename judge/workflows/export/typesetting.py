"""Rewrites what problemtools would fail on, or lose, as it makes a PDF of Markdown."""

import re
import unicodedata
from collections.abc import Generator, Iterator
from itertools import takewhile

from markdown_it import MarkdownIt
from markdown_it.token import Token

MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])

_WIDEST_TABLE = 72  # pandoc wraps a wider one, with a TeX package that problemtools does not load
# Its font lacks these, and leaves them out: 10⁹ would read as 10.
_NAMES = "le ge ne approx equiv lfloor rfloor lceil rceil in sum oplus to infty"
_SYMBOLS = {sign: f"\\{name}" for sign, name in zip("≤≥≠≈≡⌊⌋⌈⌉∈∑⊕→∞", _NAMES.split(), strict=True)}
_SIGN = f"(?P<above>[⁰¹²³⁴-⁹⁺⁻ⁿ]+)|(?P<below>[₀-₉₊₋ᵢⱼₖₙ]+)|[{''.join(_SYMBOLS)}]"
_SIGNS = re.compile(rf"(?P<kept>`+[^`]*`+|\$[^$]*\$)|(?:{_SIGN})+(?P<digit>[0-9])?")


def for_problemtools(text: str) -> Generator[str, None, str]:
    """Yields a note where the statement looks different for it."""
    lines, tokens = text.split("\n"), MARKDOWN.parse(text)
    code = [range(*it.map) for it in tokens if it.map and it.type in ("fence", "code_block")]
    for number, line in enumerate(lines):
        if not any(number in block for block in code):
            lines[number] = _SIGNS.sub(_as_math, line)
    tokens = MARKDOWN.parse("\n".join(lines))
    for place, token in reversed(list(enumerate(tokens))):
        first, end = token.map or (0, 0)
        if token.type == "fence":  # with no language, since it cannot colour code
            lines[first] = "".join(lines[first].partition(token.markup)[:2])
        elif token.type == "table_open" and max(map(len, lines[first:end])) > _WIDEST_TABLE:
            indent = re.split(r"[^ >]", lines[first])[0]
            lines[first:end] = [indent + item for item in _as_list(tokens[place:])]
            yield f"the statement has a list for a table: problemtools fits {_WIDEST_TABLE} columns"
    text = "\n".join(lines)
    if lost := re.search(r"[\u2070-\u209f\u2190-\u2211\u2213-\u2bff]", text):
        yield f'the statement has "{lost[0]}", which problemtools may leave out of a PDF'
    return text


def _as_math(found: re.Match[str]) -> str:
    if found["kept"]:
        return found[0]
    parts = []
    for sign in re.finditer(_SIGN, found[0]):
        plain = unicodedata.normalize("NFKC", sign[0]).replace("\N{MINUS SIGN}", "-")
        mark = "^" if sign["above"] else "_"
        parts.append(_SYMBOLS.get(sign[0], f"{mark}{{{plain}}}"))
    return f"${' '.join(parts)}$" + (f" {found['digit']}" if found["digit"] else "")


def _as_list(tokens: list[Token]) -> Iterator[str]:
    """The table that they start with."""
    rows: list[list[str]] = []
    for token in takewhile(lambda each: each.type != "table_close", tokens):
        if token.type == "tr_open":
            rows.append([])
        elif token.type == "inline":
            rows[-1].append(token.content)
    for row in rows[1:]:
        cells = zip(rows[0], row, strict=True)
        yield "- " + "; ".join(
            (f"*{name}:* " if name else "") + cell for name, cell in cells if cell
        )
