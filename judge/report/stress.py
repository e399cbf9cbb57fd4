"""`judge stress` on a terminal."""

import os
from dataclasses import replace

from rich.console import Console

from judge.engine.submission import Submission
from judge.protocol.text import plural, printable, shorten
from judge.protocol.verdict import Verdict
from judge.report.console import prose, say, verdict_title
from judge.report.failure import print_compile_error, print_failure
from judge.units import format_duration
from judge.workflows.search.cases import Specimen
from judge.workflows.search.hunt import StressOptions, StressState
from judge.workflows.search.saving import Saved

_INPUT_LINES = 6


def print_heading(console: Console, submission: Submission, search: StressOptions) -> None:
    details = f"  {printable(submission.name)}  {printable(submission.source.language.name)}  "
    against = f"against {printable(str(search.against.path))}, " if search.against else ""
    name = printable(submission.problem.name)
    prose(console, (name, "bold"), details, (f"{against}seed {search.seed}", "dim"))


def status(submission: Submission, state: StressState) -> str:
    failure = state.failure
    if failure and state.stage == "shrinking":
        return f"{failure.result.verdict} on case {state.cases}, shrinking: size {failure.size}"
    if failure:
        limit = format_duration(submission.limits.time)
        return f"{failure.result.verdict} at size {failure.size}, confirming with the full {limit}"
    return _extent(state) if state.cases else state.stage


def print_result(console: Console, state: StressState) -> None:
    if run := state.unbuilt:
        print_compile_error(console, run.message, run.hints, run.compiler_output)
        return
    if state.failure:
        _print_failure(console, state, state.failure)
    else:
        _print_success(console, state)
    if state.brute_gave_up_at is not None:
        size = state.brute_gave_up_at
        prose(console, f"The brute force gave out at size {size}, so later cases were smaller.")


def print_saved(console: Console, saved: Saved) -> None:
    path = printable(os.path.relpath(saved.path))
    say(console, f"Saved as {'a test: ' if saved.test else ''}{path}")


def _print_success(console: Console, state: StressState) -> None:
    title = "Interrupted, with no failure so far" if state.interrupted else "No failure found"
    style = "bold" if state.interrupted or state.unchecked else "bold green"
    prose(console, (title, style), f": {_extent(state)}, in {format_duration(state.seconds)}")
    if state.unchecked:
        prose(console, f"Nothing could check {plural(state.unchecked, 'case')}: they only ran.")
    if closest := state.closest:
        used = f"{closest.result.queries} of {closest.result.query_limit}"
        prose(console, f"Closest to the query limit: {used} ({_origin(closest)})")
        for line in _preview(closest.input, console.width - 4):
            say(console, f"  {line}")


def _print_failure(console: Console, state: StressState, failure: Specimen) -> None:
    result = failure.result
    evidence = result.evidence
    if not evidence.input:
        evidence = evidence._replace(input=tuple(_preview(failure.input, console.width - 12)))
    name = f"a generated case ({_origin(failure)})"
    print_failure(console, replace(result, name=name, evidence=evidence))
    if not console.is_terminal:
        console.print()
    prose(
        console,
        verdict_title(result.verdict),
        f": case {state.cases} failed{_shrinkage(state, failure)}",
    )
    if state.repeats is False:
        prose(
            console,
            ("This failure does not repeat on every run. ", "yellow"),
            "Look for uninitialised memory, unseeded randomness or a use of the clock.",
        )
    elif state.interrupted and result.reason in ("cpu-time", "idle"):
        prose(console, ("It was not confirmed under the full time limit.", "yellow"))


def _shrinkage(state: StressState, failure: Specimen) -> str:
    original = state.original or failure
    text = f" at size {original.size}"
    if failure.size < original.size:
        text += f", shrunk to size {failure.size}"
    elif failure.input != original.input:
        text += ", and was simplified"
    if state.fully_shrunk or failure.result.verdict == Verdict.JE:
        return text
    return f"{text} (shrinking {'was interrupted' if state.interrupted else 'was cut short'})"


def _extent(state: StressState) -> str:
    sizes = "" if state.largest is None else f" up to size {state.largest}"
    return plural(state.cases, "case") + sizes


def _origin(specimen: Specimen) -> str:
    return f"{printable(specimen.generator)}, size {specimen.size}"


def _preview(data: bytes, width: int) -> list[str]:
    *lines, rest = data.split(b"\n", _INPUT_LINES)
    shown = [shorten(line, max(width, 20)) for line in lines]
    more = plural(rest.count(b"\n"), "more line")
    return [*shown, f"… {more}"] if rest else shown
