"""Tries each language by building and running its self-test."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from judge import cache
from judge.engine.findings import describe_failure
from judge.errors import UsageError
from judge.languages.build import build
from judge.languages.program import CompileFailure, Source
from judge.languages.table import Language, Languages
from judge.languages.toolchain import MissingTool, find_toolchain
from judge.process.connection import run_to_end
from judge.process.pool import Pool
from judge.units import MIB


class Health(NamedTuple):
    language: Language
    state: str  # "works", "missing", "broken", or "untested" for want of a self-test
    detail: str


def examine_all(pool: Pool, languages: Languages) -> Iterator[Health]:
    """In the order in which they finish."""
    cache.root()
    waiting = list(languages.values())
    with tempfile.TemporaryDirectory(prefix="judge-doctor-") as folder:
        while waiting or pool.running:
            while waiting and pool.has_room():
                language = waiting.pop(0)
                pool.submit(language.id, examine, language, Path(folder))
            if message := pool.wait(60):
                done = message.kind == "done"
                yield (
                    message.value
                    if done
                    else Health(languages[message.key], "broken", str(message.value))
                )


def examine(language: Language, folder: Path) -> Health:
    try:
        where = next(iter(find_toolchain(language).programs.values()), "")
        if not language.hello:
            return Health(language, "untested", where)
        path = folder / f"{language.id}{language.extensions[0] if language.extensions else ''}"
        path.write_text(language.hello)
        path.chmod(0o700)
        trouble = _try(Source(path, language))
    except MissingTool as error:
        return Health(language, "missing", str(error).rpartition("; ")[2])
    except UsageError as error:
        trouble = str(error)
    return Health(language, "broken" if trouble else "works", trouble or where)


def _try(source: Source) -> str:
    program = build(source)
    if isinstance(program, CompileFailure):
        return f"the self-test does not build: {program.output.strip()[:300] or program.message}"
    spec = program.spec(10, 256 * MIB)
    output, ending = run_to_end(spec, b"41\n")
    if cause := describe_failure(ending, spec):
        return f"the self-test {cause}: {(ending.stderr or output).decode(errors='replace')[:300]}"
    return "" if output.split() == [b"42"] else f"the self-test printed {output[:40]!r}, not 42"
