"""testlib's convention as Hydro and FrontierCS score it: points are a share of the test."""

import contextlib
import re

from judge.engine.referees.base import Match, Opinion
from judge.engine.referees.conventions.base import Files, last_line
from judge.engine.referees.conventions.testlib import Testlib
from judge.protocol.rejections import WrongAnswer

_RATIO = re.compile(r"\bRatio: ([0-9]+\.?[0-9]*)")
_SMALLEST_SHOWN = 0.001


class Hydro(Testlib):
    def opinion(self, code: int, stderr: str, files: Files, match: Match) -> Opinion:
        opinion = super().opinion(code, stderr, files, match)
        if opinion.points is None:
            return opinion
        return opinion._replace(out_of=100 if opinion.points > 1 else 1)


class FrontierCS(Hydro):
    """A `Ratio: 0.5` in the message is the share, whatever the verdict before it."""

    def opinion(self, code: int, stderr: str, files: Files, match: Match) -> Opinion:
        found = _RATIO.search(stderr)
        if found and (ratio := float(found[1][:30])):
            with contextlib.suppress(WrongAnswer):  # only a malfunction overrules it
                super().opinion(code, stderr, files, match)
            return Opinion(ratio, 1)
        opinion = super().opinion(code, stderr, files, match)
        # Points too small to show in the ratio are still points, and no rejection.
        if found and (opinion.points is None or opinion.points >= _SMALLEST_SHOWN):
            match.points = 0
            raise WrongAnswer(last_line(stderr))
        return opinion
