"""testlib's convention as FrontierCS scores it: `Ratio: 0.5` in the message is the test's share."""

import contextlib
import re

from judge.engine.referees.base import Match, Opinion
from judge.engine.referees.conventions.base import Files, last_line
from judge.engine.referees.conventions.testlib import Testlib
from judge.engine.workroom import written
from judge.protocol.rejections import WrongAnswer
from judge.units import MIB

_RATIO = re.compile(r"\bRatio: ([0-9]+\.?[0-9]*)")
_SMALLEST_SHOWN = 0.001


class FrontierCS(Testlib):
    def opinion(self, code: int, stderr: str, files: Files, match: Match) -> Opinion:
        stdout = (written(files.stdout, MIB) or b"").decode(errors="replace")
        found = _RATIO.search(stdout) or _RATIO.search(stderr)
        if found and (ratio := float(found[1][:30])):
            with contextlib.suppress(WrongAnswer):  # only a malfunction overrules it
                super().opinion(code, stderr, files, match)
            return Opinion(ratio, 1)
        opinion = super().opinion(code, stderr, files, match)
        # Points too small to show in the ratio are still points, and no rejection.
        if found and (opinion.points is None or opinion.points >= _SMALLEST_SHOWN):
            match.points = 0
            raise WrongAnswer(last_line(found.string))
        if opinion.points is None:
            return opinion
        return opinion._replace(out_of=100 if opinion.points > 1 else 1)
