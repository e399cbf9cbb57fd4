"""Turns the annotations of a command's parameters into strict parsers."""

import typing
from collections.abc import Callable
from typing import Annotated, Any, Literal, TypeVar

from judge.protocol.reader import Reader

# A number, the name of one of the interactor's attributes, or a function of the interactor.
Bound = float | str | Callable[[Any], float] | None
Parser = Callable[[Reader, object], object]


class Range:
    """A number from `low` to `high`, both included."""

    def __init__(self, low: Bound = None, high: Bound = None) -> None:
        self.low = low
        self.high = high


class Chars:
    """A string over this alphabet."""

    def __init__(self, alphabet: str) -> None:
        self.alphabet = alphabet


class Length:
    """The length of a string, or of a list that comes with no count in front."""

    def __init__(self, low: Bound, high: Bound = None) -> None:
        self.low = low
        self.high = high


class Count:
    """The allowed values of the count that the solution writes in front of a list."""

    def __init__(self, low: Bound = 0, high: Bound = None) -> None:
        self.low = low
        self.high = high


Index = Annotated[int, Range(1, "n")]

_Rule = TypeVar("_Rule")
_RULES: dict[object, tuple[type, ...]] = {
    int: (Range,),
    float: (Range,),
    str: (Chars, Length),
    list: (Count, Length),
    Literal: (),
}


def resolve(bound: Bound, interactor: object) -> Any:
    if isinstance(bound, str):
        return getattr(interactor, bound)
    return bound(interactor) if callable(bound) else bound


def integer_range(annotation: object) -> Range | None:
    """The range of a plain integer parameter; None for any other type."""
    base, rules = _unwrap(annotation)
    return (_find(rules, Range) or Range()) if base is int else None


def usage(name: str, annotation: object) -> str:
    """How the parameter is written in a command's synopsis."""
    base, rules = _unwrap(annotation)
    if typing.get_origin(base) is Literal:
        return "|".join(map(str, typing.get_args(base)))
    if typing.get_origin(base) is list:
        return f"{name}…" if _find(rules, Length) else f"count {name}…"
    return name


def parser(name: str, annotation: object) -> Parser:
    """Raises TypeError for an annotation that says nothing about how to read the value."""
    base, rules = _unwrap(annotation)
    kind = typing.get_origin(base) or base
    if kind not in _RULES or base is list:
        raise TypeError(
            f"{name} must be annotated as int, float, str, Literal[...] or a list of one of them"
        )
    for rule in rules:
        if isinstance(rule, Range | Chars | Length | Count) and type(rule) not in _RULES[kind]:
            raise TypeError(f"{type(rule).__name__} does not apply to the type of {name}")
    if kind is list:
        return _list_parser(name, typing.get_args(base)[0], rules)
    if kind is Literal:
        options = {str(option): option for option in typing.get_args(base)}
        return lambda reader, owner: options[reader.word(*options, name=name)]
    if kind is str:
        return _word_parser(name, _find(rules, Chars), _find(rules, Length))
    bounds = _find(rules, Range) or Range()
    low, high = bounds.low, bounds.high
    read = Reader.int if kind is int else Reader.float
    return lambda reader, owner: read(reader, resolve(low, owner), resolve(high, owner), name)


def _word_parser(name: str, chars: Chars | None, length: Length | None) -> Parser:
    def parse(reader: Reader, owner: object) -> str:
        lengths = _lengths(length, owner) if length else None
        return reader.word(chars=chars.alphabet if chars else None, length=lengths, name=name)

    return parse


def _list_parser(name: str, item: object, rules: tuple[object, ...]) -> Parser:
    length, count = _find(rules, Length), _find(rules, Count) or Count()
    if length and (length.high is not None or _find(rules, Count)):
        raise TypeError(f"{name}: a list takes one exact Length, or else a Count")
    parse_item = parser(f"each of {name}", item)
    bounds = integer_range(item)

    def parse(reader: Reader, owner: object) -> object:
        if length:
            size = resolve(length.low, owner)
        else:
            low, high = resolve(count.low, owner) or 0, resolve(count.high, owner)
            size = reader.int(low, high, f"the count of {name}")
        if bounds:
            return reader.ints(size, resolve(bounds.low, owner), resolve(bounds.high, owner), name)
        return [parse_item(reader, owner) for _ in range(size)]

    return parse


def _lengths(length: Length, owner: object) -> tuple[int, int]:
    low = resolve(length.low, owner)
    return low, low if length.high is None else resolve(length.high, owner)


def _unwrap(annotation: object) -> tuple[object, tuple[object, ...]]:
    if typing.get_origin(annotation) is Annotated:
        base, *rules = typing.get_args(annotation)
        return base, tuple(rules)
    return annotation, ()


def _find(rules: tuple[object, ...], kind: type[_Rule]) -> _Rule | None:
    return next((rule for rule in reversed(rules) if isinstance(rule, kind)), None)
