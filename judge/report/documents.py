"""The JSON documents. Fields may be added, never changed."""

import json
from collections.abc import Mapping

from judge.engine.results import RunResult, TestResult, outline, plain_number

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
        "tests": list(map(_test_document, run.tests)),
    }


def _test_document(test: TestResult) -> dict[str, object]:
    output = {"output": test.output, "output_truncated": test.output_truncated}
    return {**outline(test), "stderr": test.evidence.stderr, **output}


def print_document(document: Mapping[str, object]) -> None:
    print(json.dumps(document, indent=2))
