"""What `--cluster` adds to `judge compare`, with two workers on loopback against two local jobs.

Run it on a quiet machine: python -m tests.benchmarks.cluster [SOLUTIONS]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support.cluster import LoopbackCluster

ROOT = Path(__file__).resolve().parents[2]
SOLUTION = ROOT / "solutions/sort-012/dutch_flag.py"
TESTS = "--test", "sample", "--test", "small", "--test", "medium"
MOST = 1.2


def compare(folder, count, *options):
    """Seconds, from an empty cache."""
    env = os.environ | {"JUDGE_CACHE_DIR": tempfile.mkdtemp(dir=folder), "PYTHONPATH": str(ROOT)}
    command = [sys.executable, "-m", "judge", "compare", "sort-012", "all", *TESTS, "--json"]
    began = time.monotonic()
    done = subprocess.run(
        [*command, *options], cwd=folder, env=env, stdout=subprocess.PIPE, check=True
    )
    seconds = time.monotonic() - began
    runs = json.loads(done.stdout)["solutions"]
    assert [(each["verdict"], each["cached"]) for each in runs] == [("AC", False)] * count
    return seconds


def main():
    count = int(sys.argv[1]) if sys.argv[1:] else 500
    with tempfile.TemporaryDirectory() as name:
        (folder := Path(name)).joinpath("all").mkdir()
        for number in range(count):
            (folder / f"all/{number}.py").write_text(f"{SOLUTION.read_text()}# {number}\n")
        # Dask is not running meanwhile, so that its own use of the cores counts against it.
        before = compare(folder, count, "--jobs", "2")
        with LoopbackCluster(folder / "cluster") as cluster:
            for worker in "ab":
                cluster.start_worker(worker, PYTHONPATH=str(ROOT))
            remote = compare(folder, count, "--cluster", cluster.ready())
        after = compare(folder, count, "--jobs", "2")
    ratio = remote / ((before + after) / 2)
    print(f"{count} solutions: {before:.1f} s and {after:.1f} s locally, {remote:.1f} s on Dask")
    print(f"cluster to local: {ratio:.3f} ({'within' if ratio <= MOST else 'MISSES'} {MOST})")
    return ratio > MOST


if __name__ == "__main__":
    sys.exit(main())
