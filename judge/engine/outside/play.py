"""Judges one test with an outside interactor or checker."""

import re
from pathlib import Path

from judge import cache
from judge.engine import findings
from judge.engine.batch import announce_output
from judge.engine.faults import Fault
from judge.engine.interactive import announce, spill_file, summed_up
from judge.engine.materials import answer_of, cached
from judge.engine.outside import tools
from judge.engine.outside.bench import Bench
from judge.engine.outside.conversation import Scribe, converse
from judge.engine.outside.solution import ProcessPlayer, run_batch
from judge.engine.outside.workroom import workroom
from judge.engine.trial import Outcome, Trial
from judge.errors import UsageError
from judge.formats.outside.programs import with_includes
from judge.formats.problem import BatchRules, Problem, Test
from judge.process.connection import Ending
from judge.protocol.exchanges import Exchanges
from judge.protocol.recording import Recording
from judge.protocol.rejections import Halted, WrongAnswer
from judge.protocol.text import printable
from judge.protocol.verdict import Facts, Finding

_FEEDBACK_KEPT = 1 << 16
_MISUSE = re.compile(r"AssertionError|IndexError|(?i:usage)|argv")


def play(trial: Trial, data: bytes) -> Outcome:
    answer = answer_for(trial.problem, trial.test, data)
    with workroom() as room:
        bench = Bench(trial.problem, trial.test, data, answer, room)
        outcome = (_interactive if bench.rules.interactor else _batch)(trial, bench, room)
    if bench.rules.passes > 1:
        prefix = f"pass {bench.pass_number}: "
        named = (each and Finding(each.reason, prefix + each.message) for each in outcome.facts)
        outcome = outcome._replace(facts=Facts(*named))
    if outcome.rejection and "\n" in bench.remarks.strip():
        outcome = outcome._replace(traceback=printable(bench.remarks[-2000:], multiline=True))
    half = _FEEDBACK_KEPT // 2
    feedback = bench.feedback[:half] + bench.feedback[half:][-half:]
    return outcome._replace(
        score=bench.score, points=bench.points, answer=answer, feedback=feedback
    )


def answer_for(problem: Problem, test: Test, data: bytes) -> bytes:
    """The package's, or else what its main solution makes of the input."""
    rules = tools.rules_of(problem)
    if test.answer is not None:
        return answer_of(problem, BatchRules(), test, data)
    if rules.reference is None or problem.package is None:
        if rules.interactor or rules.checkers:
            return b""
        raise Fault(
            "reference", f'{problem.path}: no answer to "{test.name}", and no solution to make one'
        )
    source = with_includes(rules.reference, problem.package, whole_folder=True)
    limits = problem.limits._replace(time=max(4 * problem.limits.time, rules.limits.time))
    trial = Trial(problem, test, tools.tool(source, "reference"), limits)
    judge = rules.interactor and tools.tool(rules.interactor, "interactor").fingerprint
    name = cache.key(trial.program.fingerprint, judge, rules.passes, test.extras.arguments, data)
    return cached(name, lambda: _solve(trial, data))


def _solve(trial: Trial, data: bytes) -> bytes:
    with workroom() as room:
        bench = Bench(trial.problem, trial.test, data, b"", room)
        if bench.rules.interactor:
            outcome = _interactive(trial, bench, room, checked=False)
            outcome.recording.close()
            answer, ending, facts = bench.log, outcome.ending, outcome.facts
        else:
            answer, ending = run_batch(trial, room, data)
            facts = findings.gather(ending, trial.spec(), trial.limits, None)
    if finding := next(filter(None, facts), None):
        message = f"{trial.program.source.path} cannot make the answer: {finding.message}"
        raise Fault("reference", message, printable(ending.stderr, multiline=True))
    return answer


def _interactive(trial: Trial, bench: Bench, room: Path, *, checked: bool = True) -> Outcome:
    scribe = Scribe(Recording(spill_file), announce if trial.verbose else None)
    rejection, fault = None, None
    with ProcessPlayer(trial, room) as player:
        try:
            converse(bench, player, scribe)
            player.saw_end = False  # from here on, a fault is not the interactor's
            if checked:
                bench.check(bench.log)
        except WrongAnswer as error:
            rejection = error
        except Fault as error:
            fault = error
        except Halted:
            pass
        player.end(at_once=bool(rejection or fault) and not player.saw_end)
    if (fault or rejection) and not len(scribe.recording.judge):
        _reject_arguments(trial, bench)
    if fault and not player.endings:
        raise fault
    outcome = _outcome(trial, player.endings, scribe.recording, rejection)
    # An interactor that chokes on the end of the output is not why a failed solution ended it.
    if fault and not (player.saw_end and any(outcome.facts)):
        outcome = _faulted(outcome, fault)
    if rejection and not rejection.cut_short and not player.concluded and scribe.awaits_one_reply:
        outcome = outcome._replace(marked_query=Exchanges.of(scribe.recording).count)
    concluded = player.concluded and not rejection
    return outcome._replace(queries=scribe.lines, concluded=concluded, jammed=player.jammed)


def _reject_arguments(trial: Trial, bench: Bench) -> None:
    """A Code Jam tool that gives up before its first word lacks the test set that was named."""
    if bench.rules.convention != "codejam" or not _MISUSE.search(bench.remarks):
        return
    name, words = trial.problem.path.name, " ".join(bench.rules.own_arguments)
    cause = f'refuses "{words}"' if words else "needs arguments"
    said = bench.remarks.strip().rpartition("\n")[2]
    raise UsageError(
        f"{name} {cause} ({said}). Name a test set, counted from 0: judge run {name} SOLUTION -- 0"
    )


def _batch(trial: Trial, bench: Bench, room: Path) -> Outcome:
    endings: list[Ending] = []
    while True:
        output, ending = run_batch(trial, room, bench.input)
        endings.append(ending)
        recording = Recording()
        recording.solution.recent += output
        if trial.verbose:
            announce_output(output, ending)
        outcome = _outcome(trial, endings, recording, None)._replace(last_input=bench.input)
        if any(outcome.facts):
            return outcome  # output that was cut off says nothing about the answer
        try:
            bench.check(output)
            if not bench.advance():
                return outcome
        except WrongAnswer as error:
            return _outcome(trial, endings, recording, error)._replace(last_input=bench.input)
        except Fault as fault:
            return _faulted(outcome, fault)


def _outcome(
    trial: Trial, endings: list[Ending], recording: Recording, rejection: WrongAnswer | None
) -> Outcome:
    ending = summed_up(endings)
    facts = findings.gather(ending, trial.spec(), trial.limits, rejection)
    return Outcome(facts, ending, recording, rejection=rejection)


def _faulted(outcome: Outcome, fault: Fault) -> Outcome:
    facts = outcome.facts._replace(fault=fault.finding)
    return outcome._replace(facts=facts, traceback=fault.traceback)
