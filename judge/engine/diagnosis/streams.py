"""Hints for a solution whose input or output is not where the judge has it."""

import re
from collections.abc import Iterator

from judge.engine.diagnosis import file_io, idioms
from judge.engine.diagnosis.failure import Failure
from judge.protocol.verdict import Verdict

_MISSING_FILE = re.compile(r"FileNotFoundError|FileNotFoundException|NoSuchFileException|ENOENT")


def hints(failure: Failure) -> Iterator[str]:
    if tested := file_io.hint(failure):
        yield tested
        return
    if failure.exchanges.count or not (
        failure.result.verdict == Verdict.RTE or failure.result.reason == "early-exit"
    ):
        return
    if failure.trial.files().input_file:
        return  # this problem does have named files
    if _MISSING_FILE.search(failure.stderr) or _redirects(failure):
        yield (
            "The solution opens a file, but it runs in an empty folder of its own. Read the "
            "input from stdin and write to stdout."
        )
    elif failure.trial.problem.referee.interactive and failure.source_has(
        rb"fstat\(\w+\)\.st_size"
    ):
        yield "A dialogue comes through a pipe, whose size is 0. Read one line at a time."
    elif failure.result.verdict == Verdict.WA and failure.family in ("java", "kotlin", "go"):
        buffer = failure.source_has(idioms.OWN_BUFFER[failure.family])  # not flushed at exit
        if buffer and not failure.source_has(idioms.ANY_FLUSH + rb"|\.close\("):
            yield f"Nothing was written, and {buffer} is never flushed. Flush it before the end."


def _redirects(failure: Failure) -> bool:
    return bool(failure.source_has(rb"\bfreopen\s*\(")) and not failure.source_has(rb"#\s*if")
