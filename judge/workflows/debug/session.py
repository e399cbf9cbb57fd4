"""Gives the terminal to the debugger, while a worker judges each run that the debugger starts."""

import json
import os
import signal
import socket
import subprocess
import tempfile
from pathlib import Path
from typing import IO, NamedTuple, NoReturn

from judge.engine import batch
from judge.engine.faults import Fault
from judge.engine.materials import answer_of, input_of
from judge.engine.outside.play import answer_for
from judge.engine.outside.solution import files_for, lay_out
from judge.engine.outside.tools import require_judges
from judge.errors import JudgeError
from judge.formats.problem import BatchRules, OutsideRules, Problem, Test
from judge.languages.program import Program
from judge.process import pool
from judge.protocol.rejections import Halted, WrongAnswer
from judge.protocol.script import Script
from judge.protocol.verdict import Facts, Finding, Ruling, decide
from judge.workflows.debug.debuggee import Debuggee, Describe
from judge.workflows.debug.debuggers import launch_of
from judge.workflows.debug.inside.judge_link import VARIABLE
from judge.workflows.hosting import Held, hold, rejected
from judge.workflows.hosting_outside import hold_outside


class Sitting(NamedTuple):
    problem: Problem
    test: Test
    program: Program  # a debug build
    memory: int
    break_at: int | None
    describe: Describe  # words the exchanges since the last prompt, and the verdict


class LastRun(NamedTuple):
    ruling: Ruling | None = None  # if it came to one
    written: int = 0  # queries


def debug(sitting: Sitting, keyboard: IO[bytes] | None) -> LastRun:
    ours, theirs = socket.socketpair()
    with ours, theirs, tempfile.TemporaryDirectory(prefix="judge-") as scratch, pool.Pool(1) as one:
        data = one.call(_checked_input, sitting.problem, sitting.test)
        one.submit("host", _host, sitting, data, ours.fileno(), Path(scratch))
        ours.close()
        arguments = sitting.test.extras.arguments
        launch = launch_of(sitting.program, sitting.memory, scratch, sitting.break_at, arguments)
        if isinstance(rules := sitting.problem.rules, OutsideRules):
            lay_out(Path(scratch), files_for(sitting.program, sitting.test), rules, data)
        settings = {
            "socket": theirs.fileno(),
            "env": launch.env,
            "scratch": scratch,
            "stack": sitting.memory,
            "break_at": sitting.break_at,
            "language": sitting.program.source.language.family,
            "again": launch.argv,
        }
        env = os.environ | {VARIABLE: json.dumps(settings), "SHELL": "/bin/sh"}
        interrupt = signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is the debugger's
        try:
            with subprocess.Popen(
                launch.argv, stdin=keyboard, env=env, pass_fds=[theirs.fileno()]
            ) as debugger:
                return _attend(one, debugger)
        finally:
            signal.signal(signal.SIGINT, interrupt)


def _attend(workers: pool.Pool, debugger: subprocess.Popen[bytes]) -> LastRun:
    last = LastRun()
    try:
        while True:
            is_over = debugger.poll() is not None
            message = workers.wait(0.05)
            if message is None and is_over:
                return last
            if message is None:
                continue
            if message.kind == "lost":
                raise JudgeError(pool.describe_loss(message.value))
            if message.kind == "failed":
                raise message.value
            last = message.value
    finally:
        debugger.terminate()


def _checked_input(problem: Problem, test: Test) -> bytes:
    """Finds an invalid input before the debugger has started."""
    data = input_of(problem, test)
    if isinstance(problem.rules, OutsideRules):
        require_judges(problem)
        answer_for(problem, test, data)
    elif problem.is_interactive:
        hold(problem, test, data, Script(pause=True))
    return data


def _host(sitting: Sitting, data: bytes, link: int, desk: Path) -> NoReturn:
    problem, test, rules = sitting.problem, sitting.test, sitting.problem.rules
    answer = answer_of(problem, rules, test, data) if isinstance(rules, BatchRules) else b""
    has_passes = isinstance(rules, OutsideRules) and rules.passes > 1
    debuggee = Debuggee(
        socket.socket(fileno=link),
        sitting.describe,
        None if problem.is_interactive or has_passes else data,
        None if sitting.program.source.language.family == "python" else sitting.break_at,
    )
    while True:
        debuggee.begin()
        pool.note(LastRun())
        if isinstance(rules, BatchRules):
            held = _check_output(sitting, rules, data, answer, debuggee)
        elif isinstance(rules, OutsideRules):
            held = hold_outside(problem, test, data, debuggee, desk)
        else:
            held = hold(problem, test, data, debuggee, lambda: debuggee.waits)
        _conclude(held, debuggee)


def _check_output(
    sitting: Sitting, rules: BatchRules, data: bytes, answer: bytes, debuggee: Debuggee
) -> Held:
    output = bytearray()
    try:
        while chunk := debuggee.exchange(b""):
            output += chunk
            if len(output) > sitting.problem.limits.output:
                return Held(Facts(excess=Finding("output-limit", "the output is over its limit")))
        if debuggee.finish(b"") != 0:
            return Held(halted=True)
        batch.check(sitting.problem, rules, sitting.test, data, bytes(output), answer)
    except Halted:
        return Held(halted=True)
    except WrongAnswer as error:
        return Held(rejected(error))
    except Fault as fault:
        return Held(Facts(fault=fault.finding))
    return Held()


def _conclude(held: Held, debuggee: Debuggee) -> None:
    def announce(facts: Facts) -> None:
        debuggee.ruling = decide(facts)
        pool.note(LastRun(debuggee.ruling, debuggee.written))

    if any(held.facts._replace(ending=None)):
        announce(held.facts)
        debuggee.finish(held.unsent, interrupt=True)
    elif status := debuggee.finish(held.unsent):
        announce(held.facts._replace(crash=_crash(status)))
    elif status == 0 and not held.halted:
        announce(held.facts)


def _crash(status: int) -> Finding:
    if status < 0:
        return Finding("signal", f"the solution got {signal.Signals(-status).name}")
    return Finding("exit-code", f"the solution failed with exit code {status}")
