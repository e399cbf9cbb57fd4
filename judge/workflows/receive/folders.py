"""Writes a received problem to a folder that did not exist."""

import itertools
import json
import re
import shutil
import textwrap
from pathlib import Path
from typing import NamedTuple

from judge.errors import UsageError
from judge.workflows.receive.task import Task

_INTERACTOR = Path(__file__).parents[2] / "templates" / "received" / "interactor.py"


class Arrival(NamedTuple):
    task: Task
    folder: Path


def save_task(task: Task, home: Path) -> Arrival:
    """All of it or nothing."""
    files, folder = _files(task), None
    try:
        folder = _new_folder(home, "-".join(re.findall(r"[^\W_]+", task.name))[:50].rstrip("-"))
        for name, data in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
    except OSError as error:
        if folder:
            shutil.rmtree(folder, ignore_errors=True)
        raise UsageError(f"{folder or home}: {(error.strerror or '').lower()}") from None
    return Arrival(task, folder)


def _new_folder(home: Path, word: str) -> Path:
    word = word or "problem"
    for number in itertools.count(1):
        folder = home / (word if number == 1 else f"{word}-{number}")
        try:
            folder.mkdir()
            break
        except FileExistsError:
            continue
    return folder


def _files(task: Task) -> dict[str, bytes]:
    files = {"problem.toml": _settings(task).encode()}
    for number, (given, answer) in enumerate(task.samples, 1):
        files[f"tests/sample/{number}.in"] = given
        if not task.interactive:
            files[f"tests/sample/{number}.ans"] = answer
    if task.interactive:
        files["interactor.py"] = _INTERACTOR.read_bytes()
        files["statement.md"] = _sides(task).encode()
    return files


def _settings(task: Task) -> str:
    texts = {"title": task.name, "source": ", ".join(filter(None, (task.group, task.url)))}
    lines = [f"{key} = {json.dumps(text, ensure_ascii=False)}" for key, text in texts.items()]
    lines += ["", "[limits]"]
    if task.time_ms:
        lines.append(f'time = "{task.time_ms / 1000:.10g}s"')
    if task.memory_mb:
        lines.append(f'memory = "{task.memory_mb:.10g}MiB"')
    return "\n".join(("format = 1", *lines, ""))


def _sides(task: Task) -> str:
    parts = ["The two sides of each sample. The order in which they spoke was not received.\n"]
    for number, sides in enumerate(task.samples, 1):
        for who, text in zip(("the judge", "the solution"), sides, strict=True):
            parts += [f"## Sample {number}: {who}\n", textwrap.indent(text.decode(), "    ")]
    return "\n".join(parts)
