"""testlib's: the verdict is in the exit code and in the first words of a message on stderr."""

import re
from pathlib import Path

from judge.engine.referees.base import Match, Opinion
from judge.engine.referees.conventions.base import CRASH, Convention, Files, Malfunction, last_line
from judge.engine.workroom import written
from judge.protocol.rejections import BadQuery, WrongAnswer

_MESSAGE = re.compile(
    r"(?m)^(?:(wrong answer|wrong output format|unexpected eof|FAIL)"
    r"|points ([0-9]+\.?[0-9]*(?:e[-+]?[0-9]+)?)|partially correct \(([0-9]{1,9})\)) ?(.*)"
)
_REJECTIONS = {1: WrongAnswer, 2: BadQuery, 4: BadQuery, 8: BadQuery}
_FULL_PARTIAL = 200  # the scale of `_pc`


class Testlib(Convention):
    name, summary = "testlib", "exit code 0 accepts"
    signature = rb"\bregisterInteraction\b"

    def __init__(self, out_of: float | None = None) -> None:
        """testlib gives points no scale, but a package may."""
        self._out_of = out_of

    def interactor_arguments(self, files: Files) -> tuple[Path | str, ...]:
        return files.input, files.out / "tout", files.answer

    def checker_call(self, files: Files, match: Match) -> tuple[tuple[Path | str, ...], bytes]:
        output = files.input.with_name("output")
        output.write_bytes(match.output)
        files.input.write_bytes(match.input)  # that of the first pass
        return (files.input, output, files.answer), b""

    def opinion(self, code: int, stderr: str, files: Files, match: Match) -> Opinion:
        for found in _MESSAGE.finditer(stderr):
            word, points, partial, message = found.groups()
            if partial and code in (int(partial) % 256, (int(partial) + 50) % 256):
                return _unless_zero(Opinion(int(partial), _FULL_PARTIAL), message)
            if points and code == 7:
                return _unless_zero(Opinion(float(points), self._out_of), message)
            if word == "FAIL" and code:
                raise Malfunction(f"failed: {message}", refuses_test=True)
            if word and code:
                raise (WrongAnswer if word == "wrong answer" else BadQuery)(message or word)
        if code == 0:
            return Opinion()
        if code not in _REJECTIONS or CRASH.search(stderr):
            raise Malfunction(f"exited with code {code}: {last_line(stderr)}".removesuffix(": "))
        raise _REJECTIONS[code](last_line(stderr))

    def log(self, files: Files) -> bytes:
        return written(files.out / "tout") or b""

    def next_input(self, files: Files, *, has_passes_left: bool) -> bytes | None:
        if not has_passes_left:
            return None
        log = self.log(files)
        (files.out / "tout").unlink(missing_ok=True)
        return log

    def warnings(self, path: Path, source: bytes) -> tuple[str, ...]:
        warning = (
            f"{path.name} writes to tout for a checker to judge, and no checker is run, so a wrong "
            "answer may pass. Run the whole package if you have it."
        )
        return (warning,) if re.search(rb"\btout\s*<<", source) else ()


def _unless_zero(opinion: Opinion, message: str) -> Opinion:
    if opinion.points == 0:
        raise WrongAnswer(message or "no points")
    return opinion


CONVENTION = Testlib()
