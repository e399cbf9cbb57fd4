"""Reads `.interaction` files that come with no interactor. Each is a test."""

from collections.abc import Sequence
from pathlib import Path

from judge.engine.limits import Limits
from judge.engine.problem import Problem
from judge.engine.referees.sample import SampleDialogue
from judge.engine.sources import Stored, Test
from judge.formats.native import natural_key
from judge.units import GIB


def read_dialogues(given: Path, files: Sequence[Path]) -> Problem:
    """`given` is the one file, or their folder."""
    ordered = sorted(files, key=lambda path: natural_key(path.name))
    return Problem(
        given.stem,
        given,
        files[0].parent,
        SampleDialogue(),
        tuple(Test(path.stem, Stored(path)) for path in ordered),
        Limits(time=10, memory=GIB),
        loose_files=tuple(files),
        format="sample dialogue",
    )
