"""Reads `problem.yaml` and finds the package's programs."""

import contextlib
import re
from collections.abc import Mapping
from pathlib import Path

from judge.errors import JudgeError, ProblemError, UsageError
from judge.files import read_bytes, read_text
from judge.formats.kattis.comparison import default_validator
from judge.formats.kattis.data import Data, Terms
from judge.formats.outside.programs import LANGUAGE_CODES, is_program, program_at
from judge.formats.outside.tree import Tree
from judge.formats.outside.yamlfile import Map, load_map
from judge.formats.problem import (
    Group,
    Invocation,
    Limits,
    OutsideRules,
    Package,
    Problem,
    Test,
    Timing,
)
from judge.languages.program import Source
from judge.languages.table import Languages
from judge.languages.toolchain import MissingTool, find_toolchain
from judge.units import MIB, parse_duration, parse_size

_VERSIONS = ("legacy", "legacy-icpc", "2023-07-draft", "2023-07", "2025-09-draft", "2025-09")
_KINDS = {"pass-fail", "scoring", "interactive", "multi-pass", "default", "custom", "score"}
_KEYS = (
    "problem_format_version", "type", "name", "uuid", "version", "author", "credits", "source",
    "source_url", "license", "rights_owner", "embargo_until", "limits", "validation", "keywords",
    "validator_flags", "grading", "scoring", "languages", "allow_file_writing", "constants",
)  # fmt: skip
_LIMIT_KEYS = (
    "time_limit", "time_resolution", "time_multipliers", "time_multiplier", "time_safety_margin",
    "memory", "output", "code", "compilation_time", "compilation_memory", "validation_time",
    "validation_memory", "validation_output", "validation_passes",
)  # fmt: skip
_UNTIL_DERIVED = 30.0  # the time limit of the runs from which the real one is derived


def read_package(folder: Path, languages: Languages) -> Problem:
    return _Reader(Tree(folder), languages).problem()


class _Reader:
    def __init__(self, tree: Tree, languages: Languages) -> None:
        self._tree, self._languages = tree, languages
        self._settings = settings = load_map(tree, tree.root / "problem.yaml")
        settings.warn_of_others(tree, _KEYS)
        self._version = settings.choice("problem_format_version", *_VERSIONS)
        self._legacy = self._version.startswith("legacy")
        self._limits = settings.table("limits")
        self._limits.warn_of_others(tree, _LIMIT_KEYS)
        self._constants = _constants(settings.table("constants"))
        self._kinds = _kinds(settings)

    def problem(self) -> Problem:
        tree, settings = self._tree, self._settings
        judges = self._output_validators()
        data = Data(tree, self._terms(compared=not judges))
        tests, grading = data.graded()
        self._inspect(tests, judges)
        time = self._stated_time()
        limits = Limits(
            time or _UNTIL_DERIVED,
            self._limits.parsed("memory", parse_size, 2048 * MIB),
            self._limits.parsed("output", parse_size, Limits().output),
        )
        rules = self._rules(judges, tests, data)
        package = Package(
            f"Kattis {self._version}",
            tree.root,
            grading,
            timing=None if time else self._timing(),
            includes=self._includes(),
            constants=self._constants,
            warnings=tuple(tree.warnings),
        )
        shown = [g for g in grading.groups() if g.name.count("/") == 1] if grading else []
        return Problem(
            tree.root.name,
            tree.root,
            rules,
            tests,
            limits,
            groups=tuple(Group(g.name, g.most) for g in shown if g.name.startswith("secret")),
            title=_in_english(settings.values.get("name", "")),
            credit=_in_english(settings.values.get("source", "")),
            statement=tree.statement(
                *(f"*statement/problem{tongue}.{kind}" for tongue in (".en", "", ".*")
                  for kind in ("md", "tex"))
            ),
            package=package,
        )  # fmt: skip

    def _terms(self, *, compared: bool) -> Terms:
        flags = self._settings.words("validator_flags")
        try:
            if compared:
                default_validator(flags)
        except ValueError as error:
            self._settings.reject("validator_flags", str(error))
        graders = self._programs("graders")
        if len(graders) > 1:
            raise ProblemError(f"{self._tree.root / 'graders'}: expected one grader, not several")
        scoring = bool(self._kinds & {"scoring", "score"})
        grader = self._program(graders[0]) if graders else None
        return Terms(self._legacy, scoring, compared, flags, self._constants, grader)

    def _rules(self, judges: list[Source], tests: tuple[Test, ...], data: Data) -> OutsideRules:
        interactive, limits, usual = "interactive" in self._kinds, self._limits, OutsideRules("")
        if interactive and len(judges) > 1:
            raise ProblemError(f"{judges[1].path}: an interactive problem has only one validator")
        # Legacy has no word for it, but some judges run such packages in several passes.
        passes = 2 if "multi-pass" in self._kinds or "validation_passes" in limits.values else 1
        secret = next((test for test in tests if test.name.startswith("secret/")), None)
        return OutsideRules(
            "kattis",
            interactor=judges[0] if interactive else None,
            checkers=() if interactive else tuple(judges),
            reference=None if interactive or passes > 1 else self._reference(),
            validators=self._input_validators(data),
            passes=int(limits.number("validation_passes", passes, 1, 10_000)),
            limits=usual.limits._replace(
                time=limits.parsed("validation_time", parse_duration, usual.limits.time),
                memory=limits.parsed("validation_memory", parse_size, usual.limits.memory),
            ),
            own_arguments=(
                secret.extras.judge_arguments if secret else self._settings.words("validator_flags")
            ),
        )

    def _program(self, path: Path) -> Source:
        try:
            return program_at(self._tree, path, self._languages, self._constants)
        except MissingTool as error:
            raise UsageError(str(error)) from None  # not one that may be skipped

    def _programs(self, folder: str) -> list[Path]:
        return [path for path in self._tree.entries(self._tree.root / folder) if is_program(path)]

    def _output_validators(self) -> list[Source]:
        root = self._tree.root
        paths = self._programs("output_validators")
        if len(paths) > 1 and (root / "output_validators/build").is_file():
            paths = [root / "output_validators"]
        if inside := self._tree.entries(root / "output_validator"):
            nested = len(inside) == 1 and inside[0].is_dir()
            paths = inside if nested else [root / "output_validator"]
        needed = self._kinds & {"custom", "interactive", "multi-pass"}
        if needed and not paths:
            key = "validation" if "validation" in self._settings.values else "type"
            where = "output_validators/" if self._legacy else "output_validator/"
            self._settings.reject(key, f'"{min(needed)}" needs a program in {where}')
        if paths and self._legacy and not needed:
            self._tree.warn(paths[0], 'not used, since problem.yaml lacks "validation: custom"')
            return []
        sources = [self._program(path) for path in paths]
        # A bare file may include a header that lies beside it.
        return [source._replace(folder=source.folder or source.path.parent) for source in sources]

    def _input_validators(self, data: Data) -> tuple[Invocation, ...]:
        sources = []
        for path in self._programs("input_validators") or self._programs("input_format_validators"):
            with contextlib.suppress(JudgeError):  # .ctd and .viva, or a link to a shared one
                sources.append(self._program(path))
        return tuple(Invocation(each, words) for each in sources for words in data.input_arguments)

    def _reference(self) -> Source | None:
        """An accepted submission, for inputs that have no answer."""
        paths = self._programs("submissions/accepted")
        for path in sorted(paths, key=lambda path: path.suffix not in (".cpp", ".cc", ".c")):
            with contextlib.suppress(JudgeError):
                find_toolchain((source := self._program(path)).language)
                return source
        return None

    def _inspect(self, tests: tuple[Test, ...], judges: list[Source]) -> None:
        """Says what is missing, and what judge does not honour."""
        tree, settings = self._tree, self._settings
        if not tests:
            raise self._lack_of_tests(judges)
        if not any(test.name.startswith("secret/") for test in tests):
            tree.warn("data/secret", "there are no tests here, so only the samples are run")
        if unanswered := [test for test in tests if test.answer is None]:
            tree.warn(f"data/{unanswered[0].name}.ans", f"missing ({len(unanswered)} in all)")
        if (tree.root / "static_validator").exists():
            tree.warn("static_validator", "not run, and its points are not given")
        if settings.values.get("languages", "all") != "all":
            tree.warn(settings.place("languages"), "not enforced: any language is judged")
        if "code" in self._limits.values:
            tree.warn(self._limits.place("code"), "the limit on the size of code is not enforced")

    def _lack_of_tests(self, judges: list[Source]) -> JudgeError:
        from judge.formats.outside.lone import convention_of

        root = self._tree.root
        for path in (judge.path for judge in judges if judge.path.is_file()):
            if convention_of(read_bytes(path, ProblemError)) == "codejam":
                return UsageError(
                    f"{root}: this Code Jam judge makes its own tests. Run it on one test set: "
                    f"judge run {path} SOLUTION -- 0"
                )
        advice = "; run the package's generators first" * any(root.glob("**/generat*"))
        return ProblemError(f"{root / 'data'}: there are no .in files in sample or secret{advice}")

    def _stated_time(self) -> float | None:
        if "time_limit" in self._limits.values:
            return self._limits.parsed("time_limit", parse_duration, 0.0)
        for name, pattern in (
            (".timelimit", r"\S+"),
            ("domjudge-problem.ini", r"""(?m)(?<=^timelimit)\s*=[\s'"]*([^\s'"]+)"""),
        ):
            path = self._tree.optional(self._tree.root / name)
            if path and (found := re.search(pattern, read_text(path, ProblemError))):
                try:
                    return parse_duration(found[found.lastindex or 0])
                except ValueError as error:
                    raise ProblemError(f"{path}: {error}") from None
        return None

    def _timing(self) -> Timing:
        limits = self._limits
        factor = limits.number("time_multiplier", 5 if self._legacy else 2, 1, 1000)
        factor = limits.table("time_multipliers").number("ac_to_time_limit", factor, 1, 1000)
        return Timing(factor, limits.number("time_resolution", 1, 0.001, 3600))

    def _includes(self) -> dict[str, Mapping[str, Path]]:
        folders = self._tree.entries(self._tree.root / "include")
        return {LANGUAGE_CODES.get(f.name, f.name): self._tree.files(f) for f in folders}


def _kinds(settings: Map) -> set[str]:
    kinds: set[str] = set()
    for key in ("type", "validation"):
        for word in settings.words(key):
            if word == "submit-answer":
                settings.reject(key, "submit-answer problems are not supported")
            if word not in _KINDS:
                settings.reject(key, f'unknown {key} "{word:.40}"')
            kinds.add(word)
    return kinds


def _constants(table: Map) -> dict[str, str]:
    constants: dict[str, str] = {}
    for name, value in table.values.items():
        if isinstance(value, dict):
            variants = table.table(name)
            constants |= {f"{name}.{key}": variants.text(key) for key in value}
            constants[name] = variants.text("value")
        else:
            constants[name] = constants[f"{name}.value"] = table.text(name)
    return constants


def _in_english(value: object) -> str:
    if isinstance(value, dict):
        return _in_english(value.get("en") or value.get("name") or [*value.values()][:1])
    return ", ".join(map(_in_english, value)) if isinstance(value, list) else str(value)
