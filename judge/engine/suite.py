"""The state of one submission: which job comes next, and which results count.

Results are released in test order, so the outcome is the same for any number of workers.
"""

from collections.abc import Iterator
from dataclasses import replace

from judge.engine import scoring
from judge.engine.results import RunResult, TestResult
from judge.engine.submission import Submission
from judge.engine.trial import NEAR_MISS, Trial
from judge.languages.program import CompileFailure, Program
from judge.protocol.text import printable
from judge.protocol.verdict import Verdict

BUILD = -1  # in place of a test's index
_MOST_ATTEMPTS = 3


class Suite:
    def __init__(self, submission: Submission) -> None:
        self.submission = submission
        self.built: Program | CompileFailure | None = None
        self.started: set[int] = set()
        self._problem = submission.problem._replace(tests=())  # lighter to send with each job
        self._results: dict[int, TestResult] = {}
        self._failures: set[int] = set()
        self._released: list[TestResult] = []
        self._cursor = 0

    @property
    def is_finished(self) -> bool:
        if self.built is None:
            return False
        return isinstance(self.built, CompileFailure) or self._cursor == len(self.submission.tests)

    def next_job(self) -> int | None:
        if not isinstance(self.built, Program):
            return None if BUILD in self.started else BUILD
        waiting = range(self._cursor, len(self.submission.tests))
        return next(
            (i for i in waiting if i not in self.started and not self.is_ruled_out(i)), None
        )

    def job_to_run_alone(self) -> int | None:
        result = self._results.get(self._cursor)
        return self._cursor if result and self._deserves_a_retry(result) else None

    def trial(self, index: int) -> Trial:
        submission = self.submission
        assert isinstance(self.built, Program)
        return Trial(
            self._problem,
            submission.tests[index],
            self.built,
            submission.limits,
            tty=submission.tty,
            verbose=submission.verbose,
            explain=submission.explain,
            keep_transcript=submission.keep_transcript and index == len(submission.tests) - 1,
        )

    def take(self, index: int, result: TestResult) -> None:
        if earlier := self._results.get(index):
            slower = result.verdict == Verdict.TLE and result.cpu_ms > earlier.cpu_ms
            result = replace(earlier if slower else result, attempts=earlier.attempts + 1)
        self._results[index] = result
        if result.verdict != Verdict.AC and not self._deserves_a_retry(result):
            self._failures.add(index)

    def release(self) -> Iterator[TestResult]:
        """The results that have become final."""
        while self._cursor < len(self.submission.tests):
            if not self.is_ruled_out(self._cursor):
                result = self._results.get(self._cursor)
                if result is None or self._deserves_a_retry(result):
                    return
                self._released.append(result)
                yield result
            self._cursor += 1

    def is_ruled_out(self, index: int) -> bool:
        submission, tests = self.submission, self.submission.tests
        return not submission.keep_going and any(
            failed < index and scoring.rules_out(submission.problem, tests[failed], tests[index])
            for failed in self._failures
        )

    def result(self) -> RunResult:
        submission = self.submission
        score, most, groups = scoring.score(submission.problem, submission.tests, self._released)
        run = RunResult(
            problem=submission.problem.name,
            solution=submission.name,
            language=submission.source.language.id,
            verdict=Verdict.AC,
            score=score,
            max_score=most,
            groups=groups,
            tests=tuple(self._released),
        )
        if isinstance(self.built, CompileFailure):
            from judge.engine.hints.crashes import refusal_hints

            output = printable(self.built.output, multiline=True)
            hints = tuple(refusal_hints(submission.source, output))
            run = replace(run, verdict=Verdict.CE, reason="compile-error", compiler_output=output)
            return replace(run, message=self.built.message, hints=hints)
        if (test := run.failure) is None:
            return run
        return replace(
            run, verdict=test.verdict, reason=test.reason, message=test.message, hints=test.hints
        )

    def _deserves_a_retry(self, result: TestResult) -> bool:
        near = result.cpu_ms < round(self.submission.limits.time * NEAR_MISS * 1000)
        return result.verdict == Verdict.TLE and near and result.attempts < _MOST_ATTEMPTS
