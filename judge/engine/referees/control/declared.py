"""`--accept`: finds the referee's own line that matches, which an echo of the solution is not."""

import re

from judge.engine.referees.base import Match
from judge.engine.referees.control.responses import Response
from judge.engine.referees.program import ProgramReferee

_MARKER = "qzjudgemarker"
_WORD = re.compile(r"[^\W\d]+")


def accepting_line(
    pattern: str, referee: ProgramReferee, match: Match, response: Response
) -> str | None:
    """Silence is one empty line."""
    lines = [*response.lines, *filter(None, [response.closing])] or [""]
    regex = re.compile(pattern)
    for line in dict.fromkeys(filter(regex.fullmatch, reversed(lines))):
        quoted = _quoted_in(line, response)
        if not (quoted and _is_echo(line, quoted, referee, match, response)):
            return line
    return None


def _quoted_in(line: str, response: Response) -> str:
    """The longest part of the line that the solution may have put there."""
    if line == response.closing or not line:
        return ""
    if not any(word.encode() in response.written for word in (line, *_WORD.findall(line))):
        return ""
    written = {each.strip() for each in response.written.decode(errors="replace").split("\n")}
    parts = (it for it in written if it == line or (_WORD.search(it) and it in line))
    return max(parts, key=len, default="")


def _is_echo(
    line: str, quoted: str, referee: ProgramReferee, match: Match, response: Response
) -> bool:
    """Whether the line changes along with what the solution wrote."""
    from judge.engine.referees.control.replays import Replays

    if response.lines.count(line) > response.written.count(quoted.encode()):
        return False
    again = Replays(referee, match).with_text_replaced(quoted.encode(), _MARKER.encode())
    return line.replace(quoted, _MARKER) in again.lines
