"""Sources that a compiler must read from a copy, and its messages put back in the user's terms."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from judge.errors import UsageError
from judge.files import read_text, to_plain
from judge.languages import jvm
from judge.languages.program import Source
from judge.languages.table import EXECUTABLE

_RELATIVE_PATH = re.compile(r"(?m)(?<!\S)(?:\.\./)+([^:\n]+)(?=:)")
_GO_NAME = re.compile(r"[^._].*(?<!_test)\.go")
_GO_RELATIVE_IMPORT = re.compile(rb'"\.\.?/')
_ABOUT_ENCODING = re.compile(r"unmappable character|(?i:utf-8)")


def places(source: Source, texts: Sequence[bytes], out: Path) -> list[Path]:
    """Where the tools read each file: in place, unless its name or encoding would fail them."""
    staged, language = [], source.language
    for place, (path, text) in enumerate(zip((source.path, *source.others), texts, strict=True)):
        name, family = path.name, language.family
        encoding = json.detect_encoding(text)
        wide = not encoding.startswith("utf-8") and language.id != EXECUTABLE
        if family == "java":
            name = jvm.file_name(path, to_plain(text) if wide else text)
        elif family == "go" and source.grader:  # it takes the files of one folder only
            staged.append(out / "source" / f"{place}.go")
            continue
        elif family == "go" and _GO_NAME.fullmatch(name) and _GO_RELATIVE_IMPORT.search(text):
            pass
        elif family in ("go", "kotlin") and not source.others:
            name = "main.go" if family == "go" else "main.kt"
        moved = name != path.name or wide or (family == "java" and encoding != "utf-8")
        staged.append(out / "source" / str(place) / name if moved else path.absolute())
    return staged


def write_copy(copy: Path, original: Path, text: bytes) -> None:
    text = to_plain(text)
    if copy.suffix == ".go" and "\n" not in str(original):  # so that a panic names the original
        text = b"//line %s:1:1\n%s" % (os.fsencode(original), text)
    copy.parent.mkdir(parents=True, exist_ok=True)
    copy.write_bytes(text)


def renamed(output: str, names: Mapping[Path, Path]) -> str:
    """`names` has the user's name for each path that the compiler was given."""
    known = {**{shown.absolute(): shown for shown in names.values()}, **names}

    def absolute(found: re.Match[str]) -> str:
        # Go writes paths from its current folder, which was a scratch folder.
        paths = (str(path) for path in known if str(path).endswith(f"/{found[1]}"))
        return next(paths, found[0])

    output = _RELATIVE_PATH.sub(absolute, output.removeprefix("# command-line-arguments\n"))
    for path, shown in known.items():
        output = output.replace(str(path), str(shown))
    return output


def encoding_fault(source: Source, output: str) -> str:
    """One sentence in place of a compiler's complaints about bytes that are not UTF-8."""
    if _ABOUT_ENCODING.search(output):
        for path in (source.path, *source.others):
            try:
                read_text(path, UsageError, 1 << 30)
            except UsageError as error:
                return str(error)
    return ""
