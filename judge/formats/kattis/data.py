"""Reads `data/`: the tests, and how each group of them is graded."""

import math
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from judge.engine.grading import Grading
from judge.engine.jury_programs import JuryProgram
from judge.engine.sources import Stored, Test
from judge.errors import ProblemError
from judge.formats.packages.folder import PackageFolder
from judge.formats.packages.yamlfile import Map, load_map
from judge.protocol.checkers import Comparison

_AGGREGATES = ("sum", "avg", "min", "max")
_VERDICTS = ("worst_error", "first_error", "always_accept")
_JUDGE_ARGUMENTS = ("output_validator_args", "output_validator_flags")
_INPUT_ARGUMENTS = ("input_validator_args", "input_validator_flags")
_LEGACY_KEYS = ("on_reject", "grading", "grader_flags", "accept_score", "reject_score", "range")
_SCORE_KEYS = ("max_score", "score_aggregation", "require_pass", "scoring")
_TOLERANCES = {
    "float_tolerance": ("absolute_error", "relative_error"),
    "float_absolute_tolerance": ("absolute_error",),
    "float_relative_tolerance": ("relative_error",),
}
_OTHER_KEYS = (
    *_JUDGE_ARGUMENTS, *_INPUT_ARGUMENTS, "args", "input_visualizer_args", "output_visualizer_args",
    "full_feedback", "hint", "description", "answer_validator_args",
)  # fmt: skip


class DataSettings(NamedTuple):
    """What `problem.yaml` says about the data."""

    legacy: bool
    scoring: bool
    compared: bool  # by the default output validator
    judge_arguments: tuple[str, ...]
    constants: Mapping[str, str]
    grader: JuryProgram | None


class _Settings(NamedTuple):
    """The files from `data/` down to one folder or test. The nearest that has a key counts."""

    files: tuple[Map, ...]

    def holder(self, *keys: str) -> tuple[Map, str]:
        found = ((file, key) for file in reversed(self.files) for key in keys if key in file.values)
        return next(found, (self.files[-1], keys[0]))

    def words(self, *keys: str) -> tuple[str, ...]:
        file, key = self.holder(*keys)
        if isinstance(value := file.values.get(key), dict):  # by the name of a validator
            inner = file.table(key)
            return inner.words("flags" if "flags" in value else next(iter(value), ""))
        return file.words(key)

    def number(self, key: str, default: float) -> float:
        return self.holder(key)[0].number(key, default)

    def choice(self, key: str, *allowed: str) -> str:
        return self.holder(key)[0].choice(key, *allowed)


class Data:
    def __init__(self, package: PackageFolder, stated: DataSettings) -> None:
        self._package, self._stated = package, stated
        self._top = package.root / "data"
        self._tests: dict[str, Test] = {}
        self._settings: dict[str, _Settings] = {}
        self.input_arguments: dict[tuple[str, ...], None] = {}
        self._root = self._read_group(self._top, _Settings(()))

    def graded(self) -> tuple[tuple[Test, ...], Grading | None]:
        files = [settings.files[-1] for settings in self._settings.values()]
        used = {key: file for file in files for key in file.values}
        grading = None
        if not self._stated.scoring:
            self._warn_of_grading(files)
        elif self._stated.legacy or (used.keys() & _LEGACY_KEYS and not used.keys() & _SCORE_KEYS):
            grading = self._by_legacy_rules(self._root)
        else:
            items = tuple(self._by_new_rules(item, None) for item in self._groups(self._root))
            most = sum(item.most for item in items if item.name == "secret")
            grading = Grading("", items, ignore_sample=True, most=most, only_scores=True)
        return tuple(self._tests.values()), grading

    def _read_group(self, folder: Path, above: _Settings) -> Grading:
        package, name = self._package, self._name(folder)
        own = package.optional(folder / "test_group.yaml") or folder / "testdata.yaml"
        settings = self._settings[name] = self._extend(above, own)
        items: list[Grading | str] = []
        entries = package.entries(folder)
        if not name:
            for stray in (path for path in entries if path.suffix == ".in"):
                package.warn(stray, "not a test: tests belong in data/sample or data/secret")
            entries = [path for path in entries if path.name in ("sample", "secret")]
        for path in entries:
            if path.is_dir() and path.suffix != ".files":
                if (group := self._read_group(path, settings)).items:
                    items.append(group)
            elif path.suffix == ".in":
                items.append(self._read_test(path, settings))
        return Grading(name, tuple(items))

    def _read_test(self, path: Path, above: _Settings) -> str:
        package, name = self._package, self._name(path.with_suffix(""))
        own = path.with_suffix(".yaml")
        settings = self._extend(above, own) if package.optional(own) else above
        arguments = (*self._stated.judge_arguments, *settings.words(*_JUDGE_ARGUMENTS))
        try:
            comparison = comparison_for(arguments) if self._stated.compared else None
        except ValueError as error:
            file, key = settings.holder(*_JUDGE_ARGUMENTS)
            file.reject(key, str(error))
        self.input_arguments[settings.words(*_INPUT_ARGUMENTS)] = None
        files = package.optional(path.with_suffix(".files"))
        answer, own_arguments = package.optional(path.with_suffix(".ans")), settings.words("args")
        real = (str(each.resolve()) for each in (path, answer, files) if each)
        self._tests[name] = Test(
            name,
            Stored(package.checked(path), verbatim=True),
            Stored(answer, verbatim=True) if answer else None,
            self._name(path.parent),
            judge_arguments=arguments,
            comparison=comparison,
            arguments=own_arguments,
            files=package.files(files) if files else {},
            identity=repr((*real, arguments, own_arguments)),
        )
        return name

    def _extend(self, above: _Settings, path: Path) -> _Settings:
        file = load_map(self._package, path, self._stated.constants)
        file.warn_of_others(self._package, (*_LEGACY_KEYS, *_SCORE_KEYS, *_OTHER_KEYS))
        return _Settings((*above.files, file))

    def _name(self, path: Path) -> str:
        return "/".join(path.relative_to(self._top).parts)

    def _groups(self, group: Grading) -> list[Grading]:
        return [item for item in group.items if not isinstance(item, str)]

    def _price(self, group: Grading, worth: float, most: float) -> None:
        for name in (item for item in group.items if isinstance(item, str)):
            self._tests[name] = self._tests[name]._replace(worth=worth, most=most)

    def _warn_of_grading(self, files: list[Map]) -> None:
        lenient = {"always_accept", "accept_if_any_accepted", "ignore_sample"}
        for file in files:
            if file.values.get("grading") == "custom" or lenient & set(file.words("grader_flags")):
                cause = "its grading is ignored: in a pass-fail problem every test must pass"
                self._package.warn(file.path, cause)

    def _by_legacy_rules(self, group: Grading) -> Grading:
        settings = self._settings[group.name]
        flags = settings.words("grader_flags")
        items = tuple(i if isinstance(i, str) else self._by_legacy_rules(i) for i in group.items)
        grader = None
        if settings.choice("grading", "default", "custom") == "custom":
            if self._stated.grader is None:
                settings.holder("grading")[0].reject("grading", "there is no program in graders/")
            grader = self._stated.grader._replace(arguments=flags)
        aggregate = next((flag for flag in reversed(flags) if flag in _AGGREGATES), "sum")
        most = _top_of_range(settings)
        alone = grader is None and (aggregate != "sum" or len(items) == 1)
        self._price(group, settings.number("accept_score", 1), most if alone else math.inf)
        return Grading(
            group.name,
            items,
            aggregate,
            verdict=next((flag for flag in reversed(flags) if flag in _VERDICTS), _VERDICTS[0]),
            accept_any="accept_if_any_accepted" in flags,
            ignore_sample="ignore_sample" in flags and not group.name,
            stops=settings.choice("on_reject", "break", "continue") == "break",
            most=most,
            reject_score=settings.number("reject_score", 0),
            grader=grader,
        )

    def _by_new_rules(self, group: Grading, parent: Grading | None) -> Grading:
        if group.name == "sample":
            group = Grading("sample", tuple(group.tests()), "min", most=0)
            self._price(group, 0, math.inf)
            return group
        file = self._settings[group.name].files[-1]
        keys = "max_score", "score_aggregation"
        if "scoring" in file.values:  # as the drafts had it
            file, keys = file.table("scoring"), ("score", "aggregation")
        most = math.inf if parent else 100.0
        most = math.inf if file.text(keys[0]) == "unbounded" else file.number(keys[0], most, 0)
        modes = ("pass-fail", "sum", "min") if parent else ("sum", "pass-fail", "min")
        mode = file.choice(keys[1], *modes)
        unpriced = mode == "pass-fail" or (self._stated.compared and not self._groups(group))
        if math.isinf(most) and unpriced:
            file.reject(keys[0], f'the group "{group.name}" needs a max_score')
        group = Grading(
            group.name,
            tuple(part for item in group.items for part in self._flattened(item)),
            "sum" if mode == "sum" else "min",
            accept_any=mode == "sum",
            stops=mode != "sum",
            most=most,
            requires=self._required(file, group.name),
        )
        share = most / len(group.items) if mode == "sum" else most
        self._price(group, share, share)
        if mode == "pass-fail" and not parent:  # its groups only pass or fail along with it
            group = group._replace(items=tuple(group.tests()))
            self._price(group, most, most)
        items = (i if isinstance(i, str) else self._by_new_rules(i, group) for i in group.items)
        return group._replace(items=tuple(items))

    def _flattened(self, item: Grading | str) -> list[Grading | str]:
        """A folder with no settings of its own is no group."""
        if isinstance(item, str) or self._settings[item.name].files[-1].path.exists():
            return [item]
        return [part for inner in item.items for part in self._flattened(inner)]

    def _required(self, file: Map, own: str) -> tuple[str, ...]:
        key = "require-pass" if "require-pass" in file.values else "require_pass"
        names = []
        for word in file.words(key):
            name = next((n for n in (word, f"secret/{word}") if n in self._settings), None)
            if name is None or name >= own:
                file.reject(key, f'"{word}" is not a group that comes before this one')
            names.append(name)
        return tuple(names)


def _top_of_range(settings: _Settings) -> float:
    words = settings.words("range") or ("-inf", "inf")
    try:
        low, high = map(float, words)
        if low <= high:
            return high
    except ValueError:
        pass
    raise ProblemError(
        f"{settings.holder('range')[0].place('range')}: range must be two numbers, the lower first"
    )


def comparison_for(flags: Sequence[str]) -> Comparison:
    """The default output validator with these flags. Raises ValueError."""
    errors: dict[str, float] = {}
    words = iter(flags)
    for word in words:
        if word in _TOLERANCES:
            errors |= dict.fromkeys(_TOLERANCES[word], _tolerance(word, next(words, "")))
        elif word not in ("case_sensitive", "space_change_sensitive"):
            raise ValueError(f'the default output validator has no flag "{word:.40}"')
    ignore_case, spaces_matter = "case_sensitive" not in flags, "space_change_sensitive" in flags
    return Comparison(False, ignore_case, spaces_matter=spaces_matter, **errors)


def _tolerance(flag: str, text: str) -> float:
    try:
        if 0 <= float(text) < float("inf"):
            return float(text)
    except ValueError:
        pass
    raise ValueError(f'{flag} must be followed by a number, 0 or more; got "{text:.40}"')
