"""The stored form of one judged test. `docs/transcripts.md` describes it."""

import json
import zlib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from judge.protocol.exchanges import Exchanges
from judge.protocol.recording import Recording

VERSION = 1
MAGIC = b"judge-transcript "
_SECTIONS = ("input", "answer", "solution", "judge", "order")


class DamagedTranscript(ValueError):
    """The message says what is wrong with the file."""


class Transcript(NamedTuple):
    header: Mapping[str, Any]
    input: bytes
    answer: bytes  # of a batch test
    exchanges: Exchanges


def encode(
    header: Mapping[str, object], test: bytes, answer: bytes, recording: Recording
) -> Iterator[bytes]:
    """The file, block by block, so that a long dialogue is never in memory at once."""
    tapes = recording.solution, recording.judge, recording.order
    sizes = dict(zip(_SECTIONS, (len(test), len(answer), *map(len, tapes)), strict=True))
    layout = {"sections": sizes, "restarts": recording.restarts}
    head = b"%s%d\n%s\n" % (MAGIC, VERSION, json.dumps({**header, **layout}).encode())
    parts: list[Iterable[bytes]] = [(head, test, answer), *(tape.blocks() for tape in tapes)]
    checksum = 0
    for part in parts:
        for block in part:
            checksum = zlib.crc32(block, checksum)
            yield block
    yield b"\n%08x\n" % checksum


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
        return _decode_body(data, len(first) + 1)
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
        raise DamagedTranscript("the transcript's header is invalid") from None


def _decode_body(data: bytes, start: int) -> Transcript:
    offset = data.index(b"\n", start) + 1
    header = json.loads(data[start:offset])
    sections = []
    for name in _SECTIONS:
        size = _whole_number(header["sections"][name])
        sections.append(data[offset : offset + size])
        offset += size
    if offset > len(data) - 10:
        raise ValueError("the sections are longer than the file")
    restarts = [(_whole_number(ours), _whole_number(theirs)) for ours, theirs in header["restarts"]]
    if restarts != sorted(restarts):
        raise ValueError("the restarts are out of order")
    test, answer, solution, judge, order = sections
    return Transcript(header, test, answer, Exchanges(solution, judge, order, restarts))


def _whole_number(value: object) -> int:
    if type(value) is not int or value < 0:
        raise ValueError("not a whole number")
    return value
