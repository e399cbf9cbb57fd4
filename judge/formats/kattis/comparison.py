"""The default output validator."""

from collections.abc import Sequence

from judge.protocol.checkers import Comparison

_TOLERANCES = {
    "float_tolerance": ("absolute_error", "relative_error"),
    "float_absolute_tolerance": ("absolute_error",),
    "float_relative_tolerance": ("relative_error",),
}


def comparison_for(flags: Sequence[str]) -> Comparison:
    """The default output validator with these flags. Raises ValueError."""
    errors: dict[str, float] = {}
    words = iter(flags)
    for word in words:
        if word in _TOLERANCES:
            errors |= dict.fromkeys(_TOLERANCES[word], _tolerance(word, next(words, "")))
        elif word not in ("case_sensitive", "space_change_sensitive"):
            raise ValueError(f'the default output validator has no flag "{word:.40}"')
    ignore_case, spaces_matter = "case_sensitive" not in flags, "space_change_sensitive" in flags
    return Comparison(False, ignore_case, spaces_matter=spaces_matter, slack=0, **errors)


def _tolerance(flag: str, text: str) -> float:
    try:
        if 0 <= float(text) < float("inf"):
            return float(text)
    except ValueError:
        pass
    raise ValueError(f'{flag} must be followed by a number, 0 or more; got "{text:.40}"')
