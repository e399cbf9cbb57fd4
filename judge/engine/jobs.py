"""The pieces of work that make up the judging of one submission."""

from enum import Enum
from typing import NamedTuple


class Step(Enum):
    BUILD = "build the solution"
    PREPARE = "build the problem's programs, if it has any"
    TEST = "judge one test"
    GRADE = "run the problem's graders, if it has any"
    LOCATE = "find the line of one failure"
    PROFILE = "find the lines that spend the queries"


class Job(NamedTuple):
    step: Step
    place: int = 0  # among the tests; for LOCATE, of the failure among the results

    @property
    def follows_the_verdict(self) -> bool:
        """So the verdict stands, whatever goes wrong in it."""
        return self.step in (Step.LOCATE, Step.PROFILE)
