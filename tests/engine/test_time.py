"""Time is CPU time, and a near miss is run again."""

import subprocess
import sys

from tests.support import CORRECT, ruling
from tests.support.cases import CORRECT_CPP


def test_a_busy_machine_is_not_charged(here):
    spin = [sys.executable, "-c", "import time\nwhile time.process_time() < 30: pass"]
    here.solve(CORRECT_CPP, name="sol.cpp")
    busy = [subprocess.Popen(spin) for _ in range(4)]
    try:
        work = "import time\nwhile time.process_time() < 0.3: pass\n"
        test = here.solve(work + CORRECT, "--time-limit", "450ms")
    finally:
        for process in busy:
            process.kill()
            process.wait()
    assert (ruling(test), test["attempts"]) == ("AC", 1)


def test_a_near_miss_is_run_again_and_the_best_time_counts(here):
    here.write("burn.txt", "")
    slow_once = (
        f"import os, time\nmark = {str(here.path / 'burn.txt')!r}\n"
        "if os.path.exists(mark):\n    os.remove(mark)\n"
        "    while time.process_time() < 0.6: pass\n"
    )
    test = here.solve(slow_once + CORRECT, "--time-limit", "500ms", "--no-sandbox")
    assert (ruling(test), test["attempts"]) == ("AC", 2)
    assert test["cpu_ms"] < 500


def test_a_near_miss_is_run_at_most_three_times_and_the_report_says_so(here):
    here.write("sol.py", "import time\nwhile time.process_time() < 0.45: pass\n" + CORRECT)
    done = here.judge("run", "sort-012", "sol.py", "--test", "sample/1", "--time-limit", "400ms")
    assert done.returncode == 1
    assert "the best of 3 runs counts" in done.stdout
