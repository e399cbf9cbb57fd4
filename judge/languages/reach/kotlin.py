"""Kotlin, like Go, imports nothing from its own package: files are compiled together."""

import os
import re

from judge.languages.dependencies import text_of
from judge.languages.reach.scanner import Reached, Scanner, without_comments

_DECLARATION = (
    r"(?m)^(?!private )(?:@?\w+ +)*?(?:fun|class|object|interface|val|var|typealias)\s+"
    r"(?:<[^>\n]*>\s*)?(?:[\w<>?, ]+\.)?(\w+)"
)


class KotlinScanner(Scanner):
    suffixes = (".kt",)

    def declared_in(self, text: str) -> set[str]:
        """What other files see of it. `T.m` is a method, which comes wherever T is used."""
        return set(re.findall(_DECLARATION, text))

    def follow(self, file: Reached) -> None:
        if self.sources == [file]:
            self._add_companions(file)

    def _add_companions(self, entry: Reached) -> None:
        """The files beside it that have no `main`, and declare what it uses but lacks."""
        text, texts = without_comments(entry.text), {}
        used = set(re.findall(r"\w+", text))
        declared = self.declared_in(text.replace("private ", ""))
        for name in self.listing(self.home):
            place = self.home.at(name)
            is_other = name.endswith(self.suffixes) and place.name not in self.files
            if is_other and not name.endswith("_test.go") and (path := self.admitted(place)):
                texts[place] = without_comments(os.fsdecode(text_of(path)))
        left = {place: self.declared_in(text) for place, text in texts.items()}
        while needed := [
            place
            for place, names in left.items()
            if any(name.partition(".")[0] in used for name in names) and not names & declared
        ]:
            place = needed[0]
            if "main" not in (names := left.pop(place)) and self.bring(place):
                used.update(re.findall(r"\w+", texts[place]))
                declared |= names
                self.sources.append(Reached(place.name, self.home, texts[place]))


SCANNER = KotlinScanner
