"""The format's default output validator."""

import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from judge.protocol.checkers import Comparison
from judge.protocol.rejections import WrongAnswer
from judge.protocol.text import quote

_SPACE = re.compile(rb"\s+|^")
_TOLERANCES = {
    "float_tolerance": ("absolute_error", "relative_error"),
    "float_absolute_tolerance": ("absolute_error",),
    "float_relative_tolerance": ("relative_error",),
}


class DefaultValidator(NamedTuple):
    tokens: Comparison
    spaces_matter: bool

    def check(self, output: bytes, answer: bytes) -> None:
        self.tokens.check(output, answer)
        if not self.spaces_matter:
            return
        for found, wanted in zip_longest(_SPACE.finditer(output), _SPACE.finditer(answer)):
            got, expected = (each[0] if each else b"" for each in (found, wanted))
            if got != expected:
                line = output.count(b"\n", 0, found.start() if found else None) + 1
                raise WrongAnswer(
                    f"line {line}: white space counts here: expected {quote(expected)}, "
                    f"got {quote(got)}"
                )


def default_validator(flags: Sequence[str]) -> DefaultValidator:
    """Raises ValueError."""
    errors: dict[str, float] = {}
    words = iter(flags)
    for word in words:
        if word in _TOLERANCES:
            errors |= dict.fromkeys(_TOLERANCES[word], _tolerance(word, next(words, "")))
        elif word not in ("case_sensitive", "space_change_sensitive"):
            raise ValueError(f'the default output validator has no flag "{word:.40}"')
    tokens = Comparison(False, "case_sensitive" not in flags, **errors)
    return DefaultValidator(tokens, "space_change_sensitive" in flags)


def _tolerance(flag: str, text: str) -> float:
    try:
        if 0 <= float(text) < float("inf"):
            return float(text)
    except ValueError:
        pass
    raise ValueError(f'{flag} must be followed by a number, 0 or more; got "{text:.40}"')
