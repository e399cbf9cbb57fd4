"""How near `--maximize queries` comes to known worst cases: `python -m tests.benchmarks.maximize`.

The figures are counts, so they are the same on any machine.
"""

import argparse
import tempfile
from pathlib import Path

from tests.support import ROOT, Workspace
from tests.support.quicksort import INTERACTOR, QUICKSORT

SOLUTIONS = ROOT / "solutions"
# The arguments, and the most queries that any input can cost, if that is known.
SEARCHES = {
    "quicksort": (("compare.py", "quicksort.c", "--cases", 4000), 190),
    "flag": (
        ("sort-012", SOLUTIONS / "sort-012/dutch_flag.cpp", "--cases", 200, "--max-size", 60),
        120,
    ),
    "swaps": (
        ("sort-012", SOLUTIONS / "sort-012/fewest_swaps.cpp", "--cases", 600, "--max-size", 60),
        100,
    ),
    "cells": (("imprecise-sort", SOLUTIONS / "imprecise-sort/cells.cpp", "--cases", 100), None),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(SEARCHES)}")
    parser.add_argument("--seeds", type=int, default=10)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        here = Workspace(Path(folder))
        here.write("compare.py", INTERACTOR)
        here.write("quicksort.c", QUICKSORT)
        for part in given.parts or SEARCHES:
            arguments, most = SEARCHES[part]
            print(f"{part}, of at most {most}:" if most else f"{part}:", end="")
            for seed in range(1, given.seeds + 1 if most else 2):
                options = "--maximize", "queries", "--seed", seed
                found = here.json("stress", *arguments, *options, timeout=3600)
                assert found["failure"] is None, found["failure"]["message"]
                worst = found["worst"]
                origin = f" of {worst['query_limit']} ({worst['generator']}, size {worst['size']})"
                print(f" {worst['queries']}{'' if most else origin}", end="", flush=True)
            print()


if __name__ == "__main__":
    main()
