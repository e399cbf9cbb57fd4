"""Counts queries against their limit."""

from typing import NamedTuple

from judge.protocol.rejections import QueryLimit

_UNLIMITED = 1 << 62


class KeywordCount(NamedTuple):
    """How often a command was used, against its own limit."""

    keyword: str
    queries: int
    limit: int


class Budget:
    """The count of the current case. Of the finished ones, it keeps the tightest and largest."""

    __slots__ = ("__dict__", "left")  # where the compiled core finds it

    def __init__(self, keyword: str | None = None) -> None:
        """With a `keyword`, it is the count of that command alone."""
        self._keyword = keyword
        self.limit: int | None = None
        self.left = _UNLIMITED  # counted down, so that a query costs one comparison
        self.began_after = 0  # the number of the last query before this count
        self._label = ""
        self._tightest: tuple[int, int | None] = (0, None)
        self._largest = 0

    @property
    def spent(self) -> int:
        return (_UNLIMITED if self.limit is None else self.limit) - self.left

    def begin(self, limit: int, label: str, query_number: int) -> None:
        self._tightest, self._largest = self.tightest(), self.largest()
        self.began_after = query_number
        self.limit = self.left = limit
        self._label = f" ({label})" if label else ""

    def spend(self, cost: int, query_number: int) -> None:
        self.left -= cost
        if self.left < 0:
            count = "is" if self.spent == query_number else f"brings the count to {self.spent},"
            if self._keyword is not None:
                count = f'brings the count of "{self._keyword}" to {self.spent},'
            raise QueryLimit(
                f"query {query_number} {count} over the limit of {self.limit}{self._label}"
            )

    def tightest(self) -> tuple[int, int | None]:
        """Queries and limit of the case that came closest to its limit."""
        return max((self.spent, self.limit), self._tightest, key=closeness)

    def largest(self) -> int:
        """The most queries of any case."""
        return max(self.spent, self._largest)


def closeness(case: tuple[int, int | None]) -> tuple[float, int]:
    """Orders counts by the share of their limit that they used."""
    spent, limit = case
    if limit is None:
        return -1, spent
    return (spent / limit if limit > 0 else 1 + spent), spent
