"""numba takes its cached code only from a folder that it can write to, so each test gets a copy."""

import hashlib
import os

from judge.languages.program import Program

SUFFIXES = (".nbi", ".nbc")
_FOLDER = "__pycache__"  # in the working folder


def with_cache(program: Program) -> Program:
    snapshot, files = program.source.snapshot, {}
    for name in snapshot.files if snapshot else ():
        if name.suffix in SUFFIXES:
            path = program.snapshot.path(name)
            home = path.parents[1]
            digest = hashlib.sha1(os.fsencode(home), usedforsecurity=False).hexdigest()
            files[f"{_FOLDER}/{home.name}_{digest}/{name.name}"] = path  # as numba names it
    if not files:
        return program
    return program._replace(env={**program.env, "NUMBA_CACHE_DIR": _FOLDER}, working_files=files)
