"""The solution's side of a test that outside programs judge."""

import contextlib
import shutil
from pathlib import Path

from judge.engine import findings
from judge.engine.interactive import announce
from judge.engine.outside.conversation import Scribe
from judge.engine.outside.tools import rules_of
from judge.engine.outside.workroom import written
from judge.engine.trial import Trial
from judge.formats.outside.tree import Tree
from judge.formats.problem import OutsideRules, Test
from judge.languages.program import Program
from judge.process import scratch
from judge.process.connection import Ending, open_streams, run_to_end
from judge.process.peer import Peer
from judge.process.relay import Relay
from judge.process.spawn import Spec
from judge.protocol.rejections import Halted


def files_for(program: Program, test: Test) -> dict[str, Path]:
    """What a package puts in the solution's working folder."""
    copy = program.copy
    return {**(Tree(copy).files(copy) if copy else {}), **test.extras.files}


def lay_out(desk: Path, files: dict[str, Path], rules: OutsideRules, data: bytes) -> None:
    for name, path in files.items():
        (desk / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, desk / name)
    if rules.input_file:
        (desk / rules.input_file).write_bytes(data)


def furnished(trial: Trial, room: Path, data: bytes) -> Spec:
    """With a fresh working folder, if the package gives the solution any files."""
    rules, spec, desk = rules_of(trial.problem), trial.spec(), room / "desk"
    files = files_for(trial.program, trial.test)
    if not (files or rules.input_file or rules.output_file):
        return spec
    scratch.remove(str(desk))
    desk.mkdir()
    lay_out(desk, files, rules, data)
    allowed = spec.file_bytes + scratch.size_of(str(desk))
    return spec._replace(cwd=str(desk), writable=(str(desk),), file_bytes=allowed)


def run_batch(trial: Trial, room: Path, data: bytes) -> tuple[bytes, Ending]:
    """A solution of a problem with named files may use the standard streams too."""
    output, ending = run_to_end(furnished(trial, room, data), data, tty=trial.tty)
    if name := rules_of(trial.problem).output_file:
        output = written(room / "desk" / name) or output
    return output, ending


class ProcessPlayer(contextlib.ExitStack):
    """One process after another, each with the full limits."""

    def __init__(self, trial: Trial, room: Path) -> None:
        super().__init__()
        self.saw_end = False
        self.concluded = False  # the interactor had accepted this pass
        self.jammed = False
        self.endings: list[Ending] = []
        self._trial, self._room = trial, room
        self._peer: Peer | None = None

    def talk(self, interactor: Peer, scribe: Scribe) -> None:
        trial = self._trial
        self.saw_end = self.concluded = False
        # Its start-up comes first, so that it is neither charged to the solution nor overtaken.
        opening = interactor.listen(0.02, most=1)
        on_stderr = (lambda data: announce("stderr", 0, data)) if trial.verbose else None
        spec = furnished(trial, self._room, b"")
        self._peer = solution = self.enter_context(Peer(spec, open_streams(trial.tty), on_stderr))
        if opening:
            scribe.said(opening)
            solution.send(opening)
        relay = Relay(solution, interactor, scribe.heard, scribe.said)
        relay.run()
        self.saw_end, self.jammed = relay.end_delivered, relay.jammed
        if not interactor.is_over:
            raise Halted

    def leave(self, *, again: bool) -> None:
        self.concluded = True
        self.end(at_once=False)
        trial = self._trial
        if any(findings.gather(self.endings[-1], trial.spec(), trial.limits, None)):
            raise Halted

    def end(self, *, at_once: bool) -> None:
        if self._peer is not None:
            self.endings.append(self._peer.stop() if at_once else self._peer.finish())
            self._peer = None
            self.close()
