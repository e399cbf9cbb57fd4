"""Picks, from a folder too crowded for a rule to each entry, the entries that a program names."""

import os

_SUFFIXES = ("", ".py", ".js", ".mjs", ".cjs", ".json", ".rs")  # that an import leaves out
_MOST_FILES, _MOST_BYTES = 1000, 1 << 20


def named_in(folder: str, sources: tuple[str, ...], hidden: frozenset[str]) -> set[str]:
    """The names in the folder that the sources mention, or that the files so named do."""
    found: set[str] = set()
    tried: set[str] = set()
    pending = [path for path in sources if os.path.isfile(path)]
    for place, path in enumerate(pending):
        if place == _MOST_FILES:
            break
        if path in hidden or (place >= len(sources) and os.path.islink(path)):
            continue
        try:
            if os.path.isdir(path):
                pending += (os.path.join(path, name) for name in os.listdir(path)[:_MOST_FILES])
                continue
            words = _words(path) - tried
        except OSError:
            continue
        tried |= words
        names = {word + suffix for word in words for suffix in _SUFFIXES} - found
        present = sorted(name for name in names if os.access(f"{folder}/{name}", os.F_OK))
        found.update(present)
        pending += (f"{folder}/{name}" for name in present)
    return found


def _words(path: str) -> set[str]:
    import re

    if not os.path.isfile(path):
        return set()
    with open(path, "rb") as file:
        data = file.read(_MOST_BYTES)
    text = os.fsdecode(data.replace(b"\0", b""))  # enough to find ASCII names in UTF-16
    patterns = r"[^\W\d]\w*", r"""(?<=["'`</])[^"'`<>/\n]{1,255}(?=["'`>/])"""
    return {word for pattern in patterns for word in re.findall(pattern, text)} - {".", ".."}
