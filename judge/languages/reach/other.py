"""Executables and the user's own languages, of whose syntax nothing is known."""

import os
import re

from judge.languages.reach.scanner import Reached, Scanner
from judge.languages.table import EXECUTABLE

_SCRIPTS = (".sh", ".bash", ".py", ".js", ".rb", ".pl", ".pm", ".lua", ".php", ".awk")
_INCLUDED = (".h", ".hpp", ".inc")
_COMPUTED = re.compile(
    r"\b(?:require\w*|load|dofile|loadfile|source|include\w*)\b[ \t(]*"
    r"""(?:[$\w]|["'][^"'\n]*[${]|["'][^"'\n]*["'][ \t]*[+.%])"""
)
_MOST_WORDS = 20_000


class OtherScanner(Scanner):
    """Any word may name a file, with or without its extension."""

    suffixes = _INCLUDED

    def is_code(self, path: str) -> bool:
        return path.endswith(self._kinds()) or bool(re.search(r"/lib[^/]*\.so[.\d]*$", path))

    def follow(self, file: Reached) -> None:
        if file.text.startswith("\x7fELF"):
            self._bring_libraries(file)
            return
        kinds = self._kinds()
        words = list(dict.fromkeys(re.findall(r"[\w./+:-]+", file.text)))[:_MOST_WORDS]
        paths = [word.strip(":").replace("::", "/").lstrip("/") for word in words]
        paths += [path.replace(".", "/") for path in paths if re.fullmatch(r"\w+(?:\.\w+)+", path)]
        sweeps = self.sweeps and _COMPUTED.search(file.text)
        wanted: dict[str, set[str]] = {"": set()}  # the names in each folder
        for path in paths:
            folder, _, name = path.rpartition("/")
            wanted.setdefault(folder, set()).add(name.lower())
        for base in dict.fromkeys((file.folder, self.home, *self.search)):
            for folder, names in wanted.items():
                for name in self.listing(base.at(folder)):
                    is_named = not names.isdisjoint((name.lower(), name.lower().rpartition(".")[0]))
                    is_near = sweeps and (not folder or "" in names)
                    if name.endswith(kinds) and (is_named or is_near):
                        self.bring(base.at(os.path.join(folder, name)))

    def _kinds(self) -> tuple[str, ...]:
        language, suffix = self.source.language, self.source.path.suffix
        if language.id == EXECUTABLE:
            return _SCRIPTS
        return self.suffixes if language.extensions or not suffix else (*self.suffixes, suffix)

    def _bring_libraries(self, file: Reached) -> None:
        """Those that an executable looks for from its own folder."""
        folders = re.findall(r"\$\{?ORIGIN\}?([\w./-]*)", file.text)
        for name in re.findall(r"\0(lib[\w+-]+\.so[.\d]*)(?=\0)", file.text) if folders else ():
            for folder in folders:
                self.bring(file.folder.at(f".{folder}/{name}"))


SCANNER = OtherScanner
