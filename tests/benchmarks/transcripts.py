"""How fast a 400,000-query transcript opens, and how large its page is.

Run it with `python -m tests.benchmarks.transcripts`.
"""

import os
import subprocess
import tempfile
import time
from pathlib import Path

from tests.support import JUDGE, ROOT

RUNS = 5


def seconds_to_print(lines, *arguments):
    """The best time to the given line of output, or to its end."""
    times = []
    for _ in range(RUNS):
        began = time.perf_counter()
        with subprocess.Popen([*JUDGE, *arguments], stdout=subprocess.PIPE) as process:
            for _ in zip(range(lines), process.stdout, strict=False):
                pass
            times.append(time.perf_counter() - began)
    return min(times)


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["JUDGE_CACHE_DIR"] = f"{folder}/cache"
        solution, page = ROOT / "solutions/sort-012/dutch_flag.cpp", Path(folder, "page.html")
        subprocess.run([*JUDGE, "run", "sort-012", solution, "--test", "large/no-1"], check=True)
        start = seconds_to_print(1, "--version")
        print(f"\n{'judge --version':32}{start:6.2f} s")
        for label, lines, options in (
            ("show, to the first screen", 50, []),
            ("show --tail 20", 100, ["--tail", "20"]),
            ("show --search 199999", 100, ["--search", "199999"]),
            ("show --query 400000", 100, ["--query", "400000"]),
            ("show, to the end", 10**6, []),
            ("show --html", 1, ["--html", page]),
        ):
            seconds = seconds_to_print(lines, "show", *options)
            print(f"{label:32}{seconds:6.2f} s {seconds / start:6.1f} times the start")
        print(f"{'the page':32}{page.stat().st_size / 1e6:6.2f} MB")


if __name__ == "__main__":
    main()
