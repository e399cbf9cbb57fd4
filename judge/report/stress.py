"""`judge stress` on a terminal."""

import os
from dataclasses import replace

from rich.console import Console

from judge.engine.submission import Submission
from judge.protocol.text import plural, printable, shorten
from judge.protocol.verdict import TITLES, Verdict
from judge.report.console import prose, say, verdict_style
from judge.report.failure import print_compile_error, print_failure
from judge.units import format_duration
from judge.workflows.stress.cases import Specimen
from judge.workflows.stress.hunt import Findings, Plan
from judge.workflows.stress.saving import Saved

_INPUT_LINES = 6


def print_heading(console: Console, submission: Submission, plan: Plan) -> None:
    details = f"  {printable(submission.name)}  {printable(submission.source.language.name)}  "
    against = f"against {printable(str(plan.against.path))}, " if plan.against else ""
    name = printable(submission.problem.name)
    prose(console, (name, "bold"), details, (f"{against}seed {plan.seed}", "dim"))


def status(submission: Submission, findings: Findings) -> str:
    failure = findings.failure
    if failure and findings.stage == "shrinking":
        return f"{failure.result.verdict} on case {findings.cases}, shrinking: size {failure.size}"
    if failure:
        limit = format_duration(submission.limits.time)
        return f"{failure.result.verdict} at size {failure.size}, confirming with the full {limit}"
    return _extent(findings) if findings.cases else findings.stage


def print_findings(console: Console, findings: Findings) -> None:
    if findings.unbuilt:
        print_compile_error(console, findings.unbuilt)
        return
    if findings.failure:
        _print_failure(console, findings, findings.failure)
    else:
        _print_success(console, findings)
    if findings.brute_gave_up_at is not None:
        size = findings.brute_gave_up_at
        prose(console, f"The brute force gave out at size {size}, so later cases were smaller.")


def print_saved(console: Console, saved: Saved) -> None:
    path = printable(os.path.relpath(saved.path))
    say(console, f"Saved as {'a test: ' if saved.test else ''}{path}")


def _print_success(console: Console, findings: Findings) -> None:
    title = "Interrupted, with no failure so far" if findings.interrupted else "No failure found"
    style = "bold" if findings.interrupted else "bold green"
    prose(console, (title, style), f": {_extent(findings)}, in {format_duration(findings.seconds)}")
    if closest := findings.closest:
        used = f"{closest.result.queries} of {closest.result.query_limit}"
        prose(console, f"Closest to the query limit: {used} ({_origin(closest)})")
        for line in _preview(closest.input, console.width - 4):
            say(console, f"  {line}")


def _print_failure(console: Console, findings: Findings, failure: Specimen) -> None:
    result = failure.result
    evidence = result.evidence
    if not evidence.input:
        evidence = evidence._replace(input=tuple(_preview(failure.input, console.width - 12)))
    name = f"a generated case ({_origin(failure)})"
    print_failure(console, replace(result, name=name, evidence=evidence))
    if not console.is_terminal:
        console.print()
    title = f"{result.verdict} {TITLES[result.verdict]}", f"bold {verdict_style(result.verdict)}"
    prose(console, title, f": case {findings.cases} failed{_shrinkage(findings, failure)}")
    if findings.repeats is False:
        prose(
            console,
            ("This failure does not repeat on every run. ", "yellow"),
            "Look for uninitialised memory, unseeded randomness or a use of the clock.",
        )
    elif findings.interrupted and result.reason in ("cpu-time", "idle"):
        prose(console, ("It was not confirmed under the full time limit.", "yellow"))


def _shrinkage(findings: Findings, failure: Specimen) -> str:
    original = findings.original or failure
    text = f" at size {original.size}"
    if failure.size < original.size:
        text += f", shrunk to size {failure.size}"
    elif failure.input != original.input:
        text += ", and was simplified"
    if findings.fully_shrunk or failure.result.verdict == Verdict.JE:
        return text
    return f"{text} (shrinking {'was interrupted' if findings.interrupted else 'was cut short'})"


def _extent(findings: Findings) -> str:
    sizes = "" if findings.largest is None else f" up to size {findings.largest}"
    return plural(findings.cases, "case") + sizes


def _origin(specimen: Specimen) -> str:
    return f"{printable(specimen.generator)}, size {specimen.size}"


def _preview(data: bytes, width: int) -> list[str]:
    *lines, rest = data.split(b"\n", _INPUT_LINES)
    shown = [shorten(line, max(width, 20)) for line in lines]
    more = plural(rest.count(b"\n"), "more line")
    return [*shown, f"… {more}"] if rest else shown
