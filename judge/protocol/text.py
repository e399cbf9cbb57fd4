"""Makes any bytes safe and short enough to show."""

import re

# As terminal libraries write them, with the reset of the character set or of the line beside.
_COLOUR = rb"(?:\x1b\(B)?\x1b\[[0-9;:]*m(?:\x1b\[K)?"


def without_colours(stderr: bytes) -> bytes:
    """Any other control sequence stays, for `printable` to write as text."""
    return re.sub(_COLOUR, b"", stderr) if b"\x1b" in stderr else stderr


def printable(data: bytes | bytearray | str, *, multiline: bool = False) -> str:
    """The text with every control character and invalid byte written as an escape."""
    text = data if isinstance(data, str) else data.decode("utf-8", "surrogateescape")
    if multiline:
        lines = text.split("\n")
        return "\n".join(printable(line.removesuffix("\r").expandtabs(4)) for line in lines)
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else _escape(char) for char in text)


def _escape(char: str) -> str:
    if "\udc80" <= char <= "\udcff":
        return f"\\x{ord(char) - 0xDC00:02x}"
    return char.encode("unicode_escape").decode()


def shorten(data: bytes | bytearray | str, width: int = 40) -> str:
    """At most about `width` printable characters."""
    text = printable(data[: 4 * width + 4])
    return text if len(text) <= width else text[: width - 1] + "…"


def quote(data: bytes | bytearray | str, width: int = 40) -> str:
    return f'"{shorten(data, width)}"'


def plural(count: int, noun: str, many: str = "") -> str:
    return f"{count} {noun if count == 1 else many or noun + 's'}"


def encode_line(values: object) -> bytes:
    """One line of a dialogue or a test: sequences are flattened and joined by spaces."""
    return _join(values).encode("utf-8", "surrogateescape") + b"\n"


def _join(value: object) -> str:
    if isinstance(value, bool):
        return "1" if value else "0"
    if isinstance(value, int | str | float):
        return str(value)
    if isinstance(value, bytes):
        return value.decode("utf-8", "surrogateescape")
    if isinstance(value, list | tuple | range):
        return " ".join([str(item) if type(item) is int else _join(item) for item in value])
    raise TypeError(f"a line holds numbers, strings and lists of them, not {type(value).__name__}")
