"""The classes that javac would find by their names, beside a source and in packages."""

import os
import re
from functools import cached_property

from judge.languages.libraries import with_search_path
from judge.languages.reach.scanner import Place, Reached, Scanner, without_comments


class JavaScanner(Scanner):
    suffixes = (".java", ".class")
    _searches_root = False

    @cached_property
    def _root(self) -> Place:
        """The folder from which the entry's package is named."""
        found = re.search(r"(?m)^\s*package\s+([\w.]+)", without_comments(self.sources[0].text))
        if found and self.home.name.endswith("/" + found[1].replace(".", "/")):
            return self.home.at("../" * (found[1].count(".") + 1))
        return self.home

    @cached_property
    def _declared(self) -> set[str]:
        text = "\n".join(without_comments(each.text) for each in self.sources)
        return set(re.findall(r"\b(?:class|interface|enum|record)\s+(\w+)", text))

    def follow(self, file: Reached) -> None:
        text = file.text if file.name.endswith(".class") else without_comments(file.text)
        names = set(re.findall(r"\w+", text, re.ASCII if "\0" in text else 0)) - self._declared
        chains = set(re.findall(r"\b[a-z_]\w*(?:[./]\w+)*(?=[./][\w*])", text))
        # In a class file, an L comes before the name of a type.
        chains.update(re.findall(r"L([a-z_][\w/]*)/\w+;", text))
        names.update(re.findall(r"L(\w+);", text) if "\0" in text else ())
        for root in (self._root, *self.search):
            count = len(self.files)
            folders = [root, *(it for chain in sorted(chains) for it in _packages(root, chain))]
            for folder in dict.fromkeys((file.folder, *folders)):
                for name in self.listing(folder):
                    if name.endswith(self.suffixes) and re.split(r"[.$]", name)[0] in names:
                        self.bring(folder.at(name))
            self._searches_root |= root == self._root and len(self.files) > count
        if file.name.endswith(".class"):  # its inner classes
            outer = re.split(r"[.$]", os.path.basename(file.name))[0]
            for name in self.listing(file.folder):
                if name.startswith(f"{outer}$") and name.endswith(".class"):
                    self.bring(file.folder.at(name))

    def finish(self) -> None:
        if self._searches_root:
            self.source = with_search_path(self.source, [self._root.name])


def _packages(root: Place, chain: str) -> list[Place]:
    """The folders along `a.b.c`, as far as they exist."""
    found = []
    for name in re.split(r"[./]", chain):
        if not (root := root.at(name)).is_folder():
            break
        found.append(root)
    return found


SCANNER = JavaScanner
