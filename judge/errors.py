"""Failures that reach the user as a message and an exit code, never as a traceback."""

from collections.abc import Iterable


class JudgeError(Exception):
    """The judge could not do its work."""

    exit_code = 3


class UsageError(JudgeError):
    """The command is wrong: an unknown problem, a missing file or compiler, an invalid input."""

    exit_code = 2


class ProblemError(JudgeError):
    """The problem is at fault."""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """The end of a message that offers the nearest known word, if one is near."""
    from difflib import get_close_matches

    by_lower = {name.lower(): name for name in known}
    near = get_close_matches(word.lower(), by_lower, n=1)
    return f' (did you mean "{by_lower[near[0]]}"?)' if near else ""
