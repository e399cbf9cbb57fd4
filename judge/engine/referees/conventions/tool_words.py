"""Reads a testing tool's verdict from its prose, since most exit with 0 whatever they think."""

import re
from collections.abc import Sequence

from judge.protocol.recording import Recording

_LONGEST_LINE = 1000
_LONGEST_LABEL = 60  # such as "[*] Query #12: ", before an echo
_END_OF_LABEL = re.compile(rb"[:<>=|)\]]\s*|\b(?:[Rr]ead|[Ww]rite|[Ss]ent|[Gg]ot) ")
_QUOTED = re.compile(rb"""^b?['"](.*?)(?:\\n)?['"]$""")
_OWN_LABEL = re.compile(r"(?i).*\b(?:score|exit code|verdict|result|(?:test|case) #?\d+)\W*$")
_START = r"(?i)\W*(?:(?:test|case|round|verdict|result|judge|status)[\w #]{0,20}[:\]=-]\W*)*"
_TRACEBACK = re.compile(r"Traceback \(most recent|Exception in thread|thread '.*panicked")
_EXCEPTION = re.compile(r"[\w.]*(?:Error|Exception|WrongAnswer)(?::|$)")
_CERTAIN = re.compile(
    _START + r"(?:error|wrong[ _-]?answer|wa|fail|failed|failure|rejected|unexpected error)\b"
)
_COMPLAINT = re.compile(
    r"(?i)\b(?:wrong|incorrect\w*|invalid|illegal|unrecogni[sz]ed|unknown|unexpected\w*|malformed"
    r"|fail(?:s|ed|ure)?|error|mismatch|too (?:many|few|long)|exceed\w*|abort\w*|unsuccessful\w*"
    r"|out[ -]of[ -](?:range|bounds|\w*(?:queries|guesses|moves))|parse error|you lo(?:se|st)"
    r"|(?:not|never) (?:\w+ ){0,2}(?:correct\w*|valid|right|match|found|solved?|accepted|allowed)"
    r"|expected\b.*\b(?:got|found|received)|must (?:be|not|contain)|extra (?:data|output)"
    r"|(?:correct|right) answer (?:is|was))\b"
)
_FIGURE = re.compile(  # "Number of wrong answers = 3" complains of nothing
    r"(?i)[\w ]+ = [-+.\de]+$|\W*(?:number of|total|relative|absolute|mean|average)\b"
    r"|\W*\w*(?: \w+)?s: \d+$|.*\b(?:no|0|without) (?:errors?|wrong|invalid|fail)"
)
_WARNING = re.compile(r"(?i)\W*warning\b|.*:\d+: \w+Warning: ")
_KILLED = re.compile(r"(?i).*\b(?:exit|return) ?(?:code|status)\W{1,3}-(?:9|15)\b")
_PRAISE = re.compile(
    _START + r"(?:ok|ac|success|accepted|correct|congratulations|passed|well done|you win)\b"
    r"|.*\b(?:(?:correctly|successfully) (?:solved|guessed|found|identified|answered|sorted)"
    r"|(?:solved|guessed|found|identified|answered)\b.{0,40}\b(?:correctly|successfully)"
    r"|(?:is|was|are|were) (?:correct|accepted)|(?:found|gave|printed) the (?:correct|right)"
    r"|all\b.{0,30}\b(?:passed|correct|solved))\b"
)
_CLOSING = re.compile(
    r"(?i)exit|return code|quer|guess|\bused\b|time|score|total|stderr|finish|number of|^\W*$"
)
_SCORE = re.compile(r"(?i)\W*(?:total |final )?score\s*[=:]\s*(-?\d{1,30}(?:\.\d+)?)\s*$")


def own(stdout: bytes, stderr: bytes, dialogue: Recording) -> list[str]:
    """The tool's lines, without its warnings and its echo of the dialogue."""
    written = {line.strip() for line in dialogue.solution.read().split(b"\n")}
    spoken = written | {line.strip() for line in dialogue.judge.read().split(b"\n")}
    lines = [line.strip() for line in (stdout + b"\n" + stderr).split(b"\n")]
    # A bare "Wrong answer" is the tool's own, unless it repeats all that the solution writes.
    bare = written if written <= {*lines} else set()
    spoken.discard(b"")
    kept: list[str] = []
    quotes_source = False
    for line in filter(None, lines):
        if line in bare or _is_labelled_echo(line, spoken):
            continue
        text = line[:_LONGEST_LINE].decode(errors="replace")
        if not (_WARNING.match(text) or quotes_source):
            kept.append(text)
        quotes_source = bool(re.match(r".*\.py:\d+: \w+Warning: ", text))
    return kept


def _is_labelled_echo(line: bytes, spoken: set[bytes]) -> bool:
    for gap in _END_OF_LABEL.finditer(line[:_LONGEST_LABEL]):
        rest = line[gap.end() :]
        if rest in spoken or _QUOTED.sub(rb"\1", rest) in spoken:
            label = line[: gap.end()].decode(errors="replace")
            return not (_COMPLAINT.search(label) or _PRAISE.match(label) or _OWN_LABEL.match(label))
    return False


def rejection(words: Sequence[str], *, certain: bool = False) -> str:
    """The line in which the tool rejects, if it does. With `certain`, a mere complaint is none."""
    for at, line in enumerate(words):
        if _TRACEBACK.match(line):
            raised = (it for it in words[at + 1 :] if _EXCEPTION.match(it))
            cause = next(raised, " ".join(words[at : at + 2])).removeprefix("AssertionError: ")
            return _complaint(words[:at]) or cause
    if said := next((it for it in words if _CERTAIN.match(it) and not _FIGURE.match(it)), ""):
        return said
    if certain or _praises(words):
        return ""
    if any(map(_KILLED.match, words)) or score(words) == 0:
        return _complaint(words) or last_word(words)
    return _complaint(words)


def accepts(words: Sequence[str]) -> bool:
    return _praises(words) and not _complaint(words)


def score(words: Sequence[str]) -> float | None:
    found = next(filter(None, map(_SCORE.match, reversed(words))), None)
    return float(found[1]) if found else None


def last_word(words: Sequence[str]) -> str:
    return next((line for line in reversed(words) if not _is_figure(line)), "")


def _praises(words: Sequence[str]) -> bool:
    """Its last word is praise, or it gives points."""
    for line in reversed(words):
        if _COMPLAINT.search(line) and not _FIGURE.match(line):
            return False
        if _PRAISE.match(line) or (score([line]) or 0) > 0:
            return True
        if not _is_figure(line):
            return False
    return False


def _complaint(words: Sequence[str]) -> str:
    return next((it for it in words if _COMPLAINT.search(it) and not _FIGURE.match(it)), "")


def _is_figure(line: str) -> bool:
    return bool(_FIGURE.match(line) or _CLOSING.search(line))
