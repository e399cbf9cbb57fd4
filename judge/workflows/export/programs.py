"""How a contest system builds and runs the setter's own programs."""

import re
import shlex
from pathlib import Path
from typing import NamedTuple

from judge.engine.jury_programs import JuryProgram
from judge.errors import ProblemError, UsageError
from judge.files import read_bytes, read_plain
from judge.languages import jvm
from judge.workflows.export.runtime import Files

_BINARY = ("{root}/{role}.bin",)
_COMMANDS: dict[str, tuple[str, tuple[str, ...]]] = {
    "python": ("", ("{python}", "{root}/{source}")),
    "javascript": ("", ("node", "{root}/{source}")),
    "cpp": ("g++ {flags} -DONLINE_JUDGE -Iinclude -o {role}.bin -x c++ {source} -pthread", _BINARY),
    "c": ("gcc {flags} -DONLINE_JUDGE -o {role}.bin {source} -pthread -lm", _BINARY),
    "rust": ("rustc {flags} --cfg ONLINE_JUDGE --crate-name main -o {role}.bin {source}", _BINARY),
    "go": ('GOCACHE="$PWD/cache" GO111MODULE=off go build -o {role}.bin {source}', _BINARY),
    "java": (
        "mkdir -p {role}; cp {source} {role}/{java}\njavac -encoding UTF-8 -d {role} {role}/{java}",
        ("java", "-Xss64m", "-cp", "{root}/{role}", "{main}"),
    ),
    "kotlin": (
        "kotlinc {source} -include-runtime -d {role}.jar",
        ("java", "-Xss64m", "-cp", "{root}/{role}.jar", "{main}"),
    ),
}
# The wrapper keeps it open, or a solution that fails at its end could hide a wrong answer.
_CLOSES_ITS_OUTPUT = re.compile(
    rb"close\s*\(\s*(?:stdout|1|STDOUT_FILENO)\s*\)|(?:stdout|System.out)\.close\("
)
_EVERYWHERE = ("python", "c", "cpp")


class Commands(NamedTuple):
    build: str  # for a shell, in the validator's folder
    run: list[str]  # with {root} for that folder, and {python}
    files: Files  # besides those of the problem
    notes: list[str]


def commands_for(program: JuryProgram, home: Path) -> Commands:
    source, language = program.source, program.source.language
    if language.family not in _COMMANDS:
        raise UsageError(f"{source.path}: a package cannot build a program in {language.name}")
    build, run = _COMMANDS[language.family]
    name = f"problem/{source.path.relative_to(home).as_posix()}"
    files = {name: read_plain(source.path, ProblemError)}
    for header in map(Path, source.sandbox.readable if source.sandbox else ()):
        if header.name == "testlib.h" and header.parent != home.absolute():
            files["include/testlib.h"] = read_bytes(header, ProblemError)
    main = program.build().argv[-1]  # on the JVM, its class
    java = shlex.quote(jvm.file_name(source.path, files[name]))
    words = {"role": program.role, "main": main, "java": java}
    notes = []
    if language.family not in _EVERYWHERE:
        notes.append(f"{source.path} is {language.name}, which the contest system must have")
    if program.role == "interactor" and _CLOSES_ITS_OUTPUT.search(files[name]):
        notes.append(f"{source.path}: in a package, its output ends only when it exits")
    return Commands(
        build.format(**words, source=shlex.quote(name), flags=shlex.join(language.flags)),
        [word.format(**words, source=name, root="{root}", python="{python}") for word in run],
        files,
        notes,
    )
