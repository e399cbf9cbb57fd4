"""A test's input and answer: read or made, validated, and cached when they are costly."""

from judge import cache
from judge.engine.faults import Fault
from judge.engine.jury_programs import JuryProgram
from judge.engine.problem import Problem
from judge.engine.processes import Processes
from judge.engine.referees.base import Match, Referee
from judge.engine.referees.unanswered import Unanswered
from judge.engine.run import run_test
from judge.engine.sources import Test
from judge.engine.trial import Trial
from judge.files import tidy
from judge.keys import Content, key
from judge.protocol.text import printable
from judge.protocol.verdict import decide
from judge.units import GIB


def input_of(problem: Problem, test: Test) -> bytes:
    """Raises Fault, or UsageError for an invalid input of the user's own."""
    data = test.input.read()
    if problem.validator:
        problem.validator.validate(test, data)
    is_written_by_hand = test.input.seed is None
    return tidy(data) if problem.tidy_input and is_written_by_hand else data


def referee_for(problem: Problem, test: Test) -> Referee:
    referee = problem.referee
    if test.answer or problem.reference or referee.interactive or referee.passes > 1:
        return referee
    return Unanswered(referee)


def answer_of(problem: Problem, test: Test, data: bytes) -> bytes:
    """The test's own, or else what the reference makes of the input."""
    referee = problem.referee
    if not referee.reads_answer:
        return b""
    if test.answer:
        return test.answer.read()
    if problem.reference is None:
        return b""
    reference = JuryProgram(problem.reference, "reference")
    program = reference.build()
    limits = problem.limits._replace(
        time=problem.judge_time, memory=max(2 * GIB, problem.limits.memory)
    )
    judges = [(each.build().fingerprint, each.arguments) for each in referee.answering().programs]
    files = {name: Content(path) for name, path in test.files.items()}
    settings = referee.passes, test.arguments, test.judge_arguments, limits, problem.files
    trial = Trial(problem._replace(solution_files=None), test, program, limits)
    name = key(program.fingerprint, judges, settings, files, data)
    return cache.recall(name, lambda: _solve(reference, trial, data))


def _solve(reference: JuryProgram, trial: Trial, data: bytes) -> bytes:
    path = trial.program.source.path
    processes = Processes(trial, who=str(path))
    with reference.observed(processes.spec) as processes.spec, processes:
        match = Match(trial.test, data, b"", processes)
        outcome = run_test(trial.problem.referee.answering(), match)
    match.recording.close()
    if any(outcome.facts):
        message = decide(outcome.facts).message
        if outcome.rejection or outcome.fault:
            message = f"{path} cannot make the answer: {message}"
        raise Fault("reference", message, printable(processes.ending.stderr, multiline=True))
    return match.output
