"""Derives a package's time limit from the jury's solutions, as its format prescribes."""

import math
from collections.abc import Callable
from pathlib import Path

from judge import cache, reads
from judge.engine.jury_solutions import JurySolution, glob_matches
from judge.engine.problem import Problem
from judge.engine.scheduler import judge_all, results_of
from judge.engine.submission import Submission
from judge.errors import ProblemError
from judge.keys import Stamp, files_under, key
from judge.languages.dependencies import configured_paths
from judge.languages.program import Source
from judge.languages.table import Languages
from judge.languages.toolchain import MissingTool, find_toolchain
from judge.process.pool import Pool
from judge.protocol.text import plural
from judge.protocol.verdict import Verdict
from judge.units import format_duration
from judge.workflows.options import RunOptions
from judge.workflows.prepare import prepare_source
from judge.workflows.recorded import Recorded

_FALLBACK = 10.0


def timed(
    problem: Problem,
    languages: Languages,
    options: RunOptions,
    notify: Callable[[str], None] | None = None,
    *,
    afresh: bool = False,
) -> Problem:
    """With its time limit settled. `notify` is told if that takes runs of the jury's solutions.

    Those are made once, unless `afresh`.
    """
    if problem.timing is None:
        return problem
    if time := options.time_limit:
        return problem._replace(limits=problem.limits._replace(time=time), timing=None)
    submissions, tools = [], []
    for solution in problem.jury(languages):
        try:
            if submission := _timed_run(problem, solution):
                tools.append(find_toolchain(submission.source.language).identity)
                submissions.append(submission)
        except MissingTool:
            continue
    programs = [each.source for each in submissions]
    programs += (each.source for each in problem.referee.programs)
    name = key("slowest", tools, programs, _stamps(problem.root))
    stored = None if afresh else cache.load("limits", cache.current_name(name))
    if stored is None and submissions:
        count = plural(len(submissions), "jury solution")
        if notify:
            notify(f"{problem.name} states no time limit; timing {count} to derive one")
        libraries = {path for each in programs for path in configured_paths(each.language.read)}
        found = reads.note(map(reads.tree, libraries))
        if (slowest := _slowest(submissions, found)) is not None:
            cache.keep("limits", name, found, stored := repr(slowest).encode())
    factor, step = problem.timing
    if stored is None:
        time = _FALLBACK
        cause = "no time limit is stated, and no accepted submission runs here"
        warning = f"{cause}; using {format_duration(time)}"
        problem = problem._replace(warnings=(*problem.warnings, warning))
    else:
        time = step * max(math.ceil(float(stored) * factor / step - 1e-9), 1)
    limits = problem.limits._replace(time=time)
    return problem._replace(limits=limits, timing=None)


def _timed_run(problem: Problem, solution: JurySolution) -> Submission | None:
    scopes = [demand.scope for demand in solution.demands if demand.times]
    tests = tuple(t for t in problem.tests if any(glob_matches(scope, t.name) for scope in scopes))
    if not tests or not isinstance(solution.source, Source):
        return None
    submission = prepare_source(problem, solution.source, solution.path, tests, RunOptions())
    tolerated = frozenset({Verdict.WA, Verdict.RTE} if solution.thorough else ())
    return submission._replace(explain=False, failures_to_locate=lambda run: 0, tolerated=tolerated)


def _slowest(submissions: list[Submission], found: reads.Reads) -> float | None:
    """Adds what the runs have read to `found`."""
    times = []
    with Pool() as pool:
        executor = Recorded(pool, lambda job, more: reads.merge(found, more))
        for run in results_of(judge_all(executor, submissions)):
            if run.verdict == Verdict.JE:
                detail = run.failure.evidence.traceback[-2000:] if run.failure else ""
                raise ProblemError(f"{run.message}\n{detail}".rstrip())
            # A run that was cut off says nothing about how long it needs.
            cut_off = (Verdict.TLE, Verdict.ILE)
            times += [test.cpu_ms / 1000 for test in run.tests if test.verdict not in cut_off]
    return max(times, default=None)


def _stamps(root: Path) -> list[Stamp]:
    # A user's own files often lie at the top, and must not make it start over.
    parts = [path for path in sorted(root.iterdir()) if path.is_dir() and path.name[0] != "."]
    settings = [root / "problem.yaml"]
    return [Stamp(file) for part in (*settings, *parts) for file in files_under(part)]
