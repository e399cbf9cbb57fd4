"""Builds and runs a package's own programs, in the sandbox, and blames them for their faults."""

import contextlib
import fcntl
from pathlib import Path

from judge import cache
from judge.engine.faults import Fault
from judge.engine.findings import describe_failure
from judge.engine.outside.workroom import workroom, written
from judge.errors import JudgeError, UsageError
from judge.formats.problem import Invocation, OutsideRules, Problem, Test
from judge.languages.build import build
from judge.languages.program import CompileFailure, Program, Source
from judge.languages.toolchain import MissingTool
from judge.process.connection import Ending, run_to_end
from judge.process.spawn import Spec
from judge.protocol.text import printable, shorten
from judge.units import GIB

_built: dict[str, Program | CompileFailure] = {}


def build_judges(problem: Problem) -> None:
    """A job of its own, so that it runs beside the solution's build and is never cancelled."""
    with contextlib.suppress(Fault):  # the first test reports it
        require_judges(problem)


def require_judges(problem: Problem) -> None:
    rules = rules_of(problem)
    for source in filter(None, (rules.interactor, *rules.checkers)):
        tool(source, "interactor" if source is rules.interactor else "checker")


def rules_of(problem: Problem) -> OutsideRules:
    assert isinstance(problem.rules, OutsideRules)
    return problem.rules


def tool(source: Source, role: str) -> Program:
    """`role` is the reason of the JE that it may cause."""
    name = cache.key(source)
    if name not in _built:
        with (cache.area("locks") / name).open("w") as lock:
            with contextlib.suppress(OSError):
                fcntl.flock(lock, fcntl.LOCK_EX)  # other workers wait, and then find it built
            try:
                _built[name] = build(source)
            except MissingTool as error:
                raise UsageError(f"{source.path}: {error}") from None  # not to be skipped
    program = _built[name]
    if isinstance(program, CompileFailure):
        cause = program.message.removeprefix("the solution ").replace("does", "it does", 1)
        raise Fault(role, f"{source.path}: {cause}", printable(program.output, multiline=True))
    return program


def spec_of(problem: Problem, program: Program, *arguments: str, room: Path | None = None) -> Spec:
    """It may read its package and the `room`, and write to the folder `out` in that room."""
    limits = rules_of(problem).limits
    spec = program.spec(limits.time, limits.memory, *arguments)
    spec = spec._replace(output=limits.output, file_bytes=GIB, stack=min(limits.memory, GIB))
    if spec.sandbox and problem.package:
        readable = (*spec.sandbox.readable, *map(str, filter(None, (problem.package.root, room))))
        spec = spec._replace(sandbox=spec.sandbox._replace(readable=readable))
    return spec._replace(writable=(str(room / "out"),)) if room else spec


def require_exit(ending: Ending, spec: Spec, source: Source, role: str) -> int:
    """Its exit code. Raises Fault if it was killed or overran."""
    usage = ending.usage
    if cause := describe_failure(
        ending._replace(usage=usage._replace(status=min(usage.status, 0))), spec
    ):
        raise failure(source, role, cause, ending)
    return usage.status


def failure(source: Source, role: str, cause: str, ending: Ending) -> Fault:
    return Fault(role, f"{source.path} {cause}", printable(ending.stderr, multiline=True))


def generate(problem: Problem, call: Invocation) -> bytes:
    with workroom() as room:
        (room / "out").mkdir()
        spec = spec_of(problem, tool(call.source, "generator"), *call.arguments, room=room)
        output, ending = run_to_end(spec._replace(cwd=str(room / "out")))
        data = written(room / "out" / Path(call.file).name) if call.file else output
    cause = describe_failure(ending, spec)
    if cause or data is None:
        cause = cause or f'wrote no file "{call.file}"'
        raise failure(call.source, "generator", " ".join((*call.arguments, cause)), ending)
    return data


def validate_supplied(problem: Problem, test: Test, data: bytes) -> None:
    """Each validator must take it, with the arguments of at least one group."""
    rules = rules_of(problem)
    if rules.convention == "codejam":
        raise UsageError("a Code Jam tool makes its own tests, so it takes no --input")
    valid = 42 if rules.convention == "kattis" else 0
    complaints: dict[Path, str] = {}
    satisfied = set()
    for call in rules.validators:
        if call.source.path in satisfied:
            continue
        try:
            program = tool(call.source, "invalid-test")
        except JudgeError:
            continue  # a check that is only a courtesy must not stop the run
        output, ending = run_to_end(spec_of(problem, program, *call.arguments), data)
        if ending.usage.status == valid:
            satisfied.add(call.source.path)
        said = (ending.stderr.strip() or output.strip()).rpartition(b"\n")[2]
        complaints[call.source.path] = shorten(said, 200)
    for path, complaint in complaints.items():
        if path not in satisfied:
            cause = f"{test.supplied_as}: the package's {path.name} rejects this input: {complaint}"
            raise UsageError(cause.removesuffix(": "))
