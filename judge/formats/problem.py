"""What every format is read into. All of it is plain data that a worker can be sent."""

import math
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


class Invocation(NamedTuple):
    """A run of a package's program: a generator, or a validator of inputs."""

    source: Source
    arguments: tuple[str, ...] = ()
    file: str = ""  # that a generator writes the test to, if not to stdout


class Extras(NamedTuple):
    """What a package may say about a test besides its input and its answer."""

    judge_arguments: tuple[str, ...] = ()  # for the interactor or the checker
    arguments: tuple[str, ...] = ()  # for the solution
    files: Mapping[str, Path] = {}  # for the solution's working folder
    worth: float = 1.0  # in points, if it passes and the checker names no score
    most: float = math.inf  # that the checker may give it
    identity: str = ""  # the same for tests that are links to one another

    def share_of(self, points: float) -> float:
        return min(max(points / self.most, 0), 1) if 0 < self.most < math.inf else 1


class Test(NamedTuple):
    name: str
    input: Path | Recipe | Invocation | bytes
    answer: Path | bytes | None = None
    group: str = ""
    supplied_as: str = ""  # the user's name for an input of their own, whose faults are theirs
    extras: Extras = Extras()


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


class OutsideRules(NamedTuple):
    """Judging by programs that follow another judge's convention."""

    convention: str  # "kattis", "testlib" or "codejam"
    interactor: Source | None = None
    checkers: tuple[Source, ...] = ()  # with none and no interactor, outputs are compared
    reference: Source | None = None  # answers the tests that come with no answer
    validators: tuple[Invocation, ...] = ()  # of an input that the user supplies
    passes: int = 1  # at most
    limits: Limits = Limits(60, 2048 * MIB, 1024 * MIB)  # of these programs
    input_file: str = ""  # in place of the solution's stdin
    output_file: str = ""
    percent_scores: bool = False
    own_arguments: tuple[str, ...] = ()  # for the judge, on an input that the user supplies


Rules = InteractorRules | BatchRules | OutsideRules


class Grading(NamedTuple):
    """How a package's group gets a verdict and a score from those of its tests and groups."""

    name: str
    items: "tuple[Grading | str, ...]"
    aggregate: str = "sum"  # or "avg", "min", "max"
    verdict: str = "first_error"  # or "worst_error", "always_accept"
    accept_any: bool = False
    ignore_sample: bool = False
    stops: bool = False  # at its first rejected item
    most: float = math.inf
    reject_score: float = 0.0
    requires: tuple[str, ...] = ()  # groups whose tests must all pass
    grader: Invocation | None = None  # decides in place of the settings above
    only_scores: bool = False  # the format gives the run as a whole no verdict

    def tests(self) -> list[str]:
        parts = ([item] if isinstance(item, str) else item.tests() for item in self.items)
        return [name for part in parts for name in part]

    def groups(self) -> "list[Grading]":
        """This one and all below it."""
        below = (item.groups() for item in self.items if not isinstance(item, str))
        return [self, *(group for part in below for group in part)]


class Timing(NamedTuple):
    """How a time limit follows from the slowest run of the jury's solutions."""

    factor: float
    step: float = 1.0


class Package(NamedTuple):
    """What a problem has only when it comes from another judge."""

    format: str  # as reports name it
    root: Path  # of its files; a zip is unpacked into the cache
    grading: Grading | None = None
    timing: Timing | None = None  # set while the time limit is still to be derived
    includes: Mapping[str, Mapping[str, Path]] = {}  # added to solutions, by language or "default"
    constants: Mapping[str, str] = {}
    secrets: tuple[Path, ...] = ()  # to hide from solutions, if not the whole problem
    warnings: tuple[str, ...] = ()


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
    package: Package | None = None

    @property
    def is_interactive(self) -> bool:
        if isinstance(self.rules, OutsideRules):
            return self.rules.interactor is not None
        return isinstance(self.rules, InteractorRules)

    @property
    def grading(self) -> Grading | None:
        return self.package.grading if self.package else None
