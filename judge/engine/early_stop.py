"""Which tests can no longer change the score once one has failed."""

from collections import Counter, defaultdict

from judge.engine.grading import Grading
from judge.engine.results import TestResult


class EarlyStop:
    """An index of a grading, so that a failure costs only as much as the groups that it ends."""

    def __init__(self, root: Grading) -> None:
        self._holders: dict[str, list[Grading]] = defaultdict(list)  # by test, innermost first
        self._dependents: dict[str, list[Grading]] = defaultdict(list)  # by the group required
        self._place_counts = Counter(test for test, _ in set(root.places()))
        for group in reversed(root.groups()):
            for test in set(group.tests()):
                self._holders[test].append(group)
            for name in group.requires:
                self._dependents[name].append(group)

    def pointless_after(self, failed: TestResult) -> list[str]:
        """A shared test is pointless only if it is so in each of its groups."""
        places = self._stopped_by(failed) | self._blocked_by(failed.name)
        counts = Counter(test for test, _ in places)
        return [test for test, count in counts.items() if count == self._place_counts[test]]

    def _stopped_by(self, failed: TestResult) -> set[tuple[str, str]]:
        places: set[tuple[str, str]] = set()
        for group in self._holders[failed.name]:
            if group.stops_at(failed.verdict, failed.points):
                first = 0 if group.aggregate == "min" else group.tests().index(failed.name)
                places.update(group.places()[first:])
            if group.accept_any or group.grader or group.verdict == "always_accept":
                break  # it may be accepted all the same
        return places

    def _blocked_by(self, failed: str) -> set[tuple[str, str]]:
        places: set[tuple[str, str]] = set()
        lost = [group.name for group in self._holders[failed]]
        for name in lost:
            for group in self._dependents[name]:
                if group.name not in lost:
                    lost.append(group.name)
                    places.update(group.places())
        return places
