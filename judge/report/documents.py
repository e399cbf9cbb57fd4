"""The JSON documents. Fields may be added, never changed."""

import json
from collections.abc import Mapping

from judge.engine.results import RunResult, outline, plain_number

SCHEMA = 1


def run_document(run: RunResult) -> dict[str, object]:
    return {
        "schema": SCHEMA,
        "problem": run.problem,
        "solution": run.solution,
        "language": run.language,
        "verdict": run.verdict.value,
        "reason": run.reason,
        "score": plain_number(run.score),
        "max_score": plain_number(run.max_score),
        "message": run.message,
        "hints": list(run.hints),
        "compiler_output": run.compiler_output,
        "groups": [
            {"name": g.name, "score": plain_number(g.score), "points": plain_number(g.points)}
            for g in run.groups
        ],
        "tests": [{**outline(test), "stderr": test.evidence.stderr} for test in run.tests],
    }


def print_document(document: Mapping[str, object]) -> None:
    print(json.dumps(document, indent=2))
