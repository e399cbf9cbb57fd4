"""The headers of C and C++. No macro is expanded, so those in every branch are copied."""

import os
import re

from judge.languages.dependencies import text_of
from judge.languages.reach.bounds import HEADERS
from judge.languages.reach.scanner import Reached, Scanner, without_comments

_INCLUDE = re.compile(
    r"""(?:#\s*(?:include\w*|import|embed)|__has_include\w*\s*\(|\.incbin)"""
    r"""\s*\\?([<"])([^">\\\n\0]+)"""
)
_COMPUTED = re.compile(r"(?m)^[ \t]*#[ \t]*include[ \t]+[A-Za-z_]")
_DIRECTIVE = re.compile(
    r"\ufeff?\s*#\s*(?:include\s*[<\"]|ifn?def\s|pragma\s|define\s|if\s.*defined)"
)


class CppScanner(Scanner):
    suffixes = (*HEADERS, ".c", ".cc", ".cpp", ".cxx", ".def")
    _searches_home = False

    def is_code(self, path: str) -> bool:
        if os.path.splitext(path)[1]:
            return super().is_code(path)
        # As `atcoder/dsu`. Other files with no extension are programs, keys and notes.
        return bool(_DIRECTIVE.match(without_comments(os.fsdecode(text_of(path)[:8192]))))

    def follow(self, file: Reached) -> None:
        names = _INCLUDE.findall(file.text)
        if _COMPUTED.search(file.text):
            names += (('"', each) for each in self._mentioned())
            if self.sweeps:
                self.bring_all(file.folder, *HEADERS)
        for mark, name in dict.fromkeys(names):
            found = (mark == '"' or name[0] == "/") and self.bring_named(file, name)
            # In each folder, for the sake of #include_next.
            found |= any([self.bring(folder.at(name)) for folder in self.search])
            if not found and self.bring(self.home.at(name)):
                self._searches_home = True

    def finish(self) -> None:
        if self._searches_home:  # last, or a header beside it would replace the standard one
            flags = (*self.source.flags, "-idirafter", self.home.name)
            self.source = self.source._replace(flags=flags)

    def _mentioned(self) -> list[str]:
        """The names of code in the macros that are known so far."""
        lines = [*self.source.language.flags, *self.source.flags]
        for file in self.files.values():
            lines += map(os.fsdecode, re.findall(rb"#[ \t]*(?:define|include)[^\n]*", file.data))
        words = re.findall(r"[\w./+-]+", " ".join(lines))
        return [word for word in words if word.endswith(self.suffixes)]


SCANNER = CppScanner
