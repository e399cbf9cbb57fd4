"""`judge check` on many small solutions: linear time, flat memory, and a cheap `--resume`.

Run it on a quiet machine: python tests/benchmarks/check_scale.py [SOLUTIONS]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
SOLUTION = ROOT / "solutions/sort-012/dutch_flag.py"
TESTS = "--test", "sample", "--test", "small/all-*"

# Only the command's own process is measured: it is the one that sees every solution.
MEASURED = """
import atexit, sys
from judge.cli.main import main
peak = sys.argv.pop(1)
atexit.register(lambda: open(peak, "w").write(open("/proc/self/status").read()))
main()
"""


class Measurement(NamedTuple):
    seconds: float
    peak_mib: float


def check(folder, count, *, cached):
    status = folder / "status"
    env = os.environ | {"JUDGE_CACHE_DIR": str(folder / "cache"), "PYTHONPATH": str(ROOT)}
    command = [sys.executable, "-c", MEASURED, status, "check", *TESTS, "--json", "--resume"]
    began = time.monotonic()
    done = subprocess.run(command, cwd=folder, env=env, stdout=subprocess.PIPE, check=True)
    seconds = time.monotonic() - began
    assert [each["cached"] for each in json.loads(done.stdout)["solutions"]] == [cached] * count
    return Measurement(seconds, int(status.read_text().partition("VmHWM:")[2].split()[0]) / 1024)


def measure(count):
    """The first check of this many different solutions, and an unchanged recheck."""
    with tempfile.TemporaryDirectory() as name:
        solutions = Path(name, "solutions/sort-012")
        solutions.mkdir(parents=True)
        for number in range(count):
            (solutions / f"{number}.py").write_text(f"{SOLUTION.read_text()}# {number}\n")
        first, again = (check(Path(name), count, cached=cached) for cached in (False, True))
    print(
        f"{count:6} solutions: {first.seconds:6.2f} s, {first.peak_mib:5.1f} MiB; "
        f"again {again.seconds:5.2f} s, {again.peak_mib:5.1f} MiB"
    )
    return first, again


def main():
    count = int(sys.argv[1]) if sys.argv[1:] else 1000
    few = max(count // 10, 1)
    (small, _), (large, again) = measure(few), measure(count)
    targets = (
        ("time for each solution, many to few", large.seconds / count / (small.seconds / few), 1.2),
        ("peak memory, many to few", max(large.peak_mib, again.peak_mib) / small.peak_mib, 1.2),
        ("recheck to first check", again.seconds / large.seconds, 0.05),
    )
    for name, ratio, most in targets:
        print(f"{name}: {ratio:.3f} ({'within' if ratio <= most else 'MISSES'} {most})")
    return any(ratio > most for _, ratio, most in targets)


if __name__ == "__main__":
    sys.exit(main())
