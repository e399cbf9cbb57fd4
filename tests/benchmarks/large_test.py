"""What a 50 MB test costs, in memory and in the cache, as multiples of its size."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

NUMBERS = 6_500_000
COPIES = "#include <unistd.h>\nchar b[65536];\nint main(void) { long n;\n"
COPIES += "while ((n = read(0, b, sizeof b)) > 0) if (write(1, b, n) != n) return 1; }"
COMPARISONS = {"tokens": "", "lines": 'compare = "lines"', "floats": "absolute_error = 1e-6"}
MOST_MEMORY, RUNS = 4, 2


def peak(folder, *arguments):
    """The exit code, and the bytes of the largest process."""
    command = [sys.executable, "-m", "judge", *arguments]
    env = os.environ | {"JUDGE_CACHE_DIR": str(folder / "cache")}
    process = subprocess.Popen(command, cwd=folder, env=env, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    return os.waitstatus_to_exitcode(status), usage.ru_maxrss * 1024


def write_numbers(path, last):
    with path.open("w") as file:
        file.writelines(f"{number}\n" for number in range(1, NUMBERS))
        file.write(f"{last}\n")


def main(folder):
    tests, is_met = folder / "big/tests", True
    tests.mkdir(parents=True)
    (folder / "copy.c").write_text(COPIES)
    write_numbers(tests / "1.in", NUMBERS)
    size = (tests / "1.in").stat().st_size
    for verdict, last, code in (("AC", NUMBERS, 0), ("WA", 7, 1)):
        write_numbers(tests / "1.ans", last)
        for name, setting in COMPARISONS.items():
            (folder / "big/problem.toml").write_text(f"[checker]\n{setting}\n")
            runs = [peak(folder, "run", "./big", "copy.c") for _ in range(RUNS)]
            assert [status for status, _ in runs] == [code] * RUNS
            memory = max(used for _, used in runs) / size
            stored = sum(path.stat().st_size for path in folder.glob("cache/**/*")) / size
            print(f"{verdict} {name:7} memory {memory:.1f} x   cache so far {stored:.1f} x")
            is_met &= memory <= MOST_MEMORY
    return 0 if is_met else 1


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(main(Path(temporary)))
