"""Speed and memory, as ratios measured in one run: `python -m tests.benchmarks.speed`.

Run it on a quiet machine. `--peers DIR` adds other judges, which it installs there.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks import peers
from tests.benchmarks.timing import Side, medians, report, run
from tests.support import ROOT, SAMPLE

JUDGE = Path(sys.executable).with_name("judge")
PYTHON_SOLUTION = ROOT / "solutions/sort-012/dutch_flag.py"
CPP_SOLUTION = PYTHON_SOLUTION.with_suffix(".cpp")
STRESS_CASES = 3000
PEAK = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True, stdout=-3); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)


class Bench:
    def __init__(self, folder, rounds, peer_home):
        self.folder, self.rounds, self.peer_home = folder, rounds, peer_home
        self.small, self.large = folder / "small.in", folder / "large.in"
        self.small.write_text(SAMPLE)
        self.large.write_text("200000\n" + "2 0 " * 100_000 + "\n")  # exactly 2N queries
        floor = Path(__file__).parent / "sides/floor.c"
        subprocess.run(["gcc", "-O2", floor, "-o", folder / "floor"], check=True)
        subprocess.run(["g++", "-O2", CPP_SOLUTION, "-o", folder / "flag"], check=True)

    def side(self, *command):
        return Side(list(command), self.folder)

    def judge(self, solution, *options):
        return self.side(JUDGE, "run", "sort-012", solution, *options)

    def peers(self, test):
        if not self.peer_home:
            return {}
        return peers.sides(self.peer_home, self.folder / test.stem, test, PYTHON_SOLUTION)

    def full_size(self):
        for name, solution, command in (
            ("Python", PYTHON_SOLUTION, [sys.executable, PYTHON_SOLUTION]),
            ("C++", CPP_SOLUTION, ["./flag"]),
        ):
            run(self.judge(solution, "--input", self.small))  # builds it
            sides = {
                "floor": self.side("./floor", self.large, *command),
                "judge": self.judge(solution, "--input", self.large),
                **(self.peers(self.large) if name == "Python" else {}),
            }
            times = medians(sides, self.rounds, warm_up=False)
            report(f"sort-012, N = 200000, {name} solution", times, "floor")

    def one_test(self):
        sides = {
            "imports": self.side(sys.executable, "-c", "import click, rich.console, rich.table"),
            "judge": self.judge(PYTHON_SOLUTION, "--input", self.small),
            **self.peers(self.small),
        }
        report("One test, N = 5, Python solution", medians(sides, 2 * self.rounds + 1), "imports")

    def stress(self):
        spawns = "import subprocess as s\nfor _ in range({}): s.run('{}', input=b'0', stdout=-1)"
        options = ("--cases", STRESS_CASES, "--max-size", 8)
        sides = {
            "spawns": self.side(sys.executable, "-c", spawns.format(STRESS_CASES, "./flag")),
            "/bin/true": self.side(sys.executable, "-c", spawns.format(STRESS_CASES, "/bin/true")),
            "judge": self.side(JUDGE, "stress", "sort-012", CPP_SOLUTION, *options),
        }
        times = medians(sides, self.rounds, warm_up=False)
        report(f"{STRESS_CASES} tiny stress cases against as many bare spawns", times, "spawns")

    def suite(self):
        every_core, one = self.judge(CPP_SOLUTION), self.judge(CPP_SOLUTION, "--jobs", 1)
        run(every_core)
        times = medians({"all cores": every_core, "--jobs 1": one}, self.rounds, warm_up=False)
        report("All of sort-012, C++ solution", times, "all cores")
        alone = self.judge(CPP_SOLUTION, "--input", self.large)
        both = self.side("sh", "-c", '"$@" & "$@" && wait $!', "sh", *alone.command)
        times = medians({"one": alone, "two at once": both}, self.rounds, warm_up=False)
        report("Two commands", times, "one")

    def memory(self):
        source = (ROOT / "problems/sort-012/interactor.py").read_text()
        (self.folder / "lavish.py").write_text(source.replace("2 * self.n", "20 * self.n"))
        print("\nThe largest process of the judge")
        for queries in (400_000, 4_000_000):
            (self.folder / "asks.cpp").write_text(
                "#include <iostream>\nint main() { int n, v; std::cin >> n;\n"
                f"for (int i = 0; i < {queries}; i++) "
                '{ std::cout << "get " << i % n + 1 << std::endl; std::cin >> v; }\n'
                'std::cout << "Sorted!"; }'
            )
            (self.folder / "sorted.in").write_text("200000\n" + "1 " * 200_000)
            command = [JUDGE, "run", "lavish.py", "asks.cpp", "--time-limit", "600", "--input"]
            subprocess.run(
                [*command, self.small], cwd=self.folder, capture_output=True
            )  # builds it
            began = time.perf_counter()
            peak = subprocess.check_output(
                [sys.executable, "-Sc", PEAK, *command, "sorted.in"], cwd=self.folder
            )
            elapsed = time.perf_counter() - began
            print(f"  {queries:9} queries {elapsed:8.2f} s {int(peak) / 1024:7.1f} MiB", flush=True)


PARTS = ("full_size", "one_test", "stress", "suite", "memory")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--peers", type=Path, metavar="DIR")
    arguments = parser.parse_args()
    peer_home = arguments.peers and arguments.peers.resolve()
    if peer_home:
        peers.install(peer_home)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["JUDGE_CACHE_DIR"] = f"{folder}/cache"
        bench = Bench(Path(folder), arguments.rounds, peer_home)
        for part in arguments.parts or PARTS:
            getattr(bench, part)()


if __name__ == "__main__":
    main()
