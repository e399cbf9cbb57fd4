"""Writes the package: its settings, statement and tests, then its programs."""

import os
import re
import tempfile
import uuid
from collections.abc import Iterator, Mapping
from pathlib import Path

import yaml

from judge.engine.limits import Limits
from judge.engine.materials import answer_of, input_of
from judge.engine.problem import Group, Problem
from judge.engine.results import plain_number
from judge.engine.sources import Test
from judge.errors import ProblemError, UsageError
from judge.files import read_plain, read_text
from judge.formats.native import SAMPLES
from judge.languages.table import Languages
from judge.process.pool import Pool
from judge.units import MIB, format_duration, format_size
from judge.workflows.export import validators
from judge.workflows.export.submissions import portable_name, write_submissions

_MOST_PASSES = 10


def short_name(problem: Problem) -> str:
    """A package's folder may hold only lower-case letters and digits in its name."""
    return re.sub(r"[^a-z0-9]", "", problem.name.lower()) or "problem"


def export(problem: Problem, languages: Languages, target: Path) -> list[str]:
    """Returns a note for each thing that the package cannot say. It appears whole or not at all."""
    if not problem.is_native or not (problem.referee.interactive or problem.path.is_dir()):
        raise UsageError(f"{problem.path}: only a problem written for judge can be exported")
    if problem.referee.raw_points:
        raise UsageError(f"{problem.name} has open-ended scores, which an export cannot hold yet")
    checks = problem.validator.programs if problem.validator else ()
    for program in (*problem.referee.programs, *checks):
        cause = "only Python that is written for judge can be exported"
        raise UsageError(f"{program.source.path}: {cause}")
    if os.path.lexists(target):
        raise UsageError(f"{target}: this exists already; remove it or choose another --output")
    if all(test.group == SAMPLES for test in problem.tests):
        raise UsageError(f"{problem.name} has no tests besides samples, and a package needs some")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        drafts = tempfile.TemporaryDirectory(prefix=f".{target.name}-", dir=target.parent)
    except OSError as error:
        raise UsageError(f"{target}: {(error.strerror or str(error)).lower()}") from None
    with drafts, Pool(1) as pool:  # the problem's code runs only in a worker
        (draft := Path(drafts.name, "package")).mkdir()
        notes = pool.call(_write, problem, languages, draft)
        draft.rename(target)
    return notes


def _write(problem: Problem, languages: Languages, root: Path) -> list[str]:
    partial = validators.gives_partial_scores(problem)
    notes = [*_write_settings(problem, root, partial), *_write_statement(problem, root)]
    _write_tests(problem, root / "data", partial)
    # One folder down, or problemtools takes each file for a validator of its own.
    validators.write_validator(problem, "output", root / "output_validator" / "validate")
    validators.write_validator(problem, "input", root / "input_validators" / "validate")
    if problem.validator is None and not problem.referee.interactive:
        notes.append("there is no validator.py, so the input validator accepts anything")
    if partial:
        notes.append("partial scores use score_multiplier.txt, which problemtools ignores")
    return [*notes, *write_submissions(problem, languages, root / "submissions")]


def _write_settings(problem: Problem, root: Path, partial: bool) -> Iterator[str]:
    every = (problem.limits, *problem.allowances.values())
    most = Limits(*map(max, zip(*every, strict=True)))
    if most != problem.limits:
        shown = f"{format_duration(most.time)} and {format_size(most.memory)}"
        yield f"a package has one set of limits, so every language gets the largest: {shown}"
    limits: dict[str, object] = {
        "time_limit": most.time,
        # The problem promises only that accepted solutions fit, not that they fit twice.
        "time_multipliers": {"ac_to_time_limit": 1.0},
        "memory": -(-most.memory // MIB),
        "output": -(-most.output // MIB),
    }
    if most.time != int(most.time):
        limits["time_resolution"] = most.time
    kinds = ["scoring" if problem.groups or partial else "pass-fail"]
    if problem.referee.interactive:
        kinds.append("interactive")
        if validators.restarts_the_solution(problem):
            kinds.append("multi-pass")
            limits["validation_passes"] = _MOST_PASSES
    settings = {
        "problem_format_version": "2023-07-draft",  # the newest name that problemtools knows
        "type": kinds,
        "name": problem.title or problem.name,
        "uuid": str(
            uuid.uuid5(uuid.NAMESPACE_OID, ascii((problem.name, problem.title, problem.credit)))
        ),
        **({"source": problem.credit} if problem.credit else {}),
        "limits": limits,
    }
    _write_yaml(root / "problem.yaml", settings)


def _write_statement(problem: Problem, root: Path) -> Iterator[str]:
    text = problem.title or problem.name
    if problem.statement is None:
        yield "there is no statement.md, so the statement is only the title"
    else:
        text = re.sub(r"\A\s*# .*\n+", "", read_text(problem.statement, ProblemError))
    (root / "statement").mkdir()
    (root / "statement" / "problem.en.md").write_text(text.rstrip() + "\n", "utf-8")


def _write_tests(problem: Problem, data: Path, partial: bool) -> None:
    samples = [test for test in problem.tests if test.group == SAMPLES]
    secret = [test for test in problem.tests if test.group != SAMPLES]
    folders = {SAMPLES: data / "sample"}
    if samples:
        _write_cases(problem, samples, data / "sample")
        _write_group(
            data / "sample",
            SAMPLES,
            {},
            {"accept_score": 0, "range": "0 0"} if problem.groups or partial else {},
        )
    if not problem.groups:
        _write_cases(problem, secret, data / "secret")
        if partial:
            _write_group(data / "secret", "", *_scoring(Group("", 100), partial))
        return
    groups = [group for group in problem.groups if group.name != SAMPLES]
    for place, group in enumerate(groups, 1):
        folder = data / "secret" / f"{place:0{len(str(len(groups)))}}-{portable_name(group.name)}"
        _write_cases(problem, [test for test in secret if test.group == group.name], folder)
        _write_group(folder, group.name, *_scoring(group, partial))
        folders[group.name] = folder
    cases = {name: sorted(folder.glob("*.in")) for name, folder in folders.items()}
    for group in groups:
        _link_cases([case for name in group.includes for case in cases[name]], folders[group.name])
    total = sum(group.points for group in groups)
    summed = {"on_reject": "continue", "grader_flags": "first_error", "range": f"0 {total:g}"}
    _write_group(
        data / "secret", "", {"max_score": plain_number(total), "score_aggregation": "sum"}, summed
    )
    _write_group(data, "", {}, summed)


def _scoring(group: Group, partial: bool) -> tuple[dict[str, object], dict[str, object]]:
    points = plain_number(group.points)
    return (
        {"max_score": points, "score_aggregation": "min" if partial else "pass-fail"},
        {
            "on_reject": "break",
            "accept_score": points,
            "grader_flags": "first_error min",
            "range": f"0 {points}",
        },
    )


def _write_group(
    folder: Path, name: str, current: Mapping[str, object], legacy: Mapping[str, object]
) -> None:
    # The specification reads the first file; problemtools still reads only the second.
    if name:
        current = {**current, "input_validator_args": [name]}
        legacy = {**legacy, "input_validator_flags": name}
    for file, settings in (("test_group.yaml", current), ("testdata.yaml", legacy)):
        if settings:
            _write_yaml(folder / file, settings)


def _write_cases(problem: Problem, tests: list[Test], folder: Path) -> None:
    folder.mkdir(parents=True)
    for place, test in enumerate(tests, 1):
        # Numbered, since a package runs its tests in the order of their names.
        number = f"{place:0{len(str(len(tests)))}}"
        own_name = portable_name(test.name.removeprefix(f"{test.group}/"))
        stem = number if own_name == number else f"{number}-{own_name}"
        data = input_of(problem, test)
        answer = answer_of(problem, test, data)
        (folder / f"{stem}.in").write_bytes(data)
        (folder / f"{stem}.ans").write_bytes(answer)
        if test.input.path and (shown := test.input.path.with_suffix(".interaction")).is_file():
            (folder / f"{stem}.interaction").write_bytes(read_plain(shown, ProblemError))


def _link_cases(inputs: list[Path], folder: Path) -> None:
    """A package shares a test between groups by links."""
    for file in (*inputs, *(each.with_suffix(".ans") for each in inputs)):
        (folder / f"from-{file.parent.name}-{file.name}").symlink_to(os.path.relpath(file, folder))


def _write_yaml(path: Path, settings: Mapping[str, object]) -> None:
    path.write_text(yaml.safe_dump(settings, sort_keys=False, allow_unicode=True), "utf-8")
