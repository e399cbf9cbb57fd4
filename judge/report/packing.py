"""Fits a dialogue and its hidden states into a page of under 5 MB, whatever their size."""

import base64
import json
import zlib
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from judge.protocol.exchanges import Exchanges, Row
from judge.protocol.text import shorten
from judge.workflows.snapshots import Bars, Snapshot

_BLOCK = 1000  # queries
_DIALOGUE_BYTES = 3_800_000
_SNAPSHOT_BYTES = 700_000
_MOST_BLOCKS = 1001
_MOST_CHARACTERS = 40_000_000  # which a browser has to hold once it has unpacked them
_LONGEST_LINE = 300
_LONGEST_RECORD = 600
_RESTART, _COPY = "\x01", "\x02"  # no line has these or a tab, since they are made printable


def packed_dialogue(exchanges: Exchanges, focus: int) -> dict[str, object]:
    """Blocks of records, one a query. Those far from the start and the focus go first."""
    focus //= _BLOCK
    indices = range(exchanges.count // _BLOCK + 1)
    wanted = sorted(indices, key=lambda index: min(index + 0.5, abs(index - focus)))
    blocks, size, characters = {}, 0, 0
    for index in wanted[:_MOST_BLOCKS]:
        rows = exchanges.rows(index * _BLOCK, (index + 1) * _BLOCK - 1)
        groups = groupby(rows, attrgetter("number"))
        records = {number: _record(group) for number, group in groups}
        text = "\n".join(({0: ""} | records if index == 0 else records).values())
        block = _pack(text)
        size, characters = size + len(block), characters + len(text)
        if size > _DIALOGUE_BYTES or characters > _MOST_CHARACTERS:
            break
        blocks[index] = block
    return {"size": _BLOCK, "blocks": blocks}


def packed_snapshots(snapshots: Sequence[Snapshot]) -> str:
    """Each snapshot as its changes to the one before. Snapshots are dropped until the rest fit."""
    while True:
        states = [{}, *(snapshot.state for snapshot in snapshots)]
        changes = [
            (snapshot.query, snapshot.spent, snapshot.limit, _changes(before, snapshot.state))
            for before, snapshot in zip(states, snapshots, strict=False)
        ]
        packed = _pack(json.dumps(changes, separators=(",", ":")))
        if len(packed) <= _SNAPSHOT_BYTES:
            return packed
        snapshots = [*snapshots[: -1 : 1 + len(packed) // _SNAPSHOT_BYTES], snapshots[-1]]


def _record(rows: Iterator[Row]) -> str:
    """The query and its replies, with tabs between them. A copy's lines start with its number."""
    record = ""
    for speaker, _, text, copy in rows:
        line = _RESTART if speaker == "restart" else shorten(text.strip(), _LONGEST_LINE)
        if speaker == "solution" and record:
            record += f" ⏎ {line}"
        else:
            record += (
                ("\t" if speaker != "solution" else "")
                + ("" if copy is None else f"{copy}{_COPY}")
                + line
            )
        if len(record) > _LONGEST_RECORD:
            return record[:_LONGEST_RECORD] + "…"
    return record


def _changes(before: dict[str, Bars | str], after: dict[str, Bars | str]) -> dict[str, object]:
    changes: dict[str, object] = dict.fromkeys(name for name in before if name not in after)
    for name, value in after.items():
        old = before.get(name)
        if value == old:
            continue
        if isinstance(value, str):
            changes[name] = value
        elif isinstance(old, Bars) and old.length == value.length:
            pairs = enumerate(zip(old.values, value.values, strict=True))
            changes[name] = [each for at, (was, now) in pairs if was != now for each in (at, now)]
        else:
            changes[name] = value._asdict()
    return changes


def _pack(text: str) -> str:
    packer = zlib.compressobj(strategy=zlib.Z_FILTERED)  # a tenth smaller on random digits
    return base64.b64encode(packer.compress(text.encode()) + packer.flush()).decode()
