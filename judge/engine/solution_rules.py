"""What a package demands of a solution's source, and how it has it built."""

from abc import ABC, abstractmethod

from judge.languages.program import Source


class SolutionRules(ABC):
    """Plain data, so that a worker can be sent it."""

    @abstractmethod
    def applied(self, source: Source, own: Source) -> Source:
        """`own` is the solution before the problem's graders and included files were added."""
