"""Compiles a source into the cache, keyed by everything that affects the result."""

import os
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from judge import cache, reads
from judge.errors import UsageError
from judge.files import read_bytes
from judge.keys import key
from judge.languages import jvm, precompiled, staging
from judge.languages.dependencies import dependencies
from judge.languages.folders import is_intact, seal
from judge.languages.program import (
    CLEAN_ENVIRONMENT,
    CompileFailure,
    Overlay,
    Program,
    Source,
    expand,
)
from judge.languages.table import EXECUTABLE
from judge.languages.toolchain import Toolchain, find_toolchain, interpreter_of
from judge.process import shortages
from judge.process.connection import Ending, run_to_end
from judge.process.spawn import Spec
from judge.units import GIB, MIB, format_size

LARGEST_SOURCE = 16 * MIB
_FILES = 512 * MIB
WATCH_EVERY = 0.2  # seconds; the limits of a build are generous, so they need no close watch
_WARNINGS = "warnings"  # the file of a build that keeps them
_NO_MAIN = "no class has a main method"
_NO_KOTLIN_MAIN = (
    "there is no main to start: put it at the top level, "
    "or in an object as @JvmStatic fun main(args: Array<String>)"
)
_OVERRUNS = {
    "cpu": "the build took over {cpu:g} s",
    "memory": "the build needed over {memory} of memory",
    "files": "the build wrote over 512 MiB",
    "tasks": "the build started too many processes",
}


def build(source: Source) -> Program | CompileFailure:
    """Raises UsageError if the source or its compiler is missing."""
    if source.refusal:
        return CompileFailure(source.refusal, "")
    if source.overlay is not None:
        return _build_copy(source, source.overlay)
    return _Build(source).result()


def _build_copy(source: Source, files: Overlay) -> Program | CompileFailure:
    from judge.languages import overlay

    if source.language == overlay.SCRIPTS:
        return overlay.build_by_script(source, files)
    copy = overlay.copied(source, files)
    built = _Build(copy).result()
    assert copy.folder is not None
    names = {copy.folder / name: path for name, path in files.files.items()}
    if isinstance(built, Program):
        warnings = staging.renamed(built.warnings, names)
        return built._replace(source=source, copy=copy.folder, warnings=warnings)
    return CompileFailure(*(staging.renamed(text, names) for text in built))


class _Build:
    def __init__(self, source: Source) -> None:
        self._source, self._began = source, time.time_ns()
        self._language = language = source.language
        self._paths = [path.absolute() for path in (source.path, *source.others)]
        is_binary = language.id == EXECUTABLE
        limit = GIB if is_binary else LARGEST_SOURCE
        self._texts = [
            read_bytes(path, UsageError, limit) for path in (source.path, *source.others)
        ]
        if is_binary and not os.access(source.path, os.X_OK):
            raise UsageError(f"{source.path}: the file is not executable")
        self._toolchain: Toolchain = (
            interpreter_of(source.path) if is_binary else find_toolchain(language)
        )
        self._readable = (
            *self._toolchain.readable,
            *map(str, self._paths),
            *([str(source.folder.absolute())] if source.folder else []),
        )
        reach = source.sandbox and source.sandbox.readable
        self._key = key(
            language, self._toolchain, source.flags, self._readable, reach, *self._texts
        )

    def cached(self) -> Path | None:
        with reads.recording() as found:
            name = cache.current_name(self._key)
        folder = self._folder_for(name, found)
        return folder if is_intact(folder) else None

    def result(self) -> Program | CompileFailure:
        if (folder := self.cached()) is None:
            try:
                outcome = self._compile()
            except UnicodeDecodeError as error:
                return CompileFailure(f"the source is invalid {error.encoding.upper()}", "")
            if isinstance(outcome, CompileFailure):
                return outcome
            folder = outcome
        cache.touch(folder)
        values = self._values(folder)
        if "{class}" in self._language.run:
            is_kotlin = self._language.family == "kotlin"
            entry = values["sources"][-1 if self._source.grader else 0]
            main = jvm.main_class(folder, Path(entry).stem, static_only=is_kotlin)
            if main is None:
                return CompileFailure(_NO_KOTLIN_MAIN if is_kotlin else _NO_MAIN, "")
            values["class"] = [main]
        argv = self._command(self._language.run, values)
        readable, said = (*self._readable, str(folder)), folder / _WARNINGS
        warnings = self._renamed(os.fsdecode(said.read_bytes()), Path("/")) if said.exists() else ""
        return Program(self._source, argv, self._env(), readable, folder.name, warnings=warnings)

    def _compile(self) -> Path | CompileFailure:
        with cache.draft("builds") as draft:
            files = zip(self._staged(draft), self._paths, self._texts, strict=True)
            for path, original, text in files:
                if path != original:
                    staging.write_copy(path, original, text)
            output = b""
            if self._language.build:
                output, ending = self._run_compiler(draft)
                if ending.usage.status != 0 or ending.usage.stopped_for:
                    shortages.require_none(self._spec(draft), ending.usage, ending.stderr + output)
                    return self._failure(output, ending, draft)
                # An interpreter repeats its warnings when it runs.
                if ending.stderr.strip() and "{source}" not in self._language.run:
                    said = ending.stderr.replace(os.fsencode(draft), b"")
                    (draft / _WARNINGS).write_bytes(said)
            found = reads.note(self._dependencies(draft, output), self._began)
            folder = self._folder_for(cache.final_name(self._key, found) or draft.name, found)
            seal(draft, folder)
        return folder

    def _run_compiler(self, draft: Path) -> tuple[bytes, Ending]:
        header = None
        if self._language.family == "cpp":
            header = precompiled.header_for(self._source, self._texts)
        if header is None or precompiled.is_given_up(header):
            return run_to_end(self._spec(draft))
        if (folder := _Build(header).cached()) is None:
            precompiled.order(header, may_outlive=self._source.takes_options)
            return run_to_end(self._spec(draft))
        cache.touch(folder)
        output, ending = run_to_end(self._spec(draft, folder))
        if not (ending.usage.status and precompiled.TROUBLE.search(ending.stderr)):
            said = ending.stderr.replace(os.fsencode(header.path) + b":1", b"<bits/stdc++.h>")
            return output, ending._replace(stderr=said)
        output, ending = run_to_end(self._spec(draft))
        if not ending.usage.status:
            precompiled.give_up(header)
            cache.remove(folder)
        return output, ending

    def _dependencies(self, draft: Path, output: bytes) -> set[str]:
        """A compiler lists what it has read on stdout, or in the file `dependencies`."""
        listing = draft / "dependencies"
        rules = listing.read_bytes() if listing.is_file() else output
        paths = dependencies(self._source, self._paths, rules) - set(map(str, self._paths))
        return {path for path in paths if not path.startswith(str(draft))}

    def _spec(self, draft: Path, header: Path | None = None) -> Spec:
        language, values, readable = self._language, self._values(draft), self._readable
        if header:
            values["flags"] = precompiled.flags_with(header, values["flags"])
            readable += (str(header),)
        writable = [str(draft)]
        if "{cache}" in "".join((*language.build, *language.build_env.values())):
            shared = cache.area("builds") / f"shared-{self._toolchain.identity}"
            shared.mkdir(exist_ok=True)
            cache.touch(shared)
            writable.append(str(shared))
            values["cache"] = [str(shared)]
        env = self._env() | {k: "".join(expand([v], values)) for k, v in language.build_env.items()}
        if values["source"][0].startswith(str(draft)):
            env["CPATH"] = str(self._paths[0].parent)  # its headers are still beside the original
        program = Program(self._source, self._command(language.build, values), env, readable, "")
        spec = program.spec(*self._source.build_limits)
        if self._source.build_in:
            spec = spec._replace(cwd=str(self._source.build_in))
        spec = spec._replace(watch_every=WATCH_EVERY)
        return spec._replace(stack=64 * MIB, file_bytes=_FILES, writable=tuple(writable))

    def _failure(self, output: bytes, ending: Ending, draft: Path) -> CompileFailure:
        usage = ending.usage
        if usage.error:
            raise UsageError(f"cannot run the {self._language.name} compiler: {usage.error}")
        if "-MF" in self._language.build:
            output = b""  # the list of headers
        text = (ending.stderr + output[:8192]).decode(errors="replace")
        if fault := staging.encoding_fault(self._source, text):
            return CompileFailure(fault, "")
        text = self._renamed(text, draft)
        cause = "the build hung" if ending.halted_for == "idle" else ""
        cpu, memory = self._source.build_limits
        overrun = _OVERRUNS.get(usage.stopped_for, "").format(cpu=cpu, memory=format_size(memory))
        return CompileFailure(cause or overrun, text)

    def _renamed(self, text: str, draft: Path) -> str:
        shown = self._source.path, *self._source.others
        return staging.renamed(text, dict(zip(self._staged(draft), shown, strict=True)))

    def _staged(self, out: Path) -> list[Path]:
        return staging.places(self._source, self._texts, out)

    def _values(self, out: Path) -> dict[str, Sequence[str]]:
        sources = list(map(str, self._staged(out)))
        return {
            "tool": [self._language.tool],
            "flags": (*self._language.flags, *self._source.flags),
            "source": sources[:1],
            "sources": sources,
            "out": [str(out)],
        }

    def _command(
        self, template: Sequence[str], values: dict[str, Sequence[str]]
    ) -> tuple[str, ...]:
        first, *rest = expand(template, values)
        return (self._toolchain.programs.get(first, first), *rest)

    def _env(self) -> dict[str, str]:
        return {**CLEAN_ENVIRONMENT, **self._toolchain.env, **self._language.env}

    def _folder_for(self, name: str, found: Iterable[str]) -> Path:
        # A build that has read a problem's file is of no use where that problem is hidden.
        hidden = self._source.sandbox.hidden if self._source.sandbox else ()
        read = [f"{path}/" for path in found]
        barred = [each for each in hidden if any(path.startswith(f"{each}/") for path in read)]
        return cache.area("builds") / key(name, barred)
