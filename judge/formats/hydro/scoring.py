"""Turns Hydro's subtasks into tests with their worth and limits, and the grading over them."""

from collections.abc import Callable, Sequence

from judge.engine.grading import FULL_MARKS, Grading
from judge.engine.limits import Limits
from judge.engine.sources import Given, Stored, Test
from judge.formats.hydro.subtasks import Case, Subtask
from judge.formats.packages.folder import PackageFolder
from judge.formats.packages.yamlfile import Map


class Scoring:
    def __init__(
        self,
        package: PackageFolder,
        subtasks: list[Subtask],
        limits_in: Callable[[Sequence[Map]], Limits],
    ) -> None:
        self._package, self._subtasks, self._limits_in = package, subtasks, limits_in
        self.tests: dict[str, Test] = {}

    def by_subtasks(self) -> Grading:
        scores = _shares(FULL_MARKS, [each.table for each in self._subtasks])
        groups = tuple(map(self._group, self._subtasks, scores))
        if len(groups) == 1:
            return groups[0]
        return Grading("", groups, most=sum(each.most for each in groups))

    def by_mean(self) -> Grading:
        """As FrontierCS does, whatever scores its subtasks state."""
        for subtask in self._subtasks:
            for case in subtask.cases:
                self._add(case, subtask, FULL_MARKS)
        return Grading("", tuple(self.tests), "avg", most=FULL_MARKS, by_share=True)

    def _group(self, subtask: Subtask, score: float) -> Grading:
        tables = [case.table for case in subtask.cases]
        if subtask.type == "sum":
            worths = _shares(score, tables)
            most = sum(worths)
        elif subtask.type == "max":
            worths = [_score_in(table) or score for table in tables]
            most = max(worths, default=0)
        else:
            worths = [min(_score_in(table) or score, score) for table in tables]
            most = min(worths, default=0)
        pairs = zip(subtask.cases, worths, strict=True)
        return Grading(
            self._name_of(subtask),
            tuple(self._add(case, subtask, worth) for case, worth in pairs),
            subtask.type,
            accept_any=subtask.type == "max",
            stops=subtask.type == "min",
            most=most,
            by_share=True,
            rejections_earn=True,
            requires=self._required_by(subtask),
        )

    def _required_by(self, subtask: Subtask) -> tuple[str, ...]:
        names = {str(each.id): self._name_of(each) for each in self._subtasks}
        words = subtask.table.words("if")
        for word in words:
            if word not in names:
                cause = f'no subtask has the id "{word:.40}", so it cannot fail'
                self._package.warn(subtask.table.place("if"), cause)
        return tuple(names[word] for word in words if word in names)

    def _name_of(self, subtask: Subtask) -> str:
        return f"subtask{subtask.id}" if len(self._subtasks) > 1 else ""

    def _add(self, case: Case, subtask: Subtask, worth: float) -> str:
        group, file = self._name_of(subtask), case.input or case.answer
        name = first = f"{group}/{_stem_of(file.name) if file else 'empty'}".lstrip("/")
        count = 1
        while name in self.tests:
            count += 1
            name = f"{first}-{count}"
        limits = self._limits_in((case.table, subtask.table))
        self.tests[name] = Test(
            name,
            Stored(case.input) if case.input else Given(b""),
            Stored(case.answer) if case.answer else None,
            group,
            time_limit=limits.time,
            memory_limit=limits.memory,
            judge_environment={"HYDRO_TESTCASE": str(case.id)},
            worth=worth,
            identity=f"{case.input}\0{case.answer}",
        )
        return name


def _stem_of(name: str) -> str:
    """`a.in7` keeps its number."""
    stem, _, ending = name.rpartition(".")
    if not stem or ending[-1:].isdigit():
        return name
    return stem.removesuffix(".in")


def _score_in(table: Map) -> float:
    return table.number("score", 0, 0, 1e9)


def _shares(total: float, tables: list[Map]) -> list[float]:
    """Those that state no score share what is left in whole points, and the last get more."""
    stated = list(map(_score_in, tables))
    left, count = int(max(total - sum(stated), 0)), stated.count(0)
    parts = ((left + place) // count for place in range(count))
    return [score or next(parts) for score in stated]
