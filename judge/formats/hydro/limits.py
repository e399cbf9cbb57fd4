"""Hydro's units, and the rates by which it multiplies the limits for a language."""

import math
import re
from collections.abc import Callable, Sequence

from judge.engine.limits import Limits
from judge.formats.hydro.languages import languages_of
from judge.formats.packages.yamlfile import Map
from judge.units import MIB

DEFAULT_LIMITS = Limits(1, 256 * MIB)
RATE_KEYS = ("time_limit_rate", "memory_limit_rate")
_USUAL_TIME_RATES = {"java": 2.0, "kotlin": 2.0}
_QUANTITY = re.compile(r"([0-9]{1,12}(?:\.[0-9]*)?)([a-z]*)")
_MILLISECONDS = {"": 1, "s": 1000, "ms": 1, "m": 1, "us": 0.001, "u": 0.001}
_MEBIBYTES = {"": 1, "k": 1 / 1024, "kb": 1 / 1024, "m": 1, "mb": 1, "g": 1024, "gb": 1024}


def limits_in(tables: Sequence[Map], default: Limits, *, suffixes: Sequence[str] = ("",)) -> Limits:
    """The first table that states a limit counts, and 0 states none."""

    def stated(name: str, parse: Callable[[object], float]) -> float:
        values = (table.parsed(name + end, parse, 0.0) for table in tables for end in suffixes)
        return next(filter(None, values), 0.0)

    time, memory = stated("time", _seconds), int(stated("memory", _bytes))
    return default._replace(time=time or default.time, memory=memory or default.memory)


def allowances_for(config: Map, limits: Limits) -> dict[str, Limits]:
    time, memory = (_rates(config.table(key)) for key in RATE_KEYS)
    time = _USUAL_TIME_RATES | time
    names = {*time, *memory}
    # A language with no entry would get that of the one that it is like.
    names |= {kin for kin, like in (("c", "cpp"), ("pypy", "python")) if like in names}
    return {
        name: limits._replace(
            time=limits.time * time.get(name, 1), memory=int(limits.memory * memory.get(name, 1))
        )
        for name in sorted(names)
    }


def _rates(table: Map) -> dict[str, float]:
    """Of several versions of a language, a contestant would choose the most generous."""
    rates: dict[str, float] = {}
    for code in table.values:
        if rate := table.number(code, 0, 0, 1000):
            name = languages_of(code)[0]
            rates[name] = max(rate, rates.get(name, 0))
    return rates


def _seconds(value: object) -> float:
    found = _QUANTITY.fullmatch(str(value).strip().lower())
    if not found or found[2] not in _MILLISECONDS:
        raise ValueError(f'expected a time such as 1s or 500ms, got "{value!s:.40}"')
    milliseconds = float(found[1]) * _MILLISECONDS[found[2]]
    return max(math.floor(milliseconds), 1) / 1000 if milliseconds else 0


def _bytes(value: object) -> float:
    found = _QUANTITY.fullmatch(str(value).strip().lower())
    if not found or found[2] not in _MEBIBYTES:
        raise ValueError(f'expected a size such as 256m or 1g, got "{value!s:.40}"')
    return math.ceil(float(found[1]) * _MEBIBYTES[found[2]]) * MIB
