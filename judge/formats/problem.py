"""What every format is read into. All of it is plain data that a worker can be sent."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from judge.languages.program import Source
from judge.protocol.checkers import Comparison
from judge.units import MIB


class Limits(NamedTuple):
    time: float = 2.0
    memory: int = 256 * MIB
    output: int = 64 * MIB


class Recipe(NamedTuple):
    """A call of one of the problem's generators."""

    generator: str
    size: int
    arguments: Mapping[str, object] = {}
    seed: int = 0
    place: str = ""  # file and line of the declaration


class Test(NamedTuple):
    name: str
    input: Path | Recipe | bytes
    answer: Path | bytes | None = None
    group: str = ""
    supplied_as: str = ""  # the user's name for an input of their own, whose faults are theirs


class Group(NamedTuple):
    """Tests that are scored together, by the lowest of their scores."""

    name: str
    points: float
    description: str = ""


class InteractorRules(NamedTuple):
    path: Path  # of the Python file with the interactor class


class BatchRules(NamedTuple):
    checker: Comparison | Path = Comparison()  # or the Python file with `check`
    reference: Source | None = None  # answers the tests that come with no answer


Rules = InteractorRules | BatchRules


class Problem(NamedTuple):
    name: str
    path: Path
    rules: Rules
    tests: tuple[Test, ...] = ()
    limits: Limits = Limits()
    allowances: Mapping[str, Limits] = {}  # by language
    groups: tuple[Group, ...] = ()
    title: str = ""
    credit: str = ""
    statement: Path | None = None
    generators: Path | None = None
    validator: Path | None = None
    tidy_input: bool = False
    judge_time: float = 12.0  # for the problem's own code, at a stretch

    @property
    def is_interactive(self) -> bool:
        return isinstance(self.rules, InteractorRules)
