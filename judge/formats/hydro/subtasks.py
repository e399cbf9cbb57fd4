"""The tests of a Hydro folder, and how they are scored."""

import os
import re
from pathlib import Path
from typing import NamedTuple

from judge.engine.grading import FULL_MARKS, Grading
from judge.engine.sources import Given, Stored, Test
from judge.errors import ProblemError
from judge.formats.answers import answers_to
from judge.formats.native import natural_key
from judge.formats.packages.folder import PackageFolder
from judge.formats.packages.yamlfile import Map

LIMIT_KEYS = ("time", "memory", "time_limit", "memory_limit")
NAMING_KEYS = ("input_prefix", "input_suffix", "output_prefix", "output_suffix")
_SUBTASK_KEYS = ("id", "score", "type", "if", "cases", "n_cases", *LIMIT_KEYS)
_CASE_KEYS = ("id", "score", "input", "output", *LIMIT_KEYS)
_IN_A_SUBTASK = re.compile(r"([0-9]+)[-_][0-9]+$")
_MOST_CASES = 10_000
_NOTHING = ("", "/dev/null")


class _Case(NamedTuple):
    input: Path | None
    answer: Path | None
    table: Map  # that states it, or else its subtask's


class _Subtask(NamedTuple):
    id: str
    table: Map
    cases: list[_Case]
    type: str


class Subtasks:
    def __init__(self, package: PackageFolder, config: Map) -> None:
        self._package, self._config = package, config
        self._data = next(filter(os.path.isdir, (package.root / "testdata", package.root)))
        self._stated = config.maps("subtasks")
        self._counted = 0
        self.is_frontier = any("n_cases" in each.values for each in self._stated)
        self.lack: ProblemError | None = None  # the first file that is missing
        self.settings: list[tuple[Map, ...]] = []  # of each test, the nearest first

    def find(self, name: str) -> Path | None:
        """A file that the configuration names."""
        for path in (home / name for home in (self._data, self._package.root)):
            if self._package.optional(path) and os.path.isfile(path):
                return path
        return None

    def read(self) -> tuple[tuple[Test, ...], Grading]:
        subtasks = self._subtasks()
        self._warn_of_strays(subtasks)
        if not subtasks:
            self._lacks(self._data, "there are no tests, such as 1.in with 1.out")
        scores = _shares(FULL_MARKS, [each.table for each in subtasks])
        tests: dict[str, Test] = {}
        groups = []
        for subtask, score in zip(subtasks, scores, strict=True):
            group = f"subtask{subtask.id}" if len(subtasks) > 1 else ""
            worths = _shares(score, [case.table for case in subtask.cases], but=subtask.table)
            names = []
            for case, worth in zip(subtask.cases, worths, strict=True):
                test = _test(case, group, tests)
                tests[test.name] = test._replace(worth=worth if subtask.type == "sum" else score)
                names.append(test.name)
                self.settings.append((case.table, subtask.table, self._config))
            groups.append(self._group(subtask, subtasks, Grading(group, tuple(names), most=score)))
        if self.is_frontier:
            if len(subtasks) > 1:
                cause = "with n_cases a run scores the mean of its tests, whatever the subtasks say"
                self._package.warn(self._config.place("subtasks"), cause)
            mean = Grading("", tuple(tests), "avg", most=FULL_MARKS, by_share=True)
            return tuple(test._replace(worth=FULL_MARKS) for test in tests.values()), mean
        whole = (
            groups[0]
            if len(groups) == 1
            else Grading("", tuple(groups), most=sum(each.most for each in groups))
        )
        return tuple(tests.values()), whole

    def _group(self, subtask: _Subtask, subtasks: list[_Subtask], group: Grading) -> Grading:
        table = subtask.table
        for name in table.words("if"):
            if name == subtask.id or all(name != each.id for each in subtasks):
                table.reject("if", f'there is no other subtask with the id "{name:.40}"')
        own = [case.table.number("score", 0) for case in subtask.cases if case.table is not table]
        return group._replace(
            aggregate=subtask.type,
            stops=subtask.type == "min",
            accept_any=subtask.type == "max",
            by_share=True,
            most=max(group.most, sum(own)) if subtask.type == "sum" else group.most,
            requires=tuple(f"subtask{name}" for name in table.words("if")),
        )

    def _subtasks(self) -> list[_Subtask]:
        config, blank = self._config, Map({}, self._config.path, {})
        if not self._stated and (listed := config.maps("cases")):
            return [_Subtask("1", blank, list(map(self._listed, listed)), "sum")]
        subtasks: dict[str, _Subtask] = {}
        for number, table in enumerate(self._stated, 1):
            table.warn_of_others(self._package, _SUBTASK_KEYS)
            name = f"{table.number('id', number, 0, 1e6):.0f}"
            if name in subtasks:
                table.reject("id", f"two subtasks have the id {name}")
            cases = [*self._numbered(table), *map(self._listed, table.maps("cases"))]
            subtasks[name] = _Subtask(name, table, cases, table.choice("type", "min", "max", "sum"))
        if not any(each.cases for each in subtasks.values()):
            # Then the files' names tell: `a2-7.in` is in subtask 2.
            for path in self._inputs():
                found = _IN_A_SUBTASK.search(path.stem)
                name, kind = (str(int(found[1])), "min") if found else ("1", "sum")
                subtask = subtasks.setdefault(name, _Subtask(name, blank, [], kind))
                answer = next(filter(None, map(self._package.optional, answers_to(path))), None)
                subtask.cases.append(_Case(self._package.checked(path), answer, subtask.table))
        for each in subtasks.values():
            if not each.cases:
                self._lacks(each.table.place(), f"subtask {each.id} has no cases")
        return list(subtasks.values())

    def _numbered(self, table: Map) -> list[_Case]:
        config, cases = self._config, []
        for _ in range(int(table.number("n_cases", 0, 0, _MOST_CASES - self._counted))):
            self._counted += 1
            name = (
                f"{config.text('input_prefix')}{self._counted}{config.text('input_suffix', '.in')}"
            )
            path = self._required(name, table, "n_cases")
            stem = f"{config.text('output_prefix')}{self._counted}"
            suffixes = config.text("output_suffix", ".ans"), ".ans", ".out"
            answer = next(filter(None, (self.find(stem + each) for each in suffixes)), None)
            if path and not answer:
                self._package.warn(
                    table.place("n_cases"), "a test with no answer gets an empty one"
                )
            cases.append(_Case(path, answer, table))
        return cases

    def _listed(self, table: Map) -> _Case:
        table.warn_of_others(self._package, _CASE_KEYS)
        given, answer = (
            None if table.text(key) in _NOTHING else self._required(table.text(key), table, key)
            for key in ("input", "output")
        )
        return _Case(given, answer, table)

    def _required(self, name: str, table: Map, key: str) -> Path | None:
        if (path := self.find(name)) is None:
            self._lacks(table.place(key), f'there is no file "{name:.80}" in {self._data.name}/')
        return path

    def _lacks(self, place: Path | str, cause: str) -> None:
        self.lack = self.lack or ProblemError(f"{place}: {cause}")

    def _inputs(self) -> list[Path]:
        paths = (path for path in self._package.entries(self._data) if answers_to(path))
        return sorted(filter(os.path.isfile, paths), key=lambda path: natural_key(path.name))

    def _warn_of_strays(self, subtasks: list[_Subtask]) -> None:
        used = {case.input for each in subtasks for case in each.cases}
        if left := [path for path in self._inputs() if path not in used]:
            cause = f"not used ({len(left)} in all): {self._config.path.name} does not list it"
            self._package.warn(left[0], cause)


def _shares(total: float, tables: list[Map], but: Map | None = None) -> list[float]:
    """Those that state no score share what the others leave: in whole points, if each gets one."""
    stated = [0 if each is but else each.number("score", 0, 0, 1e9) for each in tables]
    left, count = max(total - sum(stated), 0), stated.count(0)
    if left % 1 or left < count:
        return [each or left / count for each in stated]
    parts = iter([(left + place) // count for place in range(count)])
    return [each or next(parts) for each in stated]


def _test(case: _Case, group: str, taken: dict[str, Test]) -> Test:
    file = case.input or case.answer
    name = first = f"{group}/{file.stem if file else 'empty'}".lstrip("/")
    count = 1
    while name in taken:
        name = f"{first}-{(count := count + 1)}"
    given = Stored(case.input) if case.input else Given(b"")
    answer = Stored(case.answer) if case.answer else None
    return Test(name, given, answer, group, identity=f"{case.input}\0{case.answer}")
