"""Rust's modules, and the files that `#[path]` and `include!` name."""

import os
import re

from judge.languages.reach.scanner import Reached, Scanner

_MOST_INLINE = 20


class RustScanner(Scanner):
    suffixes = (".rs",)

    def follow(self, file: Reached) -> None:
        stem = os.path.basename(file.name).removesuffix(".rs")
        bases = [file.folder, file.folder.at(stem)]
        # A `mod a { ... }` around a declaration is one more folder on its way.
        for name in re.findall(r"\bmod\s+(?:r#)?(\w+)\s*\{", file.text)[:_MOST_INLINE]:
            bases += [base.at(name) for base in bases if base.at(name).is_folder()]
        for name in re.findall(r"\bmod\s+(?:r#)?(\w+)\s*;", file.text):
            for base in bases:
                self.bring(base.at(f"{name}.rs"))
                self.bring(base.at(f"{name}/mod.rs"))
        named = r'(?:\bpath\s*=|\binclude\w*!\s*[(\[{])\s*r?#*"([^"\n\0]+)"'
        for path in re.findall(named, file.text):
            if not self.bring_named(file, path):
                for base in bases[1:]:
                    self.bring(base.at(path))


SCANNER = RustScanner
