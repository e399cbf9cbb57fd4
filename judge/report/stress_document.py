"""The JSON document of `judge stress`. Fields may be added, never changed."""

from judge.engine.results import outline
from judge.engine.submission import Submission
from judge.report.documents import SCHEMA
from judge.workflows.stress.cases import Specimen
from judge.workflows.stress.hunt import Findings, Plan
from judge.workflows.stress.saving import Saved


def stress_document(
    submission: Submission, plan: Plan, findings: Findings, saved: Saved | None
) -> dict[str, object]:
    return {
        "schema": SCHEMA,
        "problem": submission.problem.name,
        "solution": submission.name,
        "seed": plan.seed,
        "cases": findings.cases,
        "largest_size": findings.largest,
        "interrupted": findings.interrupted,
        "failure": _failure(findings, saved),
        "closest": _case(findings.closest) if findings.closest else None,
    }


def _failure(findings: Findings, saved: Saved | None) -> dict[str, object] | None:
    if run := findings.unbuilt:
        return {
            "input": "",
            "verdict": run.verdict.value,
            "reason": run.reason,
            "message": run.message,
            "hints": list(run.hints),
            "compiler_output": run.compiler_output,
        }
    if findings.failure is None or findings.original is None:
        return None
    return _case(findings.failure) | {
        "original_size": findings.original.size,
        "fully_shrunk": findings.fully_shrunk,
        "repeats": findings.repeats,
        "saved": str(saved.path) if saved else None,
    }


def _case(specimen: Specimen) -> dict[str, object]:
    return {
        "input": specimen.input.decode(errors="replace"),
        "generator": specimen.generator,
        "size": specimen.size,
        **outline(specimen.result),
    }
