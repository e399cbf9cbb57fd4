"""Steps that several commands share."""

import os
import shutil
from pathlib import Path

from judge import cache
from judge.errors import UsageError
from judge.formats.locate import known_problems
from judge.formats.problem import Problem
from judge.languages.table import Languages
from judge.process.sandbox import missing_protections
from judge.process.tree import is_portable
from judge.protocol.verdict import Verdict
from judge.workflows.prepare import Terms, timed


def exit_code(verdict: Verdict) -> int:
    return {Verdict.AC: 0, Verdict.JE: 3}.get(verdict, 1)


def warn_once_if_unprotected() -> None:
    machine = cache.key("protections", tuple(os.uname()), is_portable())
    if cache.load("history", machine) is not None:
        return  # even the probe would slow each start
    if names := ", ".join(protection.name for protection in missing_protections()):
        from judge.report.console import warn

        warn(f'the sandbox here lacks: {names}. See "judge doctor". This is said only once.')
    cache.store("history", machine, b"")


def settled(problem: Problem, languages: Languages, terms: Terms) -> Problem:
    """A package with its time limit derived, once its warnings have been printed."""
    if problem.package is None:
        return problem
    from judge.report.problems import print_note, print_warnings

    problem = timed(problem, languages, terms, print_note)
    print_warnings(problem)
    return problem


def path_word(path: Path | str) -> str:
    """A path as an argument of a command that is shown: never one that reads as an option."""
    return f"./{path}" if str(path).startswith("-") else str(path)


def problem_word(path: Path | str) -> str:
    """A problem's path as an argument: never one that reads as the name of another problem."""
    return f"./{path}" if str(path) in known_problems() else str(path)


def terms_words(terms: Terms) -> list[str]:
    """The options that give these terms again."""
    words = ["--lang", terms.lang] if terms.lang else []
    if terms.time_limit:
        words += ["--time-limit", f"{terms.time_limit:g}s"]
    if terms.memory_limit:
        words += ["--memory-limit", f"{terms.memory_limit / (1 << 20):.10g}MB"]
    flags = ("strict_limits", "sanitize", "no_sandbox")
    return words + [f"--{flag.replace('_', '-')}" for flag in flags if getattr(terms, flag)]


def require_writable(path: Path, *keep: Path) -> None:
    """Fails before the work and not after it, and never lets an output replace an input."""
    if path.is_dir():
        raise UsageError(f"{path}: this is a folder; name a file")
    if not path.parent.is_dir():
        raise UsageError(f"{path}: there is no folder {path.parent}")
    if path.exists() and any(other.exists() and path.samefile(other) for other in keep):
        raise UsageError(f"{path}: this command reads that file; name another")


def copy_out(source: Path, target: Path) -> None:
    try:
        shutil.copyfile(source, target)
    except OSError as error:
        raise UsageError(f"{target}: {error.strerror or error}") from None
