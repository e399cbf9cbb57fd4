"""Puts a compiler's messages in the user's terms."""

import os
import re

from judge.languages.program import Source


def in_given_names(output: str, source: Source) -> str:
    """The sources are called as the user called them, and other files by their full paths."""
    snapshot = source.snapshot
    if snapshot is None or snapshot.root is None:
        return output
    output = output.removeprefix("# command-line-arguments\n")
    if source.language.family == "go":  # it writes paths from its current folder
        output = re.sub(rf"(?<!\S)(?:\.\./)+.*?{snapshot.root.name}", "", output)
    for path, name in snapshot.aliases():
        output = output.replace(path, name)
    given = (*source.others, *(source.overlay.files.values() if source.overlay else ()))
    for each in (source.path, *given):
        output = output.replace(str(each.absolute()), str(each))
    return output


def encoding_fault(source: Source, output: str) -> str:
    """One sentence in place of a compiler's complaints about bytes that are not UTF-8."""
    snapshot = source.snapshot
    if snapshot and re.search(r"unmappable character|(?i:utf-8)", output):
        for name in snapshot.sources:
            data = snapshot.read(name)
            try:
                data.decode()
            except UnicodeDecodeError as error:
                line = len(data[: error.start + 1].splitlines())
                place = f"{in_given_names(os.fspath(name), source)}:{line}"
                return f"{place}: byte 0x{data[error.start]:02x} is not UTF-8; save it as UTF-8"
    return ""
