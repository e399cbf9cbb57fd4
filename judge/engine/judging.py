"""Judges one test, from its input to its result. This is the job that a worker runs."""

import contextlib
from dataclasses import replace

from judge.engine import batch, history, interactive
from judge.engine.faults import Fault
from judge.engine.materials import input_of
from judge.engine.results import Evidence, TestResult
from judge.engine.trial import Outcome, Trial
from judge.formats.problem import InteractorRules, OutsideRules
from judge.process import cores
from judge.protocol.verdict import Facts, Verdict, decide


def judge_test(trial: Trial) -> TestResult:
    try:
        test = input_of(trial.problem, trial.test)
        with cores.claim():
            outcome = _play(trial, test)
    except Fault as fault:
        return fault_result(trial.test.name, fault)
    with contextlib.closing(outcome.recording):
        result = _result(trial, outcome)
        explained = trial.explain and result.verdict != Verdict.AC
        if explained:
            from judge.engine.diagnosis import diagnose

            result = diagnose(trial, outcome.last_input or test, outcome, result)
        if explained or trial.keep_transcript:
            path = history.save_transcript(trial, test, outcome, result)
            result = replace(result, transcript=path)
    return result


def fault_result(name: str, fault: Fault) -> TestResult:
    verdict, reason, message = decide(Facts(fault=fault.finding))
    evidence = Evidence(traceback=fault.traceback)
    return TestResult(name=name, verdict=verdict, reason=reason, message=message, evidence=evidence)


def _play(trial: Trial, test: bytes) -> Outcome:
    rules = trial.problem.rules
    if isinstance(rules, InteractorRules):
        return interactive.play(trial, rules, test)
    if isinstance(rules, OutsideRules):
        from judge.engine.outside.play import play

        return play(trial, test)
    return batch.play(trial, rules, test)


def _result(trial: Trial, outcome: Outcome) -> TestResult:
    verdict, reason, message = decide(outcome.facts)
    usage = outcome.ending.usage
    return TestResult(
        name=trial.test.name,
        verdict=verdict,
        reason=reason,
        message=message,
        score=outcome.score if verdict == Verdict.AC else 0.0,
        points=outcome.points,
        feedback=outcome.feedback,
        queries=outcome.queries,
        query_limit=outcome.query_limit,
        cpu_ms=round(usage.cpu * 1000),
        wall_ms=round(usage.wall * 1000),
        memory_kib=usage.memory_kib,
    )
