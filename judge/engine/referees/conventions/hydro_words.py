"""Reads a testlib program's stderr as Hydro does. Only its first words count, and no exit code."""

import math
import re
from typing import NamedTuple

from judge.protocol.text import quote

_REJECTION = re.compile(r"wrong answer |(wrong output format )")
_SHARE = re.compile(r"points ([^ ]*) ?|partially correct \(([^)]*)\)?")
_ORDER = re.compile(r"(?m)^[ \t]*(status|score)\(([0-9]{1,9})\)\s*(.*)")
_ACCEPTED = 1
_FAILURES = {2: "", 3: "TLE", 4: "MLE", 5: "OLE", 6: "RTE", 7: "CE", 31: "a format error"}


class Said(NamedTuple):
    accepts: bool
    points: float
    message: str
    is_malformed: bool = False  # the output is


def read_words(stderr: str, worth: float) -> Said:
    said = _by_first_words(stderr, worth)
    while order := _ORDER.search(said.message):
        number, said = int(order[2]), said._replace(message=order[3])
        if order[1] == "score":
            said = said._replace(points=number)
        elif number == _ACCEPTED or number in _FAILURES:
            said = said._replace(accepts=number == _ACCEPTED)
            if verdict := _FAILURES.get(number):
                said = said._replace(message=f"{said.message} (it calls this {verdict})")
    return said._replace(message=said.message.strip())


def number_in(text: str) -> float:
    """Anything else counts as 0."""
    try:
        number = float(text)
    except ValueError:
        return 0
    return number if math.isfinite(number) else 0


def _by_first_words(stderr: str, worth: float) -> Said:
    if stderr.startswith("ok "):
        return Said(True, worth, stderr)
    if found := _REJECTION.match(stderr):
        return Said(False, 0, stderr[found.end() :], is_malformed=bool(found[1]))
    if found := _SHARE.match(stderr):
        share = number_in(found[1] or found[2] or "")
        share = share / 100 if share > 1 else share
        is_points = found[1] is not None
        if is_points and share == 1:
            return Said(True, worth, stderr[found.end() :])
        message = stderr if is_points else stderr[found.end() :]
        return Said(False, math.floor(worth * share), message)
    if stderr.startswith("FAIL ") or _ORDER.search(stderr):
        return Said(False, 0, stderr)
    start = quote(stderr.partition("\n")[0].encode()) if stderr else "nothing"
    return Said(False, 0, f'Hydro accepts only if stderr starts with "ok ", got {start}')
