"""`hosting` for problems that outside programs judge."""

from pathlib import Path

from judge.engine.faults import Fault
from judge.engine.outside.bench import Bench
from judge.engine.outside.conversation import ChannelPlayer, Scribe, Seat, converse
from judge.engine.outside.play import answer_for
from judge.engine.outside.workroom import workroom, written
from judge.errors import ProblemError
from judge.formats.problem import Problem, Test
from judge.protocol.dialogue import Channel
from judge.protocol.recording import Recording
from judge.protocol.rejections import Halted, WrongAnswer
from judge.protocol.verdict import Facts, Finding
from judge.workflows.hosting import Held, rejected


def hold_outside(
    problem: Problem, test: Test, data: bytes, channel: Seat, desk: Path | None = None
) -> Held:
    """For workers only. `desk` is the solution's working folder."""
    player, scribe = ChannelPlayer(channel), Scribe(Recording())
    try:
        with workroom() as room:
            bench = Bench(problem, test, data, answer_for(problem, test, data), room)
            if bench.rules.interactor:
                converse(bench, player, scribe)
                bench.check(bench.log)
            elif not _check_passes(bench, channel, problem.limits.output, desk):
                return Held(Facts(excess=Finding("output-limit", "the output is over its limit")))
        held = Held(score=bench.score)
    except WrongAnswer as error:
        error.cut_short |= not problem.is_interactive  # a crash comes first, as in a batch run
        held = Held(rejected(error))
    except Fault as fault:
        if not len(scribe.recording.solution) and not len(scribe.recording.judge):
            raise ProblemError(f"{fault}\n{fault.traceback}".rstrip()) from None
        held = Held(Facts(fault=fault.finding))
    except Halted:
        held = Held(halted=True)
    return held._replace(unsent=player.unsent, spent=scribe.lines)


def _check_passes(bench: Bench, channel: Channel, limit: int, desk: Path | None) -> bool:
    """False if the output is over the limit. A lone pass has been given its input already."""
    while True:
        channel.close_input()
        output, data = bytearray(), bench.input if bench.rules.passes > 1 else b""
        while chunk := channel.exchange(data):
            output += chunk
            data = b""
            if len(output) > limit:
                return False
        name = bench.rules.output_file
        bench.check((written(desk / name) if desk and name else None) or bytes(output))
        if not bench.advance():
            return True
        channel.restart()
