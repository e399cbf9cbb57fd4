"""Hints for a solution whose input or output is not where the judge has it."""

import re
from collections.abc import Iterator

from judge.engine.diagnosis import file_io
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
    if _MISSING_FILE.search(failure.stderr):
        yield (
            "The solution opens a file, but it runs in an empty folder of its own. Read the "
            "input from stdin and write to stdout."
        )
