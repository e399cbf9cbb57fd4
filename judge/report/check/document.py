"""The JSON document of a check. Solutions wait in a temporary file, so memory stays flat."""

import json
import shutil
import sys
import textwrap
from typing import IO

from judge.report.check.wording import nearby, remarks
from judge.report.documents import SCHEMA, run_document
from judge.workflows.check.outcomes import ProblemCheck, SolutionCheck, Status, Tally


class JsonReport:
    def __init__(self, spool: IO[str]) -> None:
        self._spool = spool
        self._lists: dict[str, list[object]] = {"problems": [], "errors": [], "skipped": []}
        self._separator = "\n"

    def add(self, check: ProblemCheck | SolutionCheck) -> None:
        if isinstance(check, ProblemCheck):
            self._lists["problems"].append(_problem_entry(check))
        elif check.run is None:
            kind = "skipped" if check.status == Status.SKIPPED else "errors"
            self._lists[kind].append({"path": str(check.entry.path), "message": check.message})
        else:
            entry = run_document(check.run) | {
                "expected": check.entry.expectation.description,
                "ok": check.status == Status.OK,
                "mismatch": check.message if check.status == Status.FAILED else None,
                "warnings": list(check.warnings),
                "cached": check.cached,
            }
            self._spool.write(self._separator + textwrap.indent(_dumps(entry), "    "))
            self._separator = ",\n"

    def finish(self, tally: Tally) -> None:
        head = _dumps({"schema": SCHEMA, "ok": not tally.exit_code, **self._lists})
        sys.stdout.write(head.removesuffix("\n}") + ',\n  "solutions": [')
        self._spool.seek(0)
        shutil.copyfileobj(self._spool, sys.stdout)
        sys.stdout.write("\n  ]\n}\n")


def _problem_entry(check: ProblemCheck) -> dict[str, object]:
    return {
        "name": check.name,
        "path": nearby(check.path),
        "ok": check.status == Status.OK,
        "tests": check.tests,
        "errors": [str(each) for each in remarks(check) if each.level == "error"],
        "warnings": [str(each) for each in remarks(check) if each.level == "warning"],
        "cached": check.cached,
    }


def _dumps(value: object) -> str:
    # CI runners obey "##[" anywhere in a line of a log. To a JSON parser, the two are the same.
    return json.dumps(value, indent=2).replace("##[", "#\\u0023[")
