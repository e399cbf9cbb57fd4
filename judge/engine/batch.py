"""Feeds a batch test to a solution, and checks its output."""

from pathlib import Path

from judge.engine import findings
from judge.engine.faults import Fault, guarded
from judge.engine.interactive import announce
from judge.engine.materials import answer_of
from judge.engine.trial import Outcome, Trial
from judge.formats.authored import load_function
from judge.formats.problem import BatchRules, Problem, Test
from judge.process.connection import Ending, run_to_end
from judge.protocol.reader import AnswerReader, OutputReader, Reader
from judge.protocol.recording import Recording
from judge.protocol.rejections import WrongAnswer
from judge.protocol.session import checked_score

_LINES_ANNOUNCED = 1000


def play(trial: Trial, rules: BatchRules, test: bytes) -> Outcome:
    answer = answer_of(trial.problem, rules, trial.test, test)
    spec = trial.spec()
    output, ending = run_to_end(spec, test, tty=trial.tty)
    recording = Recording()
    recording.solution.recent += output
    if trial.verbose:
        announce_output(output, ending)
    outcome = Outcome(
        findings.gather(ending, spec, trial.limits, None), ending, recording, answer=answer
    )
    if any(outcome.facts):
        return outcome  # output that was cut off says nothing about the answer
    try:
        return outcome._replace(score=check(trial.problem, rules, trial.test, test, output, answer))
    except WrongAnswer as error:
        facts = findings.gather(ending, spec, trial.limits, error)
        return outcome._replace(facts=facts, rejection=error)
    except Fault as fault:
        facts = outcome.facts._replace(fault=fault.finding)
        return outcome._replace(facts=facts, traceback=fault.traceback)


def announce_output(output: bytes, ending: Ending) -> None:
    announce("stderr", 0, ending.stderr)
    for number, line in enumerate(output.split(b"\n", _LINES_ANNOUNCED)[:-1], 1):
        announce("solution", number, line)


def check(
    problem: Problem, rules: BatchRules, test: Test, data: bytes, output: bytes, answer: bytes
) -> float:
    """The score from 0 to 1. Raises WrongAnswer or Fault."""
    if not isinstance(rules.checker, Path):
        rules.checker.check(output, answer)
        return 1.0
    reader = OutputReader(output)
    with guarded("checker", problem, test, lambda: reader._line_number):
        checker = load_function(rules.checker, "check", "test", "output", "answer")
        score = checked_score(checker(Reader(data), reader, AnswerReader(answer)), checker)
        reader.end()
    return score
