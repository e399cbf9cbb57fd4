"""One transcript as a self-contained web page. The script in `page/` draws the moving parts."""

import base64
import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from html import escape
from pathlib import Path
from string import Template

from judge.engine.problem import Problem
from judge.errors import JudgeError
from judge.files import save
from judge.protocol.places import Frame, Where
from judge.protocol.scoring import PARTIAL, percent
from judge.protocol.text import printable, shorten
from judge.protocol.transcript import Header, Transcript
from judge.protocol.verdict import TITLES, Verdict
from judge.report.failure import remarks_title
from judge.report.packing import packed_dialogue, packed_snapshots
from judge.report.where import source_lines
from judge.units import KIB, format_duration, format_size
from judge.workflows.selection import line_count
from judge.workflows.snapshots import Snapshot, snapshots_of

_ASSETS = Path(__file__).with_name("page")
_LISTING_LINES = 120
_LISTING_WIDTH = 160
_LONGEST_TEXT = 17_000
_MOST_HINTS = 10


def write_page(
    transcript: Transcript, target: Path, load: Callable[[], Problem], *, must_replay: bool = False
) -> str:
    """Returns why the page has no hidden state, if the problem could not replay the run."""
    try:
        snapshots = snapshots_of(load(), transcript) if transcript.header.interactive else []
        note = ""
    except JudgeError as error:
        if must_replay:
            raise
        snapshots, note = [], str(error)
    save(target, _page(transcript, snapshots, note))
    return note


def _page(transcript: Transcript, snapshots: Sequence[Snapshot], note: str) -> bytes:
    header = transcript.header
    script, style = asset("charts.js") + asset("player.js"), asset("style.css")
    data = _data(transcript, snapshots) if header.interactive else None
    is_partial = header.verdict == Verdict.AC and header.score < 1
    text = Template(asset("page.html")).substitute(
        policy=policy_for(script, style),
        style=style,
        script=script,
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
        badge=percent(header.score) if is_partial else header.verdict,
        title=PARTIAL if is_partial else TITLES[header.verdict],
        problem=_line(header.problem),
        test=_line(header.test),
        cause="".join(_cause(header, note)),
        figures="".join(
            f"<div><dt>{name}</dt><dd>{it}</dd></div>" for name, it in _figures(header)
        ),
        where="".join(_where(header.where)),
        player=asset("player.html") if header.interactive else "",
        listings="".join(_listings(transcript)),
    )
    return text.encode()


def _data(transcript: Transcript, snapshots: Sequence[Snapshot]) -> dict[str, object]:
    header, count = transcript.header, transcript.exchanges.count
    marked = None if header.marked_query is None else min(header.marked_query, count)
    return {
        "count": count,
        "marked": marked,
        "queries": header.queries,
        "limit": header.query_limit,
        "dialogue": packed_dialogue(transcript.exchanges, count if marked is None else marked),
        "timeline": packed_snapshots(snapshots),
    }


def _cause(header: Header, note: str) -> Iterator[str]:
    if header.message:
        yield f'<p class="message">{_line(header.message, 1000)}</p>'
    for hint in header.hints[:_MOST_HINTS]:
        yield f'<p class="hint"><b>Hint</b> {_line(hint, 1000)}</p>'
    if difference := header.difference:
        yield (
            f'<dl class="difference"><dt>Line {difference.line}, expected</dt>'
            f"<dd>{_line(difference.expected or '(nothing)')}</dd>"
            f"<dt>found</dt><dd>{_line(difference.found or '(nothing)')}</dd></dl>"
        )
    if note:
        yield f'<p class="note">The hidden state is not shown: {_line(note, 1000)}</p>'


def _where(where: Where) -> Iterator[str]:
    if not where.frames:
        yield from [f'<p class="note">{_line(where.remark, 400)}</p>'] if where.remark else []
        return
    first, *callers = where.frames
    name = (
        f" <small>in {_line(first.function)}</small>"
        if first.function not in ("", "<module>")
        else ""
    )
    yield f'<section class="card" id="where"><h2><span>{_place(first)}{name}</span></h2><pre>'
    for number, text in source_lines(where):
        yield _listed(number, text, first.line)
    yield f'</pre><p class="remark">{_line(where.remark, 400)}</p>'
    for frame in callers:
        yield f'<p class="note">called from {_place(frame)} <code>{_line(frame.text)}</code></p>'
    yield "</section>"


def _place(frame: Frame) -> str:
    return f"{_line(frame.file.rpartition('/')[2])}:{frame.line}"


def _figures(header: Header) -> Iterator[tuple[str, str]]:
    yield "Solution", _line(header.solution.rpartition("/")[2])  # a shared page needs no folders
    yield "Language", _line(header.language)
    if header.group:
        yield "Group", _line(header.group)
    if header.queries is not None:
        limit = "" if header.query_limit is None else f" <small>of {header.query_limit:,}</small>"
        yield "Queries", f"{header.queries:,}{limit}"
    for keyword, used, most in header.keyword_counts[:_MOST_HINTS]:
        yield f"Queries “{_line(keyword, 20)}”", f"{used:,} <small>of {most:,}</small>"
    yield "CPU time", format_duration(header.cpu_ms / 1000)
    yield "Memory", format_size(header.memory_kib * KIB)


def _listings(transcript: Transcript) -> Iterator[str]:
    header = transcript.header
    parts = [("Input", _numbered(transcript.input, 0))]
    if not header.interactive:
        marked = header.difference.line if header.difference else 0
        parts.append(("Output", _numbered(transcript.exchanges.solution, marked) or "(nothing)"))
        parts.append(("Expected", _numbered(transcript.answer, marked)))
    for title, text in (
        ("Stderr", header.stderr),
        (remarks_title(header.verdict), header.traceback),
    ):
        parts.append((title, escape(printable(text.strip("\n"), multiline=True)[:_LONGEST_TEXT])))
    for title, body in parts:
        if body:
            yield f'<section class="card"><h2>{title}</h2><pre tabindex="0">{body}</pre></section>'


def _numbered(data: bytes, marked: int) -> str:
    """The lines from a little before the marked one."""
    total = line_count(data)
    skipped = max(min(marked, total) - 6, 0) if marked > 12 else 0
    lines = data.split(b"\n", skipped + _LISTING_LINES)[:total][skipped : skipped + _LISTING_LINES]
    rows = [
        _listed(number, line[:1000].rstrip().expandtabs(4), marked)
        for number, line in enumerate(lines, skipped + 1)
    ]
    if rest := total - skipped - len(lines):
        rows.append(f'<span class="line note">… and {rest:,} more</span>')
    return "".join(rows)


def _listed(number: int, text: str | bytes, marked: int) -> str:
    kind = "line bad" if number == marked else "line"
    start = f'<span class="{kind}" data-line="{number}">'
    return f"{start}{escape(shorten(text, _LISTING_WIDTH))}</span>"


def _line(text: str, width: int = 200) -> str:
    return escape(shorten(text, width))


def asset(name: str) -> str:
    return (_ASSETS / name).read_text(encoding="utf-8")


def policy_for(script: str, style: str) -> str:
    """Lets a page run these two, and load nothing."""
    return f"default-src 'none'; script-src {_digest(script)}; style-src {_digest(style)}"


def _digest(text: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"
