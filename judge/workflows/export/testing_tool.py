"""Writes the testing tool: one Python file that holds the referee and a part of judge."""

import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from judge.engine.limits import LONGEST_DIALOGUE
from judge.engine.materials import answer_of, input_of
from judge.engine.parameters import parameters_of
from judge.engine.problem import Problem
from judge.errors import ProblemError, UsageError
from judge.protocol.text import printable
from judge.workflows.export import own_code, runtime
from judge.workflows.export.plan import Plan
from judge.workflows.export.rehearsal import run_exported
from judge.workflows.export.tool_contents import ToolContents, tool_contents

NAME = "testing_tool.py"
_PATIENCE = 5.0  # seconds on top of the time limit, since a contestant's machine may be slow
_HELP = """Tests a solution to "{title}" on one input.

    python3 {name} -f TEST ./solution
    python3 {name} -f TEST python3 solution.py
    python3 {name} -f TEST java Solution

{shown}
The exit code is 0 if the solution passes, 1 if it does not, 2 if the command or
the test is wrong, and 3 if this tool fails. It checks no time or memory limit.
It needs Python 3.{minor} or later, and nothing else.
"""
_DIALOGUE = 'TEST is what the judge reads. Lines with "<" are the judge\'s, and with ">" yours.'
_BATCH = "The right output must lie beside the test: 1.ans for 1.in."
_TOOL = """#!/usr/bin/env python3
# -*- coding: utf-8 -*-
{help}

import sys

# A solution beside this file may be called queue.py or random.py.
if not (getattr(sys.flags, "isolated", 0) or getattr(sys.flags, "safe_path", 0)):
    del sys.path[0]
{starter}

def main():
    import os, shutil, tempfile

    root = os.path.realpath(tempfile.mkdtemp(prefix="testing-tool-"))
    try:
        for name, content in FILES.items():
            path = os.path.join(root, *name.split("/"))
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(path, "wb") as file:
                file.write(content if isinstance(content, bytes) else content.encode())
        return start(root)
    finally:
        shutil.rmtree(root, ignore_errors=True)


# The rules of the problem come first. The rest is the same for every problem.
FILES = {{}}

{files}

if __name__ == "__main__":
    sys.exit(main())
"""


def write(plan: Plan, target: Path) -> Iterator[str]:
    """Yields what the setter should know."""
    problem, referee = plan.problem, plan.problem.referee
    for program in referee.programs:
        cause = "a testing tool is one Python file, so it cannot hold a program of its own"
        raise UsageError(f"{program.source.path}: {cause}; write the {program.role} with judge")
    settings = runtime.referee_settings(problem)
    held = tool_contents(problem, settings, plan.tool)
    settings |= _settings(plan, held)
    files = {f"problem/{name}": content for name, content in held.files.items()}
    files |= runtime.settings_file(settings) | runtime.judge_files("tool")
    minor, note = own_code.oldest_python(held.trees)
    about = {"title": printable(problem.title or problem.name), "name": printable(target.name)}
    shown = _DIALOGUE if referee.interactive else _BATCH
    text = _TOOL.format(
        help=_literal(_HELP.format(**about, shown=shown, minor=minor).encode()),
        starter=runtime.starter("tool", minor),
        files="\n".join(f"FILES[{name!a}] = {_literal(files[name])}\n" for name in files),
    )
    target.write_text(text, "utf-8")
    target.chmod(0o755)
    _rehearse(problem, target)
    yield from held.notes
    if note:
        yield note


def _settings(plan: Plan, held: ToolContents) -> dict[str, object]:
    problem, limits = plan.problem, plan.limits
    declared = ("", *(group.name for group in problem.groups))
    groups = {
        name: rules | {"parameters": held.used(parameters_of(problem.parameters, name))}
        for name, rules in runtime.group_settings(problem).items()
        if name in declared
    }
    slowest = max((test.time_limit or 0 for test in problem.tests), default=0)
    is_open = problem.referee.interactive and not limits.strict_output
    settings: dict[str, object] = {
        "groups": groups,
        "timeout": limits.time * max(slowest / problem.limits.time, 1) + _PATIENCE,
        "most_output": LONGEST_DIALOGUE if is_open else limits.output,
        "tidy_input": problem.tidy_input,
        "needs_answer": problem.referee.needs_answer,
        "lacks_validator": bool(problem.validator and not held.validator),
    }
    return settings | ({"validator": [held.validator, "validate"]} if held.validator else {})


def _literal(content: bytes) -> str:
    """Text stays readable, and survives a change of the tool's line ends."""
    text = content.decode(errors="replace")
    if (
        text.encode() != content
        or not text.endswith("\n")
        or not text.replace("\n", "").isprintable()
    ):
        return repr(content)
    return "'''\\\n" + text.replace("\\", "\\\\").replace("'''", r"\'\'\'") + "'''"


def _rehearse(problem: Problem, tool: Path) -> None:
    """Runs it with a solution that says nothing, to find what its code misses in there."""
    for test in problem.tests[:1]:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "1.in").write_bytes(data := input_of(problem, test))
            Path(folder, "1.ans").write_bytes(answer_of(problem, test, data))
            chosen = [f"-g{it.name}" for it in problem.groups if it.name == test.group]
            command = [sys.executable, "-IS", str(tool), *chosen, "-qf", "1.in", "true"]
            done = run_exported(f"{problem.path}: its testing tool", command, folder)
        if done.returncode > 1 or not done.stdout:
            said = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise ProblemError(f'{problem.path}: its testing tool fails on "{test.name}": {said}')
