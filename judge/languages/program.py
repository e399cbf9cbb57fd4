"""A program before and after its build."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from judge.languages.table import PLACEHOLDER, Language
from judge.process.sandbox import Sandbox
from judge.process.spawn import SCRATCH, Spec, stack_for
from judge.units import GIB, KIB, MIB

# Nothing is inherited: PYTHONUNBUFFERED, for one, would hide a missing flush.
CLEAN_ENVIRONMENT = {
    "HOME": SCRATCH,
    "TMPDIR": SCRATCH,
    "LANG": "C.UTF-8",
    "ONLINE_JUDGE": "1",
    "ASAN_OPTIONS": "detect_leaks=0",
    "UBSAN_OPTIONS": "print_stacktrace=1",
}
IDLE_GRACE = 2.0
OWN_STACK = ("java", "kotlin", "go")  # their runtimes make one, whatever `ulimit -s` says


class Overlay(NamedTuple):
    """The files of a program that is built from a copy, by their names in that copy."""

    files: Mapping[str, Path]
    entry: str
    constants: Mapping[str, str] = {}  # replace `{{name}}`
    verbatim: tuple[str, ...] = ()  # the files in which they do not


class Source(NamedTuple):
    """What to build. `path` is the entry point, and `others` are compiled along with it."""

    path: Path
    language: Language
    others: tuple[Path, ...] = ()
    folder: Path | None = None  # readable besides the files, for headers and imports
    flags: tuple[str, ...] = ()  # after the language's own
    sandbox: Sandbox | None = Sandbox()  # None to run unconfined
    overlay: Overlay | None = None
    grader: Path | None = None  # the file that starts the program, if not `path`
    named_pipes: bool = False  # it talks over two files that its arguments name
    build_in: Path | None = None  # the compiler's current folder, if not a scratch folder
    takes_options: bool = False  # its user can add -I and --grader, so hints may name them
    refusal: str = ""  # why the problem does not take it
    build_limits: tuple[float, int] = (60, 2 * GIB)  # CPU seconds and memory


class Program(NamedTuple):
    source: Source
    argv: tuple[str, ...]  # may still hold placeholders for the memory limit
    env: Mapping[str, str]
    readable: tuple[str, ...]
    fingerprint: str  # of all that went into it
    copy: Path | None = None  # the folder of its overlay
    warnings: str = ""  # of its compiler

    def in_own_names(self, text: str) -> str:
        """With each file of its overlay called by the original's name."""
        if self.copy and self.source.overlay:
            for name, path in self.source.overlay.files.items():
                text = text.replace(str(self.copy / name), str(path))
        return text

    def command(self, memory: int) -> tuple[str, ...]:
        # The JVM allows no more than 1 GiB, and Node must notice the end of its stack first.
        own = self.source.language.family in OWN_STACK
        stack = min(memory if own else stack_for(memory), GIB) * 15 // 16
        sizes = {"memory_mib": [str(max(memory // MIB, 8))], "stack_kib": [str(stack // KIB)]}
        return expand(self.argv, sizes)

    def spec(self, cpu: float, memory: int, *arguments: str) -> Spec:
        sandbox = self.source.sandbox
        if sandbox is not None:
            sandbox = sandbox._replace(readable=(*self.readable, *sandbox.readable))
        argv = (*self.command(memory), *arguments)
        return Spec(argv, self.env, cpu, memory, idle=cpu + IDLE_GRACE, sandbox=sandbox)


class CompileFailure(NamedTuple):
    cause: str  # empty if the compiler simply refused the code
    output: str

    def describe(self, subject: str = "the solution") -> str:
        return self.cause or f"{subject} does not compile"


def expand(template: Sequence[str], values: Mapping[str, Sequence[str]]) -> tuple[str, ...]:
    """Fills placeholders in. One that is a whole argument may become any number of them."""
    argv: list[str] = []
    for word in template:
        if (whole := PLACEHOLDER.fullmatch(word)) and whole[1] in values:
            argv += values[whole[1]]
        else:
            argv.append(PLACEHOLDER.sub(lambda m: " ".join(values.get(m[1], [m[0]])), word))
    return tuple(argv)
