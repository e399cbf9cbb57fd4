"""Tells apart the mistakes that all look like a deadlock."""

from judge.engine.diagnosis import idioms, probes
from judge.engine.diagnosis.failure import Failure
from judge.protocol.text import quote


def explain(failure: Failure) -> str:
    if stuck := stuck_line(failure):
        return stuck
    if unfinished := _unfinished_line(failure):
        return f"The solution wrote {quote(unfinished)} with no newline. End every query with one."
    last, count = failure.last_query(), failure.exchanges.count
    rows = list(failure.exchanges.rows(count, count))
    reply = rows[-1].text if rows and rows[-1].speaker == "judge" else None
    buffer = _own_buffer(failure)
    if last and reply is None:
        otherwise = f" If it does not, a later query was not flushed: {buffer} holds output back."
        return _no_reply(failure, last) + otherwise * bool(buffer)
    if cause := _cause_in_the_code(failure) or (buffer and _likely_unflushed(failure, buffer)):
        return cause
    if reply is None:
        return "The solution is waiting for input, but the judge has sent none and expects a line."
    return (
        f"The solution reads more than was sent. It has had all of the judge's last line, "
        f"{quote(reply)}, and nothing follows until it writes a query."
    )


def stuck_line(failure: Failure) -> str:
    """What a rerun on a terminal shows, for the runtimes that flush there."""

    def is_awaited(line: bytes) -> bool:
        command = failure.command_of(line)
        return command is None or command.ends or command.replies is not False

    if failure.trial.tty or failure.family in idioms.BLIND_TO_TERMINALS:
        return ""
    lines = probes.withheld_lines(failure, is_awaited)
    awaited = next(filter(is_awaited, lines), None)
    if awaited is None:
        return _no_reply(failure, lines[-1]) if lines else ""
    number = failure.exchanges.count - bool(_unfinished_line(failure)) + lines.index(awaited) + 1
    return (
        f"For query {number}, the solution wrote {quote(awaited)} but did not flush it, so it "
        f"never arrived. {_how_to_flush(failure)}"
    )


def _unfinished_line(failure: Failure) -> bytes:
    return failure.exchanges.solution.rpartition(b"\n")[2].strip()


def _cause_in_the_code(failure: Failure) -> str:
    path, exchanges = failure.trial.problem.referee.path, failure.exchanges
    if not exchanges.count:
        if idiom := failure.source_has(idioms.READS_EVERYTHING):
            return (
                f"The solution reads more than was sent: {idiom} waits for the end of the input, "
                "which does not come in a dialogue. Read one line at a time."
            )
        for line in failure.ending.stderr.split(b"\n")[-3:]:
            if (command := failure.command_of(line)) and command.keyword:
                return f"The solution wrote {quote(line)} to stderr. Queries go to stdout."
        own = path.read_bytes() if path else b""
        if not exchanges.judge and b" print(" in own:
            return (
                "The interactor sent nothing. Its print goes to your terminal; only self.send "
                "reaches the solution."
            )
    if idiom := failure.source_has(idioms.SKIPS_WHITE_SPACE):
        return (
            f"The solution reads more than was sent: the white space that ends {idiom}) makes it "
            "wait for the next token. Remove it from the format."
        )
    return ""


def _own_buffer(failure: Failure) -> str:
    pattern = idioms.OWN_BUFFER.get(failure.family)
    idiom = failure.source_has(pattern) if pattern else ""
    # Reading from cin flushes cout for as long as the two are tied.
    tied = idiom.startswith("sync_with_stdio") and not failure.source_has(
        rb"\btie\s*\(|scanf|getchar"
    )
    return "" if tied else idiom


def _likely_unflushed(failure: Failure, buffer: str) -> str:
    """Nothing, if one more line of input shows that the solution does flush."""
    hint = f"The likely cause is a query that was not flushed: {buffer} holds output back."
    hint = f"{hint} {_how_to_flush(failure)}"
    if failure.source_has(idioms.ENDL_MACRO) or not failure.source_has(idioms.ANY_FLUSH):
        return hint
    if probes.speaks_after_another_line(failure):
        return ""
    commands = failure.commands if failure.exchanges.count else ()
    mute = [each.name for each in commands if each.replies is False and not each.ends]
    example = f', as after "{mute[0]}", which has no reply' if mute else ""
    return f"{hint} If it does flush, it reads more than was sent{example}."


def _how_to_flush(failure: Failure) -> str:
    if failure.family == "cpp" and failure.source_has(idioms.ENDL_MACRO):
        return "Remove the #define of endl, which takes its flush away."
    return idioms.for_language(idioms.FLUSH, failure.family)


def _no_reply(failure: Failure, line: bytes) -> str:
    command = failure.command_of(line)
    if command and command.replies is False and not command.ends:
        return (
            f'The solution waits for a reply to {quote(line)}, but "{command.name}" has no reply. '
            "It must not read after it."
        )
    return f"The solution is reading, but the judge has no reply to {quote(line)} and expects more."
