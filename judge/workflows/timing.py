"""Derives a package's time limit from the jury's solutions, as its format prescribes."""

import math
import os
from collections.abc import Callable
from pathlib import Path

from judge import cache
from judge.engine.events import Aborted, Finished
from judge.engine.scheduler import judge_all
from judge.engine.submission import Submission, sandbox_for
from judge.errors import ProblemError
from judge.formats.foreign import jury_of
from judge.formats.outside.jury import JurySolution, glob_matches
from judge.formats.outside.programs import with_includes
from judge.formats.problem import Package, Problem
from judge.languages.program import Source
from judge.languages.table import Languages
from judge.languages.toolchain import MissingTool, find_toolchain
from judge.process import cores
from judge.process.pool import Pool
from judge.protocol.text import plural
from judge.protocol.verdict import Verdict
from judge.units import format_duration

_FALLBACK = 10.0


def derive_time_limit(
    problem: Problem, package: Package, languages: Languages, notify: Callable[[str], object]
) -> Problem:
    assert package.timing is not None
    submissions, tools = [], []
    for solution in jury_of(problem, languages):
        try:
            if submission := _timed_run(problem, package, solution):
                tools.append(find_toolchain(submission.source.language).identity)
                submissions.append(submission)
        except MissingTool:
            continue
    name = cache.key("slowest", tools, _stamps(package.root))
    stored = cache.load("limits", name)
    if stored is None and submissions:
        count = plural(len(submissions), "jury solution")
        notify(f"{problem.name} states no time limit; timing {count} to derive one")
        if (slowest := _slowest(submissions)) is not None:
            cache.store("limits", name, stored := repr(slowest).encode())
    factor, step = package.timing
    if stored is None:
        time = _FALLBACK
        cause = "no time limit is stated, and no accepted submission runs here"
        package = package._replace(
            warnings=(*package.warnings, f"{cause}; using {format_duration(time)}")
        )
    else:
        time = step * max(math.ceil(float(stored) * factor / step - 1e-9), 1)
    limits = problem.limits._replace(time=time)
    return problem._replace(limits=limits, package=package._replace(timing=None))


def _timed_run(problem: Problem, package: Package, solution: JurySolution) -> Submission | None:
    scopes = [demand.scope for demand in solution.demands if demand.times]
    tests = tuple(t for t in problem.tests if any(glob_matches(scope, t.name) for scope in scopes))
    if not tests or not isinstance(solution.source, Source):
        return None
    source = with_includes(solution.source, package, whole_folder=True)
    source = source._replace(sandbox=sandbox_for(problem))
    tolerated = frozenset({Verdict.WA, Verdict.RTE} if solution.thorough else ())
    return Submission(
        problem, source, tests, problem.limits, solution.name, explain=False, tolerated=tolerated
    )


def _slowest(submissions: list[Submission]) -> float | None:
    times = []
    with Pool(cores.count()) as pool:
        for event in judge_all(pool, submissions):
            if isinstance(event, Aborted):
                raise event.error
            if isinstance(event, Finished):
                run = event.result
                if run.verdict == Verdict.JE:
                    detail = run.failure.evidence.traceback[-2000:] if run.failure else ""
                    raise ProblemError(f"{run.message}\n{detail}".rstrip())
                # A run that was cut off says nothing about how long it needs.
                cut_off = (Verdict.TLE, Verdict.ILE)
                times += [test.cpu_ms / 1000 for test in run.tests if test.verdict not in cut_off]
    return max(times, default=None)


def _stamps(root: Path) -> list[tuple[str, int, int]]:
    stamps = []
    for folder, folders, files in os.walk(root):
        folders[:] = sorted(name for name in folders if name[0] != "." and name != "__pycache__")
        # A user's own files often lie at the top, and must not make it start over.
        for name in sorted(files) if folder != str(root) else {"problem.yaml"} & {*files}:
            info = os.lstat(path := os.path.join(folder, name))
            stamps.append((path, info.st_size, info.st_mtime_ns))
    return stamps
