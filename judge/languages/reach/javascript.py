"""What `require` and `import` find: files, and packages in `node_modules`."""

import contextlib
import json
import os
import re
from pathlib import Path

from judge.languages.dependencies import text_of
from judge.languages.program import SourceFile
from judge.languages.reach.scanner import Place, Reached, Scanner, literals

_NAMED = re.compile(r"""\b(?:require|import|from)\s*\(?\s*["'`]([^"'`\n\0$]+)["'`]""")
_COMPUTED = re.compile(r"""\b(?:require|import)\s*\((?!\s*["'`][^"'`$]*["'`]\s*\))""")
_SCRIPTS = (".js", ".mjs", ".cjs")
_ENDINGS = ("", ".js", ".node", "/index.js")
_LOADING_KEYS = ("name", "type", "main", "exports", "imports")


class JavaScriptScanner(Scanner):
    suffixes = (*_SCRIPTS, ".node")

    def is_code(self, path: str) -> bool:
        return super().is_code(path) or ("/node_modules/" in path and path.endswith(".json"))

    def follow(self, file: Reached) -> None:
        if file.name.endswith(".json"):
            return
        above = [file.folder.at("../" * level) for level in range(file.folder.name.count("/"))]
        any(map(self._bring_manifest, above))  # the nearest says whether this is an ES module
        for name in dict.fromkeys(_NAMED.findall(file.text)):
            if name.startswith((".", "/")):
                self._bring_path(file, name)
                continue
            for folder in self.search:
                any(self.bring(folder.at(name + ending)) for ending in _ENDINGS)
            package = "/".join(name.split("/")[: 2 if name[0] == "@" else 1])
            places = (folder.at(f"node_modules/{package}") for folder in above)
            if found := next(filter(Place.is_folder, places), None):
                self._bring_package(found)
        if _COMPUTED.search(file.text) and self.sweeps:
            self.bring_all(file.folder, *_SCRIPTS)
            for path in literals(file.text):
                path = re.sub(r"^(?:\$\{[^}]*\})?/*|\$\{.*", "", path)
                self._bring_path(file, path)
                self.bring_all(file.folder.at(path), *_SCRIPTS)
                self.bring_all(file.folder.at(os.path.dirname(path)), *_SCRIPTS)

    def _bring_path(self, file: Reached, name: str) -> None:
        if not any(self.bring_named(file, name, ending) for ending in _ENDINGS):
            folder = file.folder.at(name)
            if self._bring_manifest(folder):
                main = json.loads(self.files[folder.at("package.json").name].data).get("main")
                any(self.bring(folder.at(f"{main}{ending}")) for ending in _ENDINGS)

    def _bring_package(self, folder: Place) -> None:
        if folder.at("package.json").name not in self.files:
            self.bring_all(folder, *self.suffixes, ".json")
            for name in self.listing(folder):
                inner = folder.at(name)
                is_link = any(map(os.path.islink, inner.paths))
                if name != "node_modules" and inner.is_folder() and not is_link:
                    self._bring_package(inner)

    def _bring_manifest(self, folder: Place) -> bool:
        """Only what Node needs of a `package.json`, whose scripts may hold secrets."""
        place = folder.at("package.json")
        for path in filter(os.path.isfile, () if place.name in self.files else place.paths):
            with contextlib.suppress(ValueError, TypeError, RecursionError):
                described = json.loads(text_of(path))
                kept = {key: described[key] for key in _LOADING_KEYS if key in described}
                if not self.bring(place):
                    self.files[place.name] = SourceFile(Path(path), json.dumps(kept).encode())
        return place.name in self.files


SCANNER = JavaScriptScanner
