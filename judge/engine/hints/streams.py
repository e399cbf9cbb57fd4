"""Hints for a solution whose input or output is not where the judge has it."""

import re
from collections.abc import Iterator

from judge.engine.hints import idioms
from judge.engine.hints.case import Case
from judge.protocol.verdict import Verdict

_MISSING_FILE = re.compile(r"FileNotFoundError|FileNotFoundException|NoSuchFileException|ENOENT")


def hints(case: Case) -> Iterator[str]:
    if case.exchanges.count or not (
        case.result.verdict == Verdict.RTE or case.result.reason == "early-exit"
    ):
        return
    if getattr(case.trial.problem.rules, "input_file", ""):
        return  # this problem does have named files
    if _MISSING_FILE.search(case.stderr) or _redirects(case):
        yield (
            "The solution opens a file, but it runs in an empty folder of its own. Read the "
            "input from stdin and write to stdout."
        )
    elif case.trial.problem.is_interactive and case.source_has(rb"fstat\(\w+\)\.st_size"):
        yield "A dialogue comes through a pipe, whose size is 0. Read one line at a time."
    elif case.result.verdict == Verdict.WA and case.family in ("java", "kotlin", "go"):
        buffer = case.source_has(idioms.OWN_BUFFER[case.family])  # not flushed at exit
        if buffer and not case.source_has(idioms.ANY_FLUSH + rb"|\.close\("):
            yield f"Nothing was written, and {buffer} is never flushed. Flush it before the end."


def _redirects(case: Case) -> bool:
    return bool(case.source_has(rb"\bfreopen\s*\(")) and not case.source_has(rb"#\s*if")
