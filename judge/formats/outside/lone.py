"""Reads an interactor that stands alone, as contestants are given them."""

import os
import re
import shlex
from pathlib import Path

from judge.errors import UsageError
from judge.files import read_plain
from judge.formats.outside.programs import language_for
from judge.formats.problem import Extras, Limits, OutsideRules, Package, Problem, Test
from judge.languages.build import LARGEST_SOURCE
from judge.languages.config import config_files
from judge.languages.program import Source
from judge.languages.table import EXECUTABLE, Languages
from judge.process.sandbox import Sandbox
from judge.protocol.text import shorten
from judge.units import GIB

_LIMITS = Limits(time=10, memory=GIB)
_TESTLIB = re.compile(rb'#\s*include\s*[<"]testlib\.h')
_STARTS_PROGRAMS = re.compile(
    rb"\bPopen\s*\(|subprocess\.(?:run|call|check_\w+)\s*\(|create_subprocess_|ProcessBuilder"
    rb"|\bexecvp?\s*\("
)
_CONVENTIONS = (
    ("testlib", rb"\bregisterInteraction\b"),
    ("kattis", rb"judgemessage|\binit_io\s*\(|(?:[eE]xit\s*\(|return)\s*4[23]\b"),
    ("codejam", rb"JUDGE_ERROR|interactive_runner|\bRunCases?\s*\(|int\(sys\.argv\[1\]\)|Case #"),
)


def read_interactor(
    path: Path, languages: Languages, protocol: str | None, arguments: tuple[str, ...]
) -> Problem:
    language = language_for(path, languages)
    if language is None and not os.access(path, os.X_OK):
        raise UsageError(f"{path}: not a problem: expected a package, samples or an interactor")
    text = read_plain(path, UsageError, LARGEST_SOURCE) if language else b""
    convention = protocol or _detect(path, text)
    source = Source(path, language or languages[EXECUTABLE], folder=path.parent)
    if _TESTLIB.search(text):
        source = with_testlib(source, path.parent)
    tests: tuple[Test, ...] = ()
    if convention == "codejam":
        name = f"set/{arguments[0]}" if arguments else "run"
        tests = (Test(name, b"", extras=Extras(arguments)),)
    warnings = []
    if convention == "testlib" and re.search(rb"\btout\s*<<", text):
        warnings.append(
            f"{path.name} writes to tout for a checker to judge, and no checker is run, so a wrong "
            "answer may pass. Run the whole package if you have it."
        )
    package = Package(f"{convention} interactor", path.parent, warnings=tuple(warnings))
    rules = OutsideRules(convention, source, own_arguments=arguments)
    return Problem(path.stem, path, rules, tests, _LIMITS, package=package)


def convention_of(text: bytes) -> str | None:
    return next((name for name, sign in _CONVENTIONS if re.search(sign, text)), None)


def with_testlib(source: Source, *folders: Path) -> Source:
    """Lets the source include testlib.h, from one of these folders or a configured one."""
    configured = [
        table.path.parent / os.path.expanduser(name)
        for table in reversed(config_files())
        if (name := table.get("testlib", str, ""))
    ]
    variables = (os.environ.get(name, "") for name in ("CPLUS_INCLUDE_PATH", "CPATH"))
    listed = [Path(name) for value in variables for name in value.split(":") if name]
    for place in (*folders, *configured, *listed, Path("/usr/local/include"), Path("/usr/include")):
        header = (place if place.name == "testlib.h" else place / "testlib.h").absolute()
        if os.path.isfile(header):
            flags = (*source.flags, "-idirafter" if "/usr/include/" in str(header) else "-I")
            readable = (*(source.sandbox or Sandbox()).readable, str(header))
            return source._replace(flags=(*flags, str(header.parent)), sandbox=Sandbox(readable))
    raise UsageError(
        f"{source.path} needs testlib.h. Get it from https://github.com/MikeMirzayanov/testlib "
        'and put it beside that file, or name its folder in judge.toml: testlib = "FOLDER"'
    )


def _detect(path: Path, text: bytes) -> str:
    if re.search(rb"\bregister(?:TestlibCmd|Gen|Validation)\b", text):
        raise UsageError(
            f"{path}: this is a testlib checker, generator or validator, not an interactor; "
            "give the package that it belongs to"
        )
    convention = convention_of(text)
    if _STARTS_PROGRAMS.search(text) and convention in (None, "codejam"):
        raise UsageError(_explain_driver(path, text))
    if convention is None:
        raise UsageError(
            f"{path}: cannot tell which convention this interactor follows. Name it with "
            "--protocol testlib (exit code 0 accepts), kattis (42 accepts) or codejam (no input "
            "file). PROBLEM comes before SOLUTION."
        )
    return convention


def _explain_driver(path: Path, text: bytes) -> str:
    """With the tool's own examples, if it has any."""
    examples = re.findall(rb"python\S* \S*%s [^\n\"']+" % re.escape(os.fsencode(path.name)), text)
    commands = [shorten(example.strip(), 100) for example in dict.fromkeys(examples)][:4]
    if not commands:
        tool = shlex.quote(os.path.relpath(path))
        start = f"python3 {tool}" if path.suffix.startswith(".py") else f"./{path.stem}"
        start += " -f INPUT" if re.search(rb"""["']-f["']""", text) else ""
        commands = [f"{start} ./my_program", f"{start} python3 my_solution.py"]
    return "\n  ".join(
        (
            f"{path.name} is a testing tool that starts the solution itself.\n"
            "Such tools have no fixed way to report a verdict, so run it directly:",
            *commands,
        )
    )
