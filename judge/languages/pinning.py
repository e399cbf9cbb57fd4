"""Gives all the workers of one run the same snapshot of a jury's program, whichever asks first."""

import pickle
from pathlib import Path

from judge import cache
from judge.keys import key
from judge.languages import layout
from judge.languages.program import Source
from judge.languages.snapshot import with_snapshot
from judge.process import pool


def with_pinned_snapshot(source: Source, package: Path | None) -> Source:
    """Workers that ask at once must take turns, as they do for the build."""
    run, name = pool.identity().encode(), key(source, package, Path.cwd())
    if run and (stored := cache.load("pins", name)) and stored.startswith(run):
        pinned: Source = pickle.loads(stored.removeprefix(run))
        if pinned.snapshot and pinned.snapshot.root and pinned.snapshot.root.exists():
            return pinned
    source = with_snapshot(source, package=package)
    if run and source.snapshot:
        source = source._replace(snapshot=layout.laid_out(source.snapshot))
        cache.store("pins", name, run + pickle.dumps(source))
    return source
