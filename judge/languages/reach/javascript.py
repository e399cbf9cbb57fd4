"""What `require` and `import` find: files, and packages in `node_modules`."""

import contextlib
import json
import os
import re
from functools import cached_property
from pathlib import Path

from judge.languages.dependencies import text_of
from judge.languages.program import SourceFile
from judge.languages.reach.bounds import HIDDEN
from judge.languages.reach.scanner import Place, Reached, Scanner, literals, paths_in

_NAMED = re.compile(r"""\b(?:require|import|from)\s*\(?\s*["'`]([^"'`\n\0$]+)["'`]""")
_COMPUTED = re.compile(r"""\b(?:require|import)\s*\((?!\s*["'`][^"'`$]*["'`]\s*\))""")
_SCRIPTS = (".js", ".mjs", ".cjs")
_ENDINGS = ("", ".js", ".node", "/index.js")
_LOADING_KEYS = ("name", "type", "main", "exports", "imports")


class JavaScriptScanner(Scanner):
    suffixes = (*_SCRIPTS, ".node")

    @cached_property
    def _packages(self) -> dict[str, str]:
        """The real folder of each, by its name in the snapshot."""
        return {}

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
            self._find_package(above, f"node_modules/{package}")
        if _COMPUTED.search(file.text) and self.sweeps:
            self.bring_all(file.folder, *_SCRIPTS)
            for path in dict.fromkeys((*literals(file.text), *paths_in(file.text))):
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

    def _find_package(self, above: list[Place], way: str) -> None:
        """Node looks from a file's real folder, which under pnpm is not its folder in the copy."""
        places = [folder.at(way) for folder in above]
        paths = (path for place in places for path in place.paths)
        if not (found := next(filter(os.path.isdir, paths), None)):
            return
        real = os.path.realpath(found)
        for place in places:
            held = self._packages.get(place.name) or os.path.realpath(place.name)
            if held == real or os.path.isdir(held):
                break
        # If the copy would find none or another version, it goes into the package that needs it.
        roots = (f"{folder.name}/{way}" for folder in above if folder.name in self._packages)
        name = place.name if held == real else next(roots, places[0].name)
        if name not in self._packages:
            self._packages[name] = real
            self._bring_package(Place(name, (real,)))

    def _bring_package(self, folder: Place) -> None:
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
                if not self.bring(place) and self.bounds.objection(path, is_code=True) != HIDDEN:
                    self.files[place.name] = SourceFile(Path(path), json.dumps(kept).encode())
        return place.name in self.files


SCANNER = JavaScriptScanner
