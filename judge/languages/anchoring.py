"""Makes the relative paths in a language's entry start from the file that holds it."""

import glob
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

_OPTION = r"-I|-L|-isystem|-iquote|-idirafter|-include|-cp|-classpath|--class-path|-sourcepath"
_ATTACHED = re.compile(rf"(?:{_OPTION})=?|@|(?!-D)[\w-]+=")


def anchored(key: str, value: Any, folder: Path) -> Any:
    """Programs run in a scratch folder, where a relative path would lead nowhere."""
    if key == "read":
        start = glob.escape(str(folder))
        return tuple(each if each[:1] in "/~$" else os.path.join(start, each) for each in value)
    if key == "tool":
        return str(folder / value) if "/" in value and value[0] not in "~$" else value
    if isinstance(value, Mapping):
        return {k: _paths(v, folder) if k.endswith("PATH") else v for k, v in value.items()}
    return _words(value, folder) if key.endswith(("flags", "build", "run")) else value


def _words(words: Sequence[str], folder: Path) -> tuple[str, ...]:
    result = []
    for before, word in zip(("", *words), words, strict=False):
        option = found[0] if (found := _ATTACHED.match(word)) else ""
        rest = word.removeprefix(option)
        follows_option = re.fullmatch(_OPTION, option or before)
        is_path = follows_option or re.search(r"\w[./]\w|^(?:\.\.?|~)/", rest)
        result.append(option + _paths(rest, folder) if is_path else word)
    return tuple(result)


def _paths(text: str, folder: Path) -> str:
    """Only what exists there is taken for a path."""
    parts = []
    for part in text.split(":"):
        path = os.path.normpath(folder / os.path.expanduser(part))
        is_there = part[:1] not in "/" and os.path.exists(path.removesuffix("*"))
        parts.append(path if is_there else part)
    return ":".join(parts)
