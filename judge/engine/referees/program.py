"""The referee of programs that follow a convention: an interactor, checkers, or both in turn."""

from dataclasses import dataclass, replace
from pathlib import Path

from judge.engine.faults import Fault
from judge.engine.jury_programs import JuryProgram
from judge.engine.referees.base import Match, Opinion, Referee, Unchecked
from judge.engine.referees.conventions.base import Convention, Files, Malfunction
from judge.engine.referees.reasons import with_reason
from judge.engine.workroom import workroom
from judge.errors import UsageError
from judge.process.connection import Ending, run_to_end
from judge.process.spawn import Spec
from judge.protocol.interactor import MOST_POINTS
from judge.protocol.recording import Recorder
from judge.protocol.rejections import WrongAnswer
from judge.protocol.text import printable
from judge.units import KIB


@dataclass
class ProgramReferee(Referee):
    convention: Convention
    interactor: JuryProgram | None = None
    checkers: tuple[JuryProgram, ...] = ()
    passes: int = 1
    arguments: tuple[str, ...] = ()  # for a test that has none of its own
    raw_points: bool = False

    def __post_init__(self) -> None:
        self.interactive = self.interactor is not None
        self.has_named_pipes = self.interactive and self.convention.has_named_pipes
        self.convention_name, self.lacks_points = self.convention.name, self.convention.lacks_points
        if tool := self.convention.own_tests:
            self.refuses_inputs = f"a {tool} makes its own tests"

    @property
    def programs(self) -> tuple[JuryProgram, ...]:
        return tuple(filter(None, (self.interactor, *self.checkers)))

    def answering(self) -> Referee:
        return replace(self, checkers=(), raw_points=False) if self.interactor else Unchecked()

    def judge(self, match: Match) -> Opinion:
        if match.test.supplied_as and self.refuses_inputs:
            raise UsageError(f"{self.refuses_inputs}, so it takes no --input")
        with workroom() as room:
            return _Passes(self, match, room).run()


class _Passes:
    """One test, pass by pass."""

    def __init__(self, referee: ProgramReferee, match: Match, room: Path) -> None:
        self._referee, self._convention = referee, referee.convention
        self._match, self._room = match, room
        stem = match.test.name.rpartition("/")[2][:100]
        self._files = Files(room / f"{stem}.in", room / f"{stem}.ans", room / "out")
        own = match.test.judge_arguments
        self._arguments = referee.arguments if own is None else own
        self._recorder = Recorder(match.recording, match.listener)
        self._opinion = Opinion()
        self._stderr = ""  # of the program that spoke last

    def run(self) -> Opinion:
        referee, match = self._referee, self._match
        self._files.answer.write_bytes(match.answer)
        data: bytes | None = match.input
        number = 0
        while data is not None:
            number += 1
            match.pass_number = number if referee.passes > 1 else 0
            self._files.input.write_bytes(data)
            if referee.interactor:
                self._talk(referee.interactor, again=number > 1)
            else:
                match.feed(data)
                self._check()
            data = self._next_input(number)
            for copy in match.solutions.copies:
                copy.finish()
        if referee.interactor:
            match.output = self._convention.log(self._files)
            self._check()
        if referee.raw_points and not self._opinion.doubt:
            points = self._opinion.points
            if points is None or self._opinion.out_of or not 0 <= points <= MOST_POINTS:
                cause = f"must accept with points from 0 to {MOST_POINTS:g}"
                raise referee.programs[-1].fault(f"{cause}, for [score] or --goal")
        return self._opinion

    def _next_input(self, number: int) -> bytes | None:
        most = self._referee.passes
        data = self._convention.next_input(self._files, has_passes_left=number < most)
        if data is not None and number == most:
            cause = f"over {most} passes" if most > 1 else "a second pass, but it is not multi-pass"
            raise self._referee.programs[0].fault(f"asked for {cause}")
        return data

    def _talk(self, interactor: JuryProgram, *, again: bool) -> None:
        match, recorder = self._match, self._recorder
        if again:
            recorder.restart()
        spec = self._spec(interactor, self._convention.interactor_arguments(self._files))
        before = len(match.recording.solution)
        match.concluded, match.input_ended = False, True  # by exiting, whatever it has decided
        try:
            ending = self._convention.converse(spec, self._files, match, recorder)
        finally:
            match.queries = recorder.lines
        saw_end = any(copy.saw_end for copy in match.solutions.copies[-1:])
        try:
            self._hear(interactor, ending, spec)
        except WrongAnswer as said:
            self._explain_misuse(interactor)
            match.rejected_a_line = not saw_end
            mute = len(match.recording.solution) == before
            raise with_reason(said, interactive=True, saw_end=saw_end, mute=mute) from None
        except Fault as fault:
            self._explain_misuse(interactor)
            fault.cut_short = saw_end
            raise
        match.concluded = True

    def _explain_misuse(self, interactor: JuryProgram) -> None:
        if not len(self._match.recording.judge) and (
            cause := self._convention.misuse(interactor.source.path, self._arguments, self._stderr)
        ):
            raise UsageError(cause)

    def _check(self) -> None:
        match = self._match
        for checker in self._referee.checkers:
            arguments, stdin = self._convention.checker_call(self._files, match)
            spec = self._spec(checker, arguments)
            stdout, ending = run_to_end(spec, stdin)
            self._files.stdout.write_bytes(stdout)
            if self._convention.speaks_on_stdout:
                ending = ending._replace(stderr=ending.stderr or stdout[-8 * KIB :])
            try:
                self._hear(checker, ending, spec)
            except WrongAnswer as said:
                match.concluded = False
                mute = not match.output.strip() and not self._referee.interactor
                raise with_reason(said, interactive=False, saw_end=False, mute=mute) from None

    def _spec(self, program: JuryProgram, arguments: tuple[Path | str, ...]) -> Spec:
        spec = program.spec(*map(str, arguments), *self._arguments, room=self._room)
        return self._convention.staged(spec, self._files, self._match)

    def _hear(self, program: JuryProgram, ending: Ending, spec: Spec) -> None:
        match, code = self._match, program.exit_code(ending, spec)
        self._stderr = ending.stderr.decode(errors="replace").replace(f"{self._room}/", "")
        convention, match.words = self._convention, self._stderr
        is_interactor = program is self._referee.interactor
        opinion_of = convention.interactor_opinion if is_interactor else convention.opinion
        try:
            opinion = opinion_of(code, self._stderr, self._files, match)
        except WrongAnswer:
            if self._referee.raw_points and match.points == 0:
                self._opinion, match.points = Opinion(0), None  # no failure, and perhaps the best
                return
            if "\n" in (remarks := match.feedback or self._stderr).strip():
                match.remarks = match.remarks or printable(remarks[-2000:], multiline=True)
            raise
        except Malfunction as error:
            cause, supplied = printable(str(error)), match.test.supplied_as
            if supplied and error.refuses_test and is_interactor:
                raise UsageError(f"{supplied}: {program.source.path.name} {cause}") from None
            raise program.fault(cause, ending.stderr) from None
        if opinion.doubt:
            match.remarks = printable(self._stderr[-2000:], multiline=True)
        if opinion.points is not None or opinion.doubt:
            self._opinion = opinion
