"""A checker may take other arguments than it was given. These experiments find which."""

from judge.engine.referees.control.alterations import changed
from judge.engine.referees.control.replays import Replays
from judge.engine.referees.control.responses import Response

USUAL = ("{input}", "{output}", "{answer}")
SWAPPED = ("{input}", "{answer}", "{output}")
_CALLS = (
    USUAL,
    ("{input}", "{output}"),
    SWAPPED,
    ("{output}", "{answer}"),
    ("{output}",),
    ("{input}", "{answer}"),
    ("{input}",),
    ("{answer}",),
)


def working_call(replays: Replays, good: bytes, usual: Response) -> tuple[str, ...]:
    """Arguments with which it lets the `good` output pass and tells it from an absurd one."""
    absurd = changed(good, replays.alterations(good).absurd())
    for call in _CALLS:
        response = replays.response(good, call=call)
        if not response.passed:
            continue
        if response.score and not usual.score:
            return call
        other = replays.response(absurd, call=call)
        if other.refused or (other.passed and other.shapes != response.shapes):
            return call
    return ()


def reads_output(replays: Replays, response: Response) -> bool:
    """Where the file's times do not show it, another output must make a difference."""
    if response.has_read:
        return True
    nonsense = changed(replays.output, replays.alterations(replays.output).nonsense())
    others = map(replays.response, (nonsense, b""))
    same = response.exit_status, response.text
    return any(it.has_read or (it.exit_status, it.text) != same for it in others)


def swaps_files(replays: Replays, answer: bytes, right: Response) -> bool:
    """Whether it is stricter with the answer than with the output, as no checker means to be."""

    def passes(response: Response) -> bool:
        return response.passed and (response.shapes, response.points) == accepted

    accepted = right.shapes, right.points
    alterations = replays.alterations(answer)
    texts = [
        changed(answer, it) for it in (*alterations.neighbours()[:2], *alterations.swaps()[:1])
    ]
    as_output = [passes(replays.response(text)) for text in texts]
    if not any(as_output):
        return False
    as_answer = [passes(replays.response(answer, answer=text)) for text in texts]
    return as_answer != as_output and all(a <= b for a, b in zip(as_answer, as_output, strict=True))
