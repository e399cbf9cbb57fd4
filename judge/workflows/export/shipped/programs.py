"""Runs the setter's own programs, and reads their verdicts."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from judge.protocol.rejections import WrongAnswer
from judge.protocol.testlib import CRASH, FULL_PARTIAL, REJECTIONS, verdict_in
from judge.workflows.export.shipped.rules import ROOT, settings

ACCEPTED, REJECTED = 42, 43


def run(role: str, *arguments: object, **streams: Any) -> tuple[int, str]:
    """Its exit code, and what it wrote to stderr."""
    words = settings()["programs"][role]
    command = [
        sys.executable if it == "{python}" else it.replace("{root}", str(ROOT)) for it in words
    ]
    done = subprocess.run(
        [*command, *map(str, arguments)],
        stderr=subprocess.PIPE,
        restore_signals=False,  # SIGPIPE stays ignored, so it outlives a solution that has ended
        **streams,
    )
    return done.returncode, done.stderr.decode(errors="replace")


def judge(test: Path, answer: bytes, group: str, output_fd: int) -> float | None:
    """The score, if they name one. Raises WrongAnswer."""
    roles, score = settings()["programs"], None
    os.environ.update(settings()["groups"][group]["environment"])
    with tempfile.TemporaryDirectory() as folder:
        output, expected = Path(folder, "output"), Path(folder, "answer")
        expected.write_bytes(answer)
        if settings()["convention"] == "kattis":
            role, stdout = ("interactor", output_fd) if "interactor" in roles else ("checker", None)
            _hear_kattis(*run(role, test, expected, f"{folder}/", stdout=stdout), Path(folder))
            points = Path(folder, "score.txt")
            return float(points.read_text()) if settings()["raw_points"] else None
        output.write_bytes(b"" if "interactor" in roles else sys.stdin.buffer.read())
        if "interactor" in roles:
            score = _hear_testlib(*run("interactor", test, output, expected, stdout=output_fd))
        if "checker" in roles:
            told = settings()["groups"][group]["checker_arguments"]
            said = _hear_testlib(*run("checker", test, output, expected, *told, input=b""))
            score = score if said is None else said
    return score


def _hear_kattis(code: int, stderr: str, feedback: Path) -> None:
    if code == REJECTED:
        files = (feedback / name for name in ("judgemessage.txt", "teammessage.txt"))
        said = (file.read_text("utf-8", "replace") for file in files if file.exists())
        raise WrongAnswer(next(filter(None, said), stderr).strip())
    if code != ACCEPTED:
        sys.exit(f"the problem's program exited with code {code}: {stderr}")


def _hear_testlib(code: int, stderr: str) -> float | None:
    found = verdict_in(stderr, code)
    if found is None:
        if code in REJECTIONS and not CRASH.search(stderr):
            raise WrongAnswer(stderr.strip())
        if code == 0:
            return None
    elif found["word"] is None:
        score = (
            int(found["partial"]) / FULL_PARTIAL
            if found["partial"]
            else float(found["points"] or 1)
        )
        if settings()["raw_points"]:
            return score if found["points"] else None
        if score == 0:
            raise WrongAnswer(stderr.strip())
        if score <= 1 or found["partial"]:
            return min(score, 1)
    elif found["word"] != "FAIL":
        raise WrongAnswer(stderr.strip())
    sys.exit(f"the problem's program failed, with exit code {code}: {stderr}")
