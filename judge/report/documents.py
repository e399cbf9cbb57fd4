"""The JSON documents. Fields may be added, never changed."""

import json
from collections.abc import Mapping

from judge.engine.results import RunResult, TestResult, outline, place_of, plain_number
from judge.protocol.places import Profile
from judge.protocol.verdict import CLEAN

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
    fields = {**outline(test), "stderr": test.evidence.stderr, **output}
    if test.verdict not in CLEAN:
        fields["where"] = list(map(place_of, test.evidence.where.frames))
    return fields


def profile_fields(profile: Profile) -> dict[str, object]:
    shares = [place_of(frame) | {"share": plain_number(share)} for frame, share in profile.shares]
    return {"profile": shares, "profile_test": profile.test, "profile_remark": profile.remark}


def print_document(document: Mapping[str, object]) -> None:
    print(json.dumps(document, indent=2))
