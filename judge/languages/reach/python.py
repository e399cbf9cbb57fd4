"""Python's imports, the folders that a source adds to `sys.path`, and computed imports."""

import contextlib
import os
import re
import sys
from collections.abc import Iterable
from functools import cached_property

from judge.languages import numba
from judge.languages.dependencies import text_of
from judge.languages.libraries import with_search_path
from judge.languages.program import Source
from judge.languages.reach.bounds import Bounds
from judge.languages.reach.scanner import Place, Reached, Scanner, is_system, literals, paths_in
from judge.languages.toolchain import MissingTool, find_toolchain

_IMPORT = r"(?:\bfrom[ \t]*(\.*)[ \t]*([\w.]*)[ \t]+)?\bimport\b[ \t]*(\([^)]*\)|[\w., \t]*)"
_LOADERS = (
    "import_module", "__import__", "run_module", "run_path", "spec_from_file_location",
    "SourceFileLoader", "iter_modules", "walk_packages", "exec(", "exec (",
)  # fmt: skip
_PLAIN_NAME = r"""\s*\(?\s*["']\w[\w.]*["']\s*\)"""
_PREFIX = r"""["'](\w+)\.[\w.]*(?:[{%]|["']\s*\+)"""  # as in f"lib.{name}"
_INSTALLED_IN_PLACE = re.compile(r".*\.pth|__editable__.*_finder\.py")
_LEVELS = 4  # above a source, from which it may build a path
_MOST_LITERALS = 200


class PythonScanner(Scanner):
    suffixes = (".py", ".so")

    def __init__(self, source: Source, bounds: Bounds, search: Iterable[str]) -> None:
        super().__init__(source, bounds, search)
        self._modules: dict[str, None] = {}  # imported by an absolute name
        self._guessed: dict[Place, bool] = {}  # whether a string names the folder in full
        self._used: dict[str, None] = {}  # those named in full that held a module
        self._swept: set[Place] = set()

    def follow(self, file: Reached) -> None:
        text = re.sub(r"\\\r?\n", " ", file.text)
        if "sys.path" in text or "addsitedir" in text or ("from sys" in text and "path" in text):
            self._guess_folders(file)
        # A comment may lie within an import's brackets, and a # within a string before an import.
        imports = re.findall(_IMPORT, text) + re.findall(_IMPORT, re.sub(r"#.*", "", text))
        for dots, package, listed in dict.fromkeys(imports):
            names = [words[0] for each in listed.split(",") if (words := _words(each))]
            modules = [f"{package}.{name}" for name in names] + [package] if package else names
            for module in modules:
                if dots:
                    self._bring_module(file.folder.at("../" * (len(dots) - 1)), module)
                else:
                    self._import(module)
        if re.search(r"""\.(?:py|so)["']""", text):
            self._bring_files(file)
        if loaders := [each for each in _LOADERS if each in text]:
            self._follow_loaders(file, loaders)
        if "__all__" in text and file.name.endswith("/__init__.py"):
            self.bring_all(file.folder, ".py")
        if "numba" in text:
            self._bring_compiled(file)

    def finish(self) -> None:
        # It runs in another folder, from which "../lib" would lead nowhere.
        if self._used:
            self.source = with_search_path(self.source, [it for it in self._used if ":" not in it])

    def _import(self, module: str) -> None:
        if module not in self._modules:
            self._modules[module] = None
            found = [self._bring_module(root, module) for root in (self.home, *self.search)]
            if not any(found) and module.partition(".")[0] not in sys.stdlib_module_names:
                self._guessed |= self._editable
            for root in self._guessed:
                self._try_guess(root, module)

    @cached_property
    def _editable(self) -> dict[Place, bool]:
        """The folders of the packages that `pip install -e` has left among the user's files."""
        paths: list[str] = []
        with contextlib.suppress(MissingTool):  # the build will say so
            language = self.source.language._replace(read=())
            folders = find_toolchain(language).readable if self.source.finds_libraries else ()
            for site in (Place.of(it) for it in folders if it.endswith("-packages")):
                for name in filter(_INSTALLED_IN_PLACE.fullmatch, self.listing(site)):
                    text = os.fsdecode(text_of(site.at(name).name))
                    paths += re.findall(r"(?m)^/.*\S", text)
                    paths += map(os.path.dirname, re.findall(r"': '(/[^']+)'", text))
        return dict.fromkeys((Place.of(it) for it in paths if not is_system(it)), True)

    def _try_guess(self, root: Place, module: str) -> None:
        if module.partition(".")[0] in sys.stdlib_module_names:
            return
        if self._bring_module(root, module) and self._guessed[root]:
            self._used[root.name] = None

    def _bring_module(self, folder: Place, module: str) -> bool:
        found = False
        for name in filter(None, module.split(".")):
            found |= self.bring(folder.at(f"{name}.py"))
            if not (package := folder.at(name)).is_folder():
                return found or self._bring_extension(folder, name)
            folder = package
            found |= self.bring(folder.at("__init__.py"))
        return found

    def _bring_extension(self, folder: Place, name: str) -> bool:
        if name in sys.stdlib_module_names:
            return False
        built = [
            it for it in self.listing(folder) if it.endswith(".so") and it.startswith(f"{name}.")
        ]
        return any([self.bring(folder.at(each)) for each in built])

    def _guess_folders(self, file: Reached) -> None:
        """No expression is evaluated: each string is tried from each folder near the source."""
        above = [file.folder.at("../" * level) for level in range(_LEVELS + 1)]
        guesses = dict.fromkeys(above, False)
        for path in list(dict.fromkeys(paths_in(file.text)))[:_MOST_LITERALS]:
            guesses |= dict.fromkeys((base.at(path.lstrip("/")) for base in above), False)
        for path in literals(file.text)[:_MOST_LITERALS]:
            path = os.path.expanduser(path)
            guesses |= dict.fromkeys((file.folder.at(path), Place.of(path)), True)
        for root, is_named in guesses.items():
            if root not in self._guessed and root.is_folder() and not is_system(root.name):
                self._guessed[root] = is_named and root.name != self.home.name
                for module in list(self._modules):
                    self._try_guess(root, module)

    def _bring_files(self, file: Reached) -> None:
        """Those that it runs or loads by their paths."""
        for path in dict.fromkeys(paths_in(file.text)):
            if path.endswith((".py", ".so")):
                for level in range(_LEVELS + 1):
                    self.bring(file.folder.at("../" * level + path.lstrip("/")))

    def _follow_loaders(self, file: Reached, loaders: list[str]) -> None:
        strings = literals(file.text)[:_MOST_LITERALS]
        for module in (each for each in strings if re.fullmatch(r"\w[\w.]*", each)):
            self._import(module)
        calls = "|".join(map(re.escape, loaders))
        if self.sweeps and re.search(rf"(?:{calls})(?!{_PLAIN_NAME})", file.text):
            words = {word for each in strings for word in _words(each.replace(".", " "))}
            named = (it for it in self._guessed if os.path.basename(it.name) in words)
            packages = re.findall(_PREFIX, file.text)
            inner = (root.at(name) for root in self._guessed for name in packages)
            for folder in (file.folder, *named, *inner):
                self._sweep(folder, words)
                if self._guessed.get(folder):
                    self._used[folder.name] = None

    def _sweep(self, folder: Place, words: set[str]) -> None:
        """All the modules there, and in its packages and the folders that a string names."""
        real = Place.of(folder.paths[0])
        if real not in self._swept:
            self._swept.add(real)
            self.bring_all(folder, ".py")
            for name in self.listing(folder):
                inner = folder.at(name)
                if name.isidentifier() and (name in words or "__init__.py" in self.listing(inner)):
                    self._sweep(inner, words)

    def _bring_compiled(self, file: Reached) -> None:
        """The machine code that numba has kept for this file, which knows it by its time."""
        stem, folder = (
            os.path.basename(file.name).removesuffix(".py"),
            file.folder.at("__pycache__"),
        )
        for name in self.listing(folder):
            is_its = name.startswith(f"{stem}.") and name.endswith(numba.SUFFIXES)
            if is_its and self.bring(folder.at(name)):
                copy = self.files[file.name]
                self.files[file.name] = copy._replace(saved_ns=copy.origin.stat().st_mtime_ns)

    def is_code(self, path: str) -> bool:
        return super().is_code(path) or path.endswith(numba.SUFFIXES)


def _words(text: str) -> list[str]:
    return re.findall(r"[\w.]+", text)


SCANNER = PythonScanner
