"""One test's files, and the interactor and the checkers that judge with them."""

import math
from pathlib import Path

from judge.engine.faults import Fault
from judge.engine.outside import conventions, tools
from judge.engine.outside.conventions import Opinion
from judge.engine.outside.workroom import written
from judge.errors import UsageError
from judge.formats.kattis.comparison import default_validator
from judge.formats.problem import Problem, Test
from judge.languages.program import Source
from judge.process.connection import Ending, run_to_end
from judge.process.spawn import Spec
from judge.protocol.text import printable, quote
from judge.units import KIB, MIB

_SCORE_FILES = ("score.txt", "score_multiplier.txt")
_MESSAGE_FILES = ("judgemessage.txt", "teammessage.txt")


class Bench:
    """Its methods raise WrongAnswer for the solution's fault, and Fault for the problem's."""

    def __init__(self, problem: Problem, test: Test, data: bytes, answer: bytes, room: Path):
        self.rules = tools.rules_of(problem)
        self.input = data  # of this pass
        self.pass_number = 1
        self.points: float | None = None
        self.score = 1.0
        self.feedback = ""  # judgemessage.txt
        self.remarks = ""  # that, or else the stderr of the program that spoke last
        self._problem, self._test, self._answer, self._room = problem, test, answer, room
        self._arguments = test.extras.judge_arguments
        if test.supplied_as:
            self._arguments = self.rules.own_arguments
        stem = test.name.rpartition("/")[2][:100]
        self._input_file, self._answer_file = room / f"{stem}.in", room / f"{stem}.ans"
        self._out = room / "out"
        self._out.mkdir()
        self._first_input = data
        if self.rules.interactor or self.rules.checkers:
            self._input_file.write_bytes(data)
            self._answer_file.write_bytes(answer)

    @property
    def log(self) -> bytes:
        """What a testlib interactor wrote for the checker."""
        return written(self._out / "tout") or b""

    def interactor_spec(self) -> Spec:
        assert self.rules.interactor is not None
        return self._spec(self.rules.interactor, "interactor", self._out / "tout")

    def hear(self, ending: Ending, spec: Spec, *, saw_end: bool, mute: bool) -> None:
        """Takes the interactor's ending. `saw_end`: it had met the end of the solution's output."""
        assert self.rules.interactor is not None
        opinion = self._opinion(self.rules.interactor, "interactor", ending, spec)
        if opinion.kind != "accepts":
            raise conventions.rejection(opinion, interactive=True, saw_end=saw_end, mute=mute)

    def check(self, output: bytes) -> None:
        """Of a batch solution's output, or of the log."""
        if not self.rules.checkers and not self.rules.interactor:
            default_validator(self._arguments).check(output, self._answer)
        file = self._room / "output"
        if by_file := self.rules.convention == "testlib":
            file.write_bytes(output)
            self._input_file.write_bytes(self._first_input)
        for source in self.rules.checkers:
            spec = self._spec(source, "checker", file)
            said, ending = run_to_end(spec, b"" if by_file else output)
            ending = ending._replace(stderr=ending.stderr or said[-8 * KIB :])
            opinion = self._opinion(source, "checker", ending, spec)
            if opinion.kind != "accepts":
                mute = not output.strip() and not self.rules.interactor
                raise conventions.rejection(opinion, interactive=False, saw_end=False, mute=mute)

    def advance(self) -> bool:
        """Sets up the next pass, if there is to be one."""
        source = self.rules.interactor or next(iter(self.rules.checkers), None)
        if self.rules.convention == "testlib":
            following = self.log if self.pass_number < self.rules.passes else None
        else:
            following = written(self._out / "nextpass.in")
        if following is None or source is None:
            return False
        if self.pass_number == self.rules.passes:
            role = "interactor" if self.rules.interactor else "checker"
            most = self.rules.passes
            cause = f"over {most} passes" if most > 1 else "a second pass, but it is not multi-pass"
            raise Fault(role, f"{source.path} asked for {cause}")
        for name in ("nextpass.in", "tout"):
            (self._out / name).unlink(missing_ok=True)
        self._input_file.write_bytes(following)
        self.input = following
        self.pass_number += 1
        return True

    def _spec(self, source: Source, role: str, output: Path) -> Spec:
        files = {
            "kattis": (self._input_file, self._answer_file, f"{self._out}/"),
            "testlib": (self._input_file, output, self._answer_file),
            "codejam": (),
        }[self.rules.convention]
        program = tools.tool(source, role)
        arguments = (*map(str, files), *self._arguments)
        return tools.spec_of(self._problem, program, *arguments, room=self._room)

    def _opinion(self, source: Source, role: str, ending: Ending, spec: Spec) -> Opinion:
        code = tools.require_exit(ending, spec, source, role)
        stderr = ending.stderr.decode(errors="replace").replace(f"{self._room}/", "")
        if self.rules.convention == "kattis":
            messages = (written(self._out / name, 8 * MIB) for name in _MESSAGE_FILES)
            self.feedback = next(filter(None, messages), b"").decode(errors="replace")
            opinion = conventions.of_kattis(code, stderr, self.feedback)
        elif self.rules.convention == "testlib":
            opinion = conventions.of_testlib(code, stderr)
        else:
            opinion = conventions.of_codejam(code, stderr)
        self.remarks = self.feedback or stderr
        try:
            if opinion.kind == "fails":
                raise ValueError(printable(opinion.message))
            return self._priced(opinion)
        except ValueError as error:
            if self._test.supplied_as and role == "interactor" and stderr.startswith("FAIL"):
                raise UsageError(f"{self._test.supplied_as}: {source.path.name} {error}") from None
            raise tools.failure(source, role, str(error), ending) from None

    def _priced(self, opinion: Opinion) -> Opinion:
        """Notes the test's points. Raises ValueError if they make no sense."""
        asks_for_more = written(self._out / "nextpass.in", 0) is not None
        if opinion.kind != "accepts":
            if asks_for_more:
                raise ValueError("rejected the solution, but asked for another pass")
            return opinion
        extras, points, share = self._test.extras, opinion.points, opinion.share
        if self.rules.convention == "kattis":
            if asks_for_more or not self._problem.grading or self._test.supplied_as:
                return opinion
            points, share = self._kattis_score()
        elif points == 0 or share == 0:
            return Opinion("rejects", opinion.message or "no points")
        elif points is not None and (self.rules.percent_scores or not self._problem.grading):
            percent = self.rules.percent_scores or points > 1  # testlib gives points no scale
            percent = self.rules.percent_scores or points > 1  # testlib gives points no scale
            share = min(points / 100 if percent else points, 1)
            points = None
        if points is not None:
            self.points, self.score = points, extras.share_of(points)
        elif share is not None:
            self.score = share
        return opinion

    def _kattis_score(self) -> tuple[float | None, float | None]:
        points, share = (_number_in(self._out / name) for name in _SCORE_FILES)
        extras, package = self._test.extras, self._problem.package
        if points is not None and share is not None:
            raise ValueError(f"wrote both {' and '.join(_SCORE_FILES)}")
        if share is not None and not 0 <= share <= 1:
            raise ValueError(f"wrote the multiplier {share:g}, which is not from 0 to 1")
        if points is None and math.isinf(extras.worth):
            raise ValueError("wrote no score.txt, which a group with no max_score needs")
        bounded = package is not None and "2025" in package.format
        if bounded and points is not None and not 0 <= points <= extras.most * (1 + 1e-6):
            raise ValueError(f"wrote the score {points:g}, which is not from 0 to {extras.most:g}")
        return points, share


def _number_in(path: Path) -> float | None:
    text = written(path, KIB)
    if text is None:
        return None
    try:
        if math.isfinite(float(text)):
            return float(text)
    except ValueError:
        pass
    raise ValueError(f"wrote {quote(text.strip())} to {path.name}, which is not a number")
