"""The stored form of one judged test. `docs/transcripts.md` describes it."""

import json
import sys
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from judge.protocol.budget import KeywordCount
from judge.protocol.exchanges import Exchanges, packed, unpacked
from judge.protocol.places import Frame, Where
from judge.protocol.recording import Recording
from judge.protocol.rejections import Difference
from judge.protocol.verdict import Verdict

VERSION = 2
MAGIC = b"judge-transcript "
_SECTIONS = ("input", "answer", "solution", "judge", "order", "turns", "continued")
_SECTIONS_OF = {1: _SECTIONS[:5], 2: _SECTIONS}
_MOST_RUNS = 1 << 16
_LARGEST_NUMBER = (1 << 63) - 1
_MOST_LINES = 20  # of source
_KINDS = {str: "a string", int: "a whole number", bool: "true or false", list: "a list"}

_Value = TypeVar("_Value")


class DamagedTranscript(ValueError):
    """The message says what is wrong with the file."""


class Header(NamedTuple):
    """Its types have been checked, but its texts are a stranger's: escape them to show them.

    The stored `problem_path` is left out on purpose, so that nothing can be loaded from it.
    """

    problem: str
    interactive: bool
    solution: str
    language: str
    test: str
    verdict: Verdict
    reason: str
    message: str
    hints: tuple[str, ...]
    queries: int | None
    query_limit: int | None
    cpu_ms: int
    memory_kib: int
    marked_query: int | None
    difference: Difference | None
    stderr: str
    traceback: str
    points: float | None = None
    where: Where = Where()
    keyword_counts: tuple[KeywordCount, ...] = ()
    group: str = ""


class Transcript(NamedTuple):
    header: Header
    input: bytes
    answer: bytes  # of a batch test
    exchanges: Exchanges


def encode(
    header: Mapping[str, object], test: bytes, answer: bytes, recording: Recording
) -> Iterator[bytes]:
    """The file, block by block, so that a long dialogue is never in memory at once."""
    tapes = recording.solution, recording.judge, recording.order
    later = packed(recording.turns), packed(recording.continued)
    version = 2 if any(later) else 1  # the oldest that can hold it
    lengths = len(test), len(answer), *map(len, tapes), *map(len, later)
    sizes = dict(zip(_SECTIONS_OF[version], lengths, strict=False))
    layout = {"sections": sizes, "restarts": recording.restarts}
    head = b"%s%d\n%s\n" % (MAGIC, version, json.dumps({**header, **layout}).encode())
    parts: list[Iterable[bytes]] = [(head, test, answer), *(it.blocks() for it in tapes), later]
    checksum = 0
    for part in parts:
        for block in part:
            checksum = zlib.crc32(block, checksum)
            yield block
    yield b"\n%08x\n" % checksum


def fields_of(data: bytes) -> dict[str, object]:
    """The header of a file that judge has just written, as `amended` takes it."""
    return dict(json.loads(data.split(b"\n", 2)[1]))


def amended(data: bytes, changes: Mapping[str, object]) -> list[bytes]:
    """The blocks of the same file with these fields in its header."""
    first, fields, sections = data[:-10].split(b"\n", 2)
    head = b"%s\n%s\n" % (first, json.dumps({**json.loads(fields), **changes}).encode())
    return [head, sections, b"\n%08x\n" % zlib.crc32(sections, zlib.crc32(head))]


def decode(data: bytes) -> Transcript:
    first, _, _ = data[:40].partition(b"\n")
    version = first.removeprefix(MAGIC).strip()
    if not first.startswith(MAGIC) or not version.isdigit():
        raise DamagedTranscript("this is not a judge transcript")
    if int(version) > VERSION:
        raise DamagedTranscript(f"it has format {int(version)}; upgrade judge to open it")
    if first.endswith(b"\r"):
        raise DamagedTranscript("its line ends were converted; copy it as a binary file")
    if data[-10:] != b"\n%08x\n" % zlib.crc32(memoryview(data)[:-10]):
        raise DamagedTranscript("the transcript is cut off or was changed")
    try:
        return _decode_body(data, len(first) + 1, max(int(version), 1))
    except (ValueError, RecursionError) as error:
        cause = error if isinstance(error, DamagedTranscript) else "it is not JSON"
        raise DamagedTranscript(f"the transcript's header is invalid: {cause}") from None


def _decode_body(data: bytes, start: int, version: int) -> Transcript:
    offset = data.index(b"\n", start) + 1
    fields = _checked(json.loads(data[start:offset]), dict, "it")
    sections = []
    for name in _SECTIONS:
        is_stored = name in _SECTIONS_OF[version]
        size = _field(_field(fields, "sections", dict), name, int) if is_stored else 0
        sections.append(data[offset : offset + size])
        offset += size
    if offset > len(data) - 10:
        raise DamagedTranscript("the sections are longer than the file")
    test, answer, solution, judge, order, turns, continued = sections
    for name, section, unit in (
        ("order", order, 4),
        ("turns", turns, 16),
        ("continued", continued, 4),
    ):
        if len(section) % unit:
            raise DamagedTranscript(f'the size of "{name}" must be a multiple of {unit}')
    restarts, marks, numbers = _restarts(fields), unpacked(turns), unpacked(continued)
    _check_turns(marks, len(restarts))
    exchanges = Exchanges(solution, judge, order, restarts, marks, numbers)
    if numbers and not (_is_sorted(numbers) and numbers[0] > 0 and numbers[-1] <= exchanges.count):
        raise DamagedTranscript('"continued" must name queries, in order')
    return Transcript(_header(fields), test, answer, exchanges)


def _check_turns(turns: Sequence[int], last_pass: int) -> None:
    if not all(_is_sorted(turns[column::4]) for column in range(3)):
        raise DamagedTranscript("the turns are out of order")
    highest = dict(sorted(zip(turns[2::4], turns[3::4], strict=True)))  # copy, by pass
    if turns and (turns[-2] > last_pass or sum(highest.values()) > _MOST_RUNS):
        raise DamagedTranscript("a turn names a pass or a copy that there cannot be")


def _is_sorted(numbers: Sequence[int]) -> bool:
    return list(numbers) == sorted(numbers)


def _header(fields: dict[str, Any]) -> Header:
    test = _field(fields, "test", dict)
    if (verdict := _field(test, "verdict", str)) not in Verdict.__members__:
        raise DamagedTranscript(f'"verdict" must be one of {", ".join(Verdict)}')
    difference = _optional(fields, "difference", dict)
    return Header(
        problem=_field(fields, "problem", str),
        interactive=_field(fields, "interactive", bool),
        solution=_field(fields, "solution", str),
        language=_field(fields, "language", str),
        test=_field(test, "name", str),
        verdict=Verdict(verdict),
        reason=_optional(test, "reason", str) or "",
        message=_field(test, "message", str),
        hints=tuple(_checked(hint, str, "a hint") for hint in _field(test, "hints", list)),
        queries=_optional(test, "queries", int),
        query_limit=_optional(test, "query_limit", int),
        cpu_ms=_field(test, "cpu_ms", int),
        memory_kib=_field(test, "memory_kib", int),
        marked_query=_optional(fields, "marked_query", int),
        difference=None if difference is None else _difference(difference),
        stderr=_field(fields, "stderr", str),
        traceback=_field(fields, "traceback", str),
        points=_points(test.get("points")),
        where=_where(fields),
        keyword_counts=tuple(map(_keyword_count, _optional(test, "query_limits", list) or ())),
        group=_optional(fields, "group", str) or "",
    )


def _keyword_count(item: object) -> KeywordCount:
    fields = _checked(item, dict, "a query limit")
    queries, limit = _field(fields, "queries", int), _field(fields, "limit", int)
    return KeywordCount(_field(fields, "keyword", str), queries, limit)


def _where(fields: dict[str, Any]) -> Where:
    frames = [_checked(each, dict, "a frame") for each in _optional(fields, "where", list) or ()]
    around = _pairs(_optional(fields, "where_around", list) or [], str, "a source line")
    return Where(
        tuple(
            Frame(
                _field(each, "file", str),
                _field(each, "line", int),
                _field(each, "function", str),
                _field(each, "text", str),
            )
            for each in frames[:_MOST_LINES]
        ),
        _optional(fields, "where_remark", str) or "",
        tuple(around[:_MOST_LINES]),
    )


def _pairs(items: list[object], kind: type[_Value], what: str) -> list[tuple[int, _Value]]:
    pairs = [_checked(item, list, what) for item in items]
    if any(len(pair) != 2 for pair in pairs):
        raise DamagedTranscript(f"{what} must be a pair")
    return [(_checked(first, int, what), _checked(second, kind, what)) for first, second in pairs]


def _points(value: object) -> float | None:
    if value is None or (isinstance(value, int | float) and abs(value) <= sys.float_info.max):
        return value
    raise DamagedTranscript('"points" must be a number')


def _difference(fields: dict[str, Any]) -> Difference:
    line, token = _field(fields, "line", int), _field(fields, "token", int)
    return Difference(line, token, _field(fields, "expected", str), _field(fields, "found", str))


def _restarts(fields: dict[str, Any]) -> list[tuple[int, int]]:
    restarts = _pairs(_field(fields, "restarts", list), int, "a restart")
    if restarts != sorted(restarts):
        raise DamagedTranscript("the restarts are out of order")
    return restarts


def _optional(fields: dict[str, Any], name: str, kind: type[_Value]) -> _Value | None:
    return None if fields.get(name) is None else _field(fields, name, kind)


def _field(fields: dict[str, Any], name: str, kind: type[_Value]) -> _Value:
    return _checked(fields.get(name), kind, f'"{name}"')


def _checked(value: object, kind: type[_Value], what: str) -> _Value:
    if type(value) is not kind or (isinstance(value, int) and not 0 <= value <= _LARGEST_NUMBER):
        raise DamagedTranscript(f"{what} must be {_KINDS.get(kind, 'an object')}")
    return value
