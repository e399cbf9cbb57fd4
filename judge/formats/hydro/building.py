"""Hydro's rules for a solution: `langs`, and `user_extra_files` with the scripts among them."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from judge.engine.referees.conventions.hydro import code_of
from judge.engine.solution_rules import LanguageRule, SolutionRules
from judge.errors import UsageError
from judge.formats.hydro.languages import languages_of
from judge.languages.overlay import SCRIPTS
from judge.languages.program import Overlay, Source

_SCRIPTS = {name: Path(__file__).with_name("scripts") / name for name in ("build", "run")}
_PREFERRED = ("cc.cc17o2", "cc.cc20o2", "cc.cc14o2", "py.py3", "py.pypy3")


class _Recipe(NamedTuple):
    """The names on which a problem's scripts rely, and the commands that they replace."""

    file: str
    compile: str
    execute: str = "./foo"
    target: str = "foo"


_RECIPES = {
    "cpp": _Recipe("foo.cc", "g++ -std=gnu++20 -O2 -o foo foo.cc"),
    "c": _Recipe("foo.c", "gcc -O2 -o foo foo.c -lm"),
    "python": _Recipe("foo.py", "cp foo.py foo", "python3 -B foo"),
    "pypy": _Recipe("foo.py", "cp foo.py foo", "pypy3 -B foo"),
    "java": _Recipe(
        "Main.java",
        "javac -encoding UTF-8 -d . Main.java && jar cf Main.jar *.class",
        "java -XX:+UseSerialGC -XX:-UsePerfData -cp Main.jar Main",
        "Main.jar",
    ),
    "kotlin": _Recipe(
        "foo.kt", "kotlinc -include-runtime -d foo.jar foo.kt", "java -jar foo.jar", "foo.jar"
    ),
    "rust": _Recipe("foo.rs", "rustc -O -o foo foo.rs"),
    "go": _Recipe("foo.go", "go build -o foo foo.go"),
    "javascript": _Recipe("foo.js", "true", "node foo.js"),
}


@dataclass(frozen=True, kw_only=True)
class HydroRules(SolutionRules):
    codes: tuple[str, ...]  # as `langs` lists them
    extra_files: Mapping[str, Path]

    def applied(self, source: Source, own: Source) -> Source:
        source = super().applied(source, own)
        if source.refusal or not self.extra_files:
            return source
        language, extras = source.language, self.extra_files
        # A source among them is there to be included, and Hydro does not compile it.
        kinds = language.extensions if "{sources}" in language.build else ()
        sources = {name for name in extras if name.endswith(kinds)}
        if not source.grader and (sources or extras.keys() & {"compile.sh", "execute.sh"}):
            return self._by_scripts(source)
        if source.grader and not source.overlay:  # the user's grader finds its own headers
            return source
        overlay = source.overlay or Overlay(_files_of(source), source.path.name)
        return source._replace(overlay=overlay._replace(files={**extras, **overlay.files}))

    def _by_scripts(self, source: Source) -> Source:
        language = source.language
        recipe = _RECIPES.get(language.id) or _RECIPES.get(language.family)
        if recipe is None:
            raise UsageError(
                f"{source.path}: this problem's scripts can build only {', '.join(_RECIPES)}"
            )
        constants = recipe._asdict() | {"code": shlex.quote(self._code_for(source))}
        others = {name: path for name, path in _files_of(source).items() if path != source.path}
        files = {**others, **self.extra_files, recipe.file: source.path}
        overlay = Overlay(files | _SCRIPTS, "run", constants, tuple(files))
        return source._replace(language=SCRIPTS, overlay=overlay, others=())

    def _code_for(self, source: Source) -> str:
        """The version that a contestant would choose."""
        offered = self.codes or (*_PREFERRED, code_of(source.path))
        ranked = (*(code for code in _PREFERRED if code in offered), *reversed(offered))
        fitting = (code for code in ranked if source.language.id in languages_of(code))
        return next(fitting, code_of(source.path))


def rules_for(codes: tuple[str, ...], extra_files: Mapping[str, Path]) -> HydroRules | None:
    if not codes and not extra_files:
        return None
    names = frozenset(name for code in codes for name in languages_of(code))
    rule = LanguageRule(names, f"the problem allows only {', '.join(codes)}") if codes else None
    return HydroRules(languages=rule, codes=codes, extra_files=extra_files)


def _files_of(source: Source) -> dict[str, Path]:
    return {path.name: path for path in (source.path, *source.others)}
