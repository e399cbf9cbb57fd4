"""The keys `accept` and `passes` of a `problem.toml`, which mean what the options do."""

import re

from judge.engine.referees.base import Referee
from judge.errors import UsageError
from judge.formats.declared import with_accept, with_passes
from judge.settings import Table

_MOST_PASSES = 64


def with_declared_keys(referee: Referee, settings: Table) -> Referee:
    pattern, passes = _pattern(settings), settings.get("passes", int, 1)
    if not 1 <= passes <= _MOST_PASSES:
        settings.reject("passes", f"passes must be from 1 to {_MOST_PASSES}, got {passes}")
    key = "accept"
    try:
        if pattern:
            referee = with_accept(referee, pattern)
        key = "passes"
        return with_passes(referee, passes) if key in settings.values else referee
    except UsageError as error:
        settings.reject(key, f"{key} does not apply: {error}")


def _pattern(settings: Table) -> str:
    pattern = settings.get("accept", str, "")
    if "accept" in settings.values and not pattern:
        settings.reject("accept", "accept: expected a regular expression for the line that accepts")
    try:
        re.compile(pattern)
    except (re.error, OverflowError, RecursionError) as error:
        settings.reject("accept", f'accept: "{pattern:.80}" is no regular expression: {error}')
    return pattern
