"""testlib's: the verdict is in the exit code and in the first words of a message on stderr."""

import re
import sys
from pathlib import Path

from judge.engine.referees.base import Match, Opinion
from judge.engine.referees.conventions.base import CRASH, Convention, Files, Malfunction, last_line
from judge.engine.workroom import written
from judge.protocol.rejections import BadQuery, WrongAnswer

_MESSAGE = re.compile(
    r"(?P<word>wrong answer|wrong output format|unexpected eof|FAIL)"
    r"|points (?:(?P<points>[0-9]+\.?[0-9]*(?:e[-+]?[0-9]+)?)|points_info=\S*)"
    r"|partially correct \((?P<partial>[0-9]{1,9})\)"
)
_CODES = {"wrong answer": 1, "wrong output format": 2, "FAIL": 3, "unexpected eof": 8}
_POINTS = 7
_REJECTIONS = {1: WrongAnswer, 2: BadQuery, 4: BadQuery, 8: BadQuery}
_FULL_PARTIAL = 200  # the scale of `_pc`
NO_CHECKER = (
    "writes to tout for a checker to judge, and no checker is run, so a wrong answer may pass. "
    "Name it with --checker FILE, or run the whole package."
)


class Testlib(Convention):
    name, summary = "testlib", "exit code 0 accepts"
    signature = rb"\bregisterInteraction\b"

    def __init__(
        self, out_of: float | None = None, *, bounded: bool = False, testset: str = ""
    ) -> None:
        """testlib gives points no scale, but a problem may; with `bounded`, more is a fault.

        With a `testset`, the checker is told that and the test's group.
        """
        self._out_of, self._bounded, self._testset = out_of, bounded, testset

    def interactor_arguments(self, files: Files) -> tuple[Path | str, ...]:
        return files.input, files.out / "tout", files.answer

    def checker_call(self, files: Files, match: Match) -> tuple[tuple[Path | str, ...], bytes]:
        output = files.input.with_name("output")
        output.write_bytes(match.output)
        files.input.write_bytes(match.input)  # that of the first pass
        told = group_arguments(self._testset, match.test.group) if self._testset else ()
        return (files.input, output, files.answer, *told), b""

    def opinion(self, code: int, stderr: str, files: Files, match: Match) -> Opinion:
        if found := _verdict_in(stderr, code):
            word, message = found["word"], found.string[found.end() :].strip()
            if word == "FAIL":
                raise Malfunction(f"failed: {message}", refuses_test=True)
            if word:
                raise (WrongAnswer if word == "wrong answer" else BadQuery)(message or word)
            if (opinion := self._points(found)).points == 0:
                match.points = 0
                raise WrongAnswer(message or "no points")
            return opinion
        if code == 0:
            return Opinion()
        if code not in _REJECTIONS or CRASH.search(stderr):
            raise Malfunction(f"exited with code {code}: {last_line(stderr)}".removesuffix(": "))
        raise _REJECTIONS[code](last_line(stderr))

    def _points(self, found: re.Match[str]) -> Opinion:
        if found["partial"]:
            return Opinion(int(found["partial"]), _FULL_PARTIAL)
        if not found["points"]:
            return Opinion()  # `quitpi` names a text, and no number
        points = float(found["points"])
        most = self._out_of if self._bounded and self._out_of else sys.float_info.max
        if points > most:
            raise Malfunction(f"gave {points:g} points; they must be from 0 to {most:g}")
        return Opinion(points, self._out_of)

    def log(self, files: Files) -> bytes:
        return written(files.out / "tout") or b""

    def next_input(self, files: Files, *, has_passes_left: bool) -> bytes | None:
        if not has_passes_left:
            return None
        log = self.log(files)
        (files.out / "tout").unlink(missing_ok=True)
        return log

    def warnings(self, path: Path, source: bytes) -> tuple[str, ...]:
        warning = f"{path.name} {NO_CHECKER}"
        return (warning,) if re.search(rb"\btout\s*<<", source) else ()


def group_arguments(testset: str, group: str) -> tuple[str, ...]:
    return ("--testset", testset, *(("--group", group) if group else ()))


def _verdict_in(stderr: str, code: int) -> re.Match[str] | None:
    """testlib writes it last, and straight after whatever the program has left on that line."""
    lines = stderr.split("\n")
    starts = [*filter(None, map(_MESSAGE.match, reversed(lines)))]
    inner = (found for line in reversed(lines) for found in _MESSAGE.finditer(line))
    # A traceback may quote the words from the program's source.
    for found in starts if CRASH.search(stderr) else inner:
        if code in _codes_of(found):
            return found
    return next((found for found in starts if found["word"] and code), None)  # codes of its own


def _codes_of(found: re.Match[str]) -> tuple[int, ...]:
    if partial := found["partial"]:
        return int(partial) % 256, (int(partial) + 50) % 256
    return (_CODES.get(found["word"], _POINTS),)


CONVENTION = Testlib()
