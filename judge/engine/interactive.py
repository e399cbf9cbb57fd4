"""Connects a Python interactor to a solution's process."""

import contextlib
from collections.abc import Callable
from typing import IO

from judge.engine import findings
from judge.engine.faults import Fault, guarded
from judge.engine.trial import Outcome, Trial
from judge.formats.authored import load_interactor
from judge.formats.problem import InteractorRules
from judge.process import pool
from judge.process.connection import Connection, Ending, open_streams
from judge.protocol.commands import commands_of
from judge.protocol.recording import Recording
from judge.protocol.rejections import EarlyExit, Halted, WrongAnswer
from judge.protocol.session import Session


class Passes(contextlib.ExitStack):
    """The channel to a solution: one process after another, each with the full limits."""

    exchange: Callable[[bytes | bytearray], bytes]

    def __init__(self, trial: Trial) -> None:
        super().__init__()
        self._trial = trial
        self._earlier: list[Ending] = []
        self._start()

    def close_input(self) -> None:
        self.connection.close_input()

    def restart(self) -> None:
        trial, ending = self._trial, self.connection.finish()
        if any(findings.gather(ending, trial.spec(), trial.limits, None)):
            raise Halted
        self._earlier.append(ending)
        self.close()
        self._start()

    def summed_up(self, last: Ending) -> Ending:
        return summed_up([*self._earlier, last])

    def _start(self) -> None:
        trial = self._trial
        on_stderr = (lambda data: announce("stderr", 0, data)) if trial.verbose else None
        connection = Connection(trial.spec(), open_streams(trial.tty), on_stderr)
        self.connection = self.enter_context(connection)
        self.exchange = connection.exchange  # bound directly, to save a call on every query


def summed_up(endings: list[Ending]) -> Ending:
    """The last pass's ending, with the time and memory of the costliest one."""
    usages = [ending.usage for ending in endings]
    usage = usages[-1]._replace(
        cpu=max(each.cpu for each in usages),
        wall=sum(each.wall for each in usages),
        memory_kib=max(each.memory_kib for each in usages),
    )
    return endings[-1]._replace(usage=usage)


def announce(speaker: str, number: int, text: bytes) -> None:
    pool.note((speaker, number, text[:4096]))


def spill_file() -> IO[bytes]:
    import tempfile

    return tempfile.TemporaryFile()


def play(trial: Trial, rules: InteractorRules, test: bytes) -> Outcome:
    with guarded("interactor", trial.problem, trial.test):
        interactor = load_interactor(rules.path)
    recording = Recording(spill_file)
    score, rejection, fault = 0.0, None, None
    with Passes(trial) as passes:
        with guarded("interactor", trial.problem, trial.test):
            listener = announce if trial.verbose else None
            session = Session(interactor, test, passes, recording, listener)
        dialogue = session.dialogue

        def progress() -> tuple[int, int]:
            return dialogue._line_number, passes.connection.waits

        try:
            with guarded("interactor", trial.problem, trial.test, progress):
                score = session.run()
        except WrongAnswer as error:
            rejection = error
        except Fault as error:
            fault = error
        except Halted:
            pass
        unsent = dialogue.take_outbox()
        settled = fault is not None or (rejection is not None and not rejection.cut_short)
        connection = passes.connection
        ending = passes.summed_up(connection.stop() if settled else connection.finish(unsent))
    facts = findings.gather(ending, trial.spec(), trial.limits, rejection)
    queries, limit = session.budget.tightest()
    at_fault = rejection is not None and not isinstance(rejection, EarlyExit)
    return Outcome(
        facts._replace(fault=fault.finding) if fault else facts,
        ending,
        recording,
        score=score,
        queries=queries,
        query_limit=limit,
        rejection=rejection,
        marked_query=dialogue.query_number if at_fault else None,
        concluded=dialogue.concluded,
        session=session,
        commands=commands_of(interactor),
        traceback=fault.traceback if fault else "",
    )
