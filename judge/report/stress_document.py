"""The JSON document of `judge stress`. Fields may be added, never changed."""

from judge.engine.results import outline
from judge.engine.submission import Submission
from judge.report.documents import SCHEMA
from judge.workflows.search.cases import Specimen
from judge.workflows.search.hunt import StressOptions, StressState
from judge.workflows.search.saving import Saved


def stress_document(
    submission: Submission, search: StressOptions, state: StressState, saved: Saved | None
) -> dict[str, object]:
    return {
        "schema": SCHEMA,
        "problem": submission.problem.name,
        "solution": submission.name,
        "seed": search.seed,
        "cases": state.cases,
        "unchecked": state.unchecked,
        "largest_size": state.largest,
        "interrupted": state.interrupted,
        "failure": _failure(state, saved),
        "closest": _case(state.closest) if state.closest else None,
    }


def _failure(state: StressState, saved: Saved | None) -> dict[str, object] | None:
    if run := state.unbuilt:
        return {
            "input": "",
            "verdict": run.verdict.value,
            "reason": run.reason,
            "message": run.message,
            "hints": list(run.hints),
            "compiler_output": run.compiler_output,
        }
    if state.failure is None or state.original is None:
        return None
    return _case(state.failure) | {
        "original_size": state.original.size,
        "fully_shrunk": state.fully_shrunk,
        "repeats": state.repeats,
        "saved": str(saved.path) if saved else None,
    }


def _case(specimen: Specimen) -> dict[str, object]:
    return {
        "input": specimen.input.decode(errors="replace"),
        "generator": specimen.generator,
        "size": specimen.size,
        **outline(specimen.result),
    }
