"""Go's packages: by a relative path, in the module of a `go.mod`, and on the GOPATH."""

import os
import re
from fnmatch import fnmatchcase
from functools import cached_property

from judge.languages.dependencies import text_of
from judge.languages.reach.kotlin import KotlinScanner
from judge.languages.reach.scanner import Place, Reached, without_comments

_IMPORTS = re.compile(r'\bimport\s*(\([^)]*\)|[\w.]*\s*["`][^"`\n]*["`])')
_NAMES = r"(\w+(?:, *\w+)*)"
_GROUP = r"(?ms)^(?:type|var|const)\s*\(\s*\n(([ \t]*)\w.*?)^\)"
_METHOD = r"(?m)^func\s*\((?:\w+\s+)?\*?\s*(\w+)[^)]*\)\s*(\w+)"
_MODULE_FILES = ("go.mod", "go.sum", "vendor/modules.txt")
_IN_A_MODULE = {"GO111MODULE": "on", "GOPROXY": "off", "GOFLAGS": "-buildvcs=false"}


class GoScanner(KotlinScanner):
    suffixes = (".go",)

    def declared_in(self, text: str) -> set[str]:
        lists = re.findall(rf"(?m)^(?:func|type|var|const)\s+{_NAMES}", text)
        for group, indent in re.findall(_GROUP, text):
            lists += re.findall(rf"(?m)^{indent}{_NAMES}", group)
        names = set(re.findall(r"\w+", " ".join(lists))) - {"init", "_"}  # these may repeat
        return names | set(map(".".join, re.findall(_METHOD, text)))

    def is_code(self, path: str) -> bool:
        return super().is_code(path) or path.endswith(tuple(f"/{it}" for it in _MODULE_FILES))

    def follow(self, file: Reached) -> None:
        super().follow(file)
        listed = " ".join(_IMPORTS.findall(without_comments(file.text)))
        for path in re.findall(r'["`]([^"`\n\0]+)["`]', listed):
            if path.startswith(("./", "../")):
                self._bring_package(file.folder.at(path))
            for folder in self.search:
                self._bring_package(folder.at(f"src/{path}"))
            self._bring_from_module(path)
        # It embeds no link, so the data that it may read must be copied.
        for patterns in re.findall(r"//go:embed[ \t]+(.*)", file.text):
            for pattern in patterns.split():
                self._bring_matches(
                    file.folder, pattern.strip('"`').removeprefix("all:").split("/")
                )

    @cached_property
    def _modules(self) -> dict[str, Place]:
        """By name: that of the nearest `go.mod`, then those that it replaces with a folder."""
        for level in range(self.home.name.count("/")):
            root = self.home.at("../" * level)
            if path := self.admitted(root.at("go.mod")):
                text = os.fsdecode(text_of(path))
                own = dict.fromkeys(re.findall(r'(?m)^module\s+"?([^\s"]+)', text), root)
                replaced = re.findall(r"(\S+)(?: v\S+)? => (\.\.?/\S+)", text)
                return own and own | {name: root.at(folder) for name, folder in replaced}
        return {}

    def _bring_from_module(self, path: str) -> None:
        if not self._modules:
            return
        root = next(iter(self._modules.values()))
        places = [(root.at(f"vendor/{path}"), root)]
        for name, folder in self._modules.items():
            if f"{path}/".startswith(f"{name}/"):
                places.append((folder.at(f".{path[len(name) :]}"), folder))
        for package, module in places:
            if package.is_folder():
                self._bring_package(package)
                for name in _MODULE_FILES:
                    self.bring(root.at(name))
                    self.bring(module.at(name))
                language = self.source.language
                language = language._replace(build_env={**language.build_env, **_IN_A_MODULE})
                self.source = self.source._replace(language=language, build_in=root.name)

    def _bring_package(self, folder: Place) -> None:
        for name in self.listing(folder):
            if name.endswith(".go") and not name.endswith("_test.go"):
                self.bring(folder.at(name))

    def _bring_matches(self, place: Place, patterns: list[str]) -> None:
        if not patterns and self.bring(place):
            return
        if not any(map(os.path.islink, place.paths)):
            for name in self.listing(place):
                if not patterns or fnmatchcase(name, patterns[0]):
                    self._bring_matches(place.at(name), patterns[1:])


SCANNER = GoScanner
