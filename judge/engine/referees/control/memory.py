"""What the control has shown of one build of a referee. It is kept in the cache."""

import contextlib
import fcntl
import json
import os
import time
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from judge import cache
from judge.engine.referees.control.responses import Response, Shapes
from judge.engine.referees.words import misses_a_target

# A control that shows nothing may have met an unlucky test, so a few others are tried.
_TRIES_FOR_SAME_WORDS = 4
_TRIES_IN_ALL = 24
_TRIES_LAST = 3600  # seconds


class Lesson(NamedTuple):
    accepted: Shapes
    rejected: tuple[Shapes, ...] = ()  # where the exit code does not say so
    praise: Shapes = frozenset()  # the accepted lines that no rejection has


class Doubt(NamedTuple):
    """Why a control gave no verdict, and what would."""

    cause: str
    accept: str = ""  # a pattern for --accept
    call: tuple[str, ...] = ()  # arguments for --checker
    is_certain: bool = False  # the pattern is what it says to the jury's answer


class Try(NamedTuple):
    time: float
    words: str  # a key of the response's shapes
    output: str  # a key of the test and the output
    doubt: Doubt | None


class Memory:
    """Holds only what is true of the referee, whichever solution showed it."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._load()

    def praise_for(self, response: Response) -> Shapes | None:
        """The lines that accept, if the response is known as an acceptance."""
        for lesson in self.lessons if response.passed else ():
            if lesson.accepted == response.shapes and not self._hides_a_complaint(response):
                # Shapes leave the numbers out, and in these words the verdict lies in them.
                said = response.lines_with(lesson.praise) if lesson.rejected else []
                if response.score or not any(map(misses_a_target, said)):
                    return lesson.praise
        return None

    def complaint_in(self, response: Response) -> Shapes:
        """The lines that reject, if the response is known as a rejection."""
        usual = self.usual()
        rejected = (shapes for lesson in self.lessons for shapes in lesson.rejected)
        is_known = is_rejected(response.shapes, usual, rejected)
        return response.shapes - usual if is_known else frozenset()

    def earlier_try(self, words: str, output: str) -> Try | None:
        """The try that stands for this one, if there is to be no other."""
        alike = [each for each in self._tries if each.words == words]
        if same := [each for each in alike if each.output == output]:
            return same[0]
        if len(alike) >= _TRIES_FOR_SAME_WORDS or (alike and len(self._tries) >= _TRIES_IN_ALL):
            return alike[-1]
        return Try(0, words, output, None) if len(self._tries) >= _TRIES_IN_ALL else None

    def note_try(self, words: str, output: str, doubt: Doubt | None) -> None:
        self._tries.append(Try(time.time(), words, output, doubt))

    @contextlib.contextmanager
    def learning(self) -> Iterator[None]:
        """Other workers wait, and then find what this one has learned."""
        with (cache.area("locks") / self._name).open("w") as lock:
            with contextlib.suppress(OSError):
                fcntl.flock(lock, fcntl.LOCK_EX)
            self._load()
            before = self._stored()
            yield
            if (after := self._stored()) != before:
                cache.store("control", self._name, after)

    def usual(self) -> Shapes:
        """All that it has said in accepting."""
        return frozenset().union(*(lesson.accepted for lesson in self.lessons))

    def _hides_a_complaint(self, response: Response) -> bool:
        if not (response.shapes and response.echoed):
            return False
        rejected = (shapes for lesson in self.lessons for shapes in lesson.rejected)
        complaints = frozenset().union(*rejected) - self.usual()
        return bool(complaints & response.unmasked_shapes)

    def _stored(self) -> bytes:
        fields = self.judges, self.zero_rejects, self.checks_log, self.lessons, self._tries
        return json.dumps(fields, default=sorted).encode()

    def _load(self) -> None:
        stored = cache.load("control", self._name) or b"[false, false, null, [], []]"
        judges, zero_rejects, checks_log, lessons, tries = json.loads(stored)
        self.zero_rejects: bool = zero_rejects  # it gives "Score = 0" to an invalid output
        self.checks_log: bool | None = checks_log  # its checker minds what is in tout
        self.judges: bool = judges  # its rejections are about the solution's output
        self.lessons = [
            Lesson(frozenset(accepted), tuple(map(frozenset, rejected)), frozenset(praise))
            for accepted, rejected, praise in lessons
        ]
        self._tries = [
            Try(when, words, output, doubt and Doubt(doubt[0], doubt[1], tuple(doubt[2]), doubt[3]))
            for when, words, output, doubt in tries
            if 0 <= time.time() - when < _TRIES_LAST
        ]


def is_rejected(shapes: Shapes, usual: Shapes, rejected: Iterable[Shapes]) -> bool:
    """Whether it says all that was new in some rejection, and nothing that this did not say."""
    new = shapes - usual
    return bool(new) and any(shapes <= each and each - usual == new for each in rejected)


_loaded: dict[str, Memory] = {}
os.register_at_fork(after_in_child=_loaded.clear)


def memory_of(name: str) -> Memory:
    if name not in _loaded:
        _loaded[name] = Memory(name)
    return _loaded[name]
