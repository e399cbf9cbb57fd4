"""How cost grows, as ratios measured in one run: `python -m tests.benchmarks.growth [PART...]`.

Exit 1 if a ratio is over its bound. Run it on a quiet machine.
"""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from judge import cache, scratch
from judge.protocol.copies import MOST_COPIES
from judge.units import MIB
from tests.benchmarks.speed import JUDGE
from tests.benchmarks.timing import Side, peak_memory, run

MOST_PROCESSES = 64  # that --processes takes
LINEAR = 1.5  # the most that an item may cost among many, over what it costs among few
MEMORY = 5  # times the test's size
ECHO = """
#include <stdio.h>
int main(void) { for (int n; scanf("%d", &n) == 1 && n >= 0; fflush(stdout)) printf("%d\\n", n); }
"""
CAT = """
#include <unistd.h>
char block[1 << 16];
int main(void) { for (long n; (n = read(0, block, sizeof block)) > 0;) write(1, block, n); END }
"""
# Each asks every copy in turn to echo its number, twenty times over.
INTERACTOR = """
from judge import Interactor
class Round(Interactor):
    def interact(self, test):
        for copy in [*range(test.int())] * 20:
            self.talk_to(copy)
            self.send(copy)
            self.solution.int(copy, copy)
"""
ROUNDS = """
for number, (source, sink) in [*enumerate(copies)] * 20:
    print(number, file=sink, flush=True)
    if source.readline() != f"{number}\\n":
        reject()
for source, sink in copies:
    sink.close()
"""
MANAGER = f"""
import sys
def reject():
    sys.exit(print(0))
copies = [(open(one), open(other, "w")) for one, other in zip(sys.argv[1::2], sys.argv[2::2])]
{ROUNDS}
print(1)
"""
TOOL = f"""
import subprocess, sys
def reject():
    sys.exit("Wrong answer")
count = int(input())
started = [subprocess.Popen(sys.argv[1:], stdin=-1, stdout=-1, text=True) for _ in range(count)]
copies = [(each.stdout, each.stdin) for each in started]
{ROUNDS}
for each in started:
    each.wait()
print("Correct")
"""


class Growth:
    def __init__(self, folder, rounds, scale):
        self.folder, self.rounds, self.scale = folder, rounds, scale
        self.is_off = False
        self.write("echo.c", ECHO)
        self.write("cat.c", CAT.replace("END", ""))
        self.write("longer.c", CAT.replace("END", 'write(1, "0", 1);'))

    def write(self, name, text):
        (self.folder / name).parent.mkdir(exist_ok=True)
        (self.folder / name).write_text(text)
        return name

    def judge(self, *arguments, **options):
        return Side([JUDGE, "run", *arguments], self.folder, **options)

    def report(self, what, figure, ratio, most):
        mark = "  OFF" if ratio > most else ""
        print(f"  {what:24}{figure:>12}{ratio:7.2f} x (at most {most}){mark}", flush=True)
        self.is_off |= ratio > most

    def linear(self, title, counts, side_for):
        """Times each count, less the time for one, which is that of starting."""
        counts = [max(round(count * self.scale), 2 + place) for place, count in enumerate(counts)]
        sides = {count: side_for(count) for count in (1, *counts)}
        run(sides[1])  # builds
        rounds = [{count: run(side) for count, side in sides.items()} for _ in range(self.rounds)]
        times = {count: min(each[count] for each in rounds) for count in sides}
        costs = {count: (times[count] - times[1]) / (count - 1) for count in counts}
        print(f"\n{title}: the time for each, over that among {counts[0]}")
        for count, cost in costs.items():
            self.report(str(count), f"{times[count]:.2f} s", cost / costs[counts[0]], LINEAR)

    def samples(self):
        def side(count):
            for number in range(count):
                for suffix in ("in", "out"):
                    self.write(f"samples{count}/{number}.{suffix}", f"{number}\n")
            return self.judge(f"samples{count}", "echo.c", must_print=f"{count} of {count}")

        self.linear("Samples in a folder", (100, 1000, 5000), side)

    def copies(self):
        def side(referee, count, *options):
            test = self.write(f"copies/{count}.txt", f"{count}\n")
            return self.judge(referee, "echo.c", "--input", test, *options, must_print="Accepted")

        python = self.write("python/round.py", INTERACTOR)
        manager, tool = self.write("cms/manager.py", MANAGER), self.write("tool/tool.py", TOOL)
        for title, most, side_for in (
            ("a Python interactor", MOST_COPIES, lambda count: side(python, count)),
            (
                "a CMS manager",
                MOST_PROCESSES,
                lambda count: side(manager, count, "--protocol", "cms", "--processes", count),
            ),
            (
                "a testing tool",
                MOST_COPIES,
                lambda count: side(tool, count, "--protocol", "tool", "--accept", "Correct"),
            ),
        ):
            self.linear(f"Live copies under {title}", (most // 4, most // 2, most), side_for)

    def large_test(self):
        text = "".join(f"{number}\n" for number in range(round(6_400_000 * self.scale)))
        self.write("large/1.in", text)
        self.write("large/1.out", text)
        return len(text)

    def cache(self):
        """Each failure is worth keeping, and together they would fill the cache twice over."""
        self.large_test()
        largest, runs = 0, max(round(16 * self.scale), 2)
        for number in range(runs):
            name = self.write(f"wrong{number}.c", CAT.replace("END", f'write(1, "{number}", 1);'))
            for side in (self.judge("large", name, exit_code=1), self.judge("large", "cat.c")):
                run(side)
                largest = max(largest, scratch.size_of(os.environ["JUDGE_CACHE_DIR"]))
        print(f"\nThe cache over {runs} WAs and {runs} ACs on a large test, over its limit")
        self.report("largest", f"{largest / MIB:.0f} MiB", largest / cache.LARGEST_CACHE, 1)

    def memory(self):
        size = self.large_test()
        self.write("tiny/1.in", "1\n")
        self.write("tiny/1.out", "1\n")
        print(f"\nThe peak memory that a test of {size / 1e6:.0f} MB adds, over its size")
        for verdict, solution, code in (("AC", "cat.c", 0), ("WA", "longer.c", 1)):
            tiny, large = (self.judge(it, solution, exit_code=code) for it in ("tiny", "large"))
            run(tiny)  # builds it
            peak = peak_memory(large)
            self.report(verdict, f"{peak / MIB:.0f} MiB", (peak - peak_memory(tiny)) / size, MEMORY)


PARTS = "samples", "copies", "cache", "memory"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--scale", type=float, default=1, help="of the sizes, for a quick trial")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"no part {min(unknown)}; there are {', '.join(PARTS)}")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["JUDGE_CACHE_DIR"] = f"{folder}/cache"
        Path(folder, "work").mkdir()
        growth = Growth(Path(folder, "work"), arguments.rounds, arguments.scale)
        for part in arguments.parts or PARTS:
            getattr(growth, part)()
    sys.exit(1 if growth.is_off else 0)


if __name__ == "__main__":
    main()
