import subprocess
import sys

from tests.support import names
from tests.support.packages import (
    judged,
    write_all,
)


def test_a_folder_of_samples_may_hold_the_solution_and_its_modules(here):
    files = {"10.in": "10\n", "10.ans": "20\n", "2.in": b"2\r\n", "2.out": "4\n", "3.in": "3\n"}
    write_all(here, ".", files | {"input7.txt": "7", "output7.txt": "14", "helper.py": "K = 2"})
    run = judged(here, ".", "from helper import K\nprint(K * int(input()))")
    assert (run["verdict"], names(run)) == ("AC", ["2", "10", "input7"])
    here.write("sol.py", f"print(open({str(here.path / '2.out')!r}).read())")
    done = here.judge("run", ".", "sol.py")
    assert "PermissionError" in done.stdout and "3.in: not a test" in done.stderr


def test_a_native_run_loads_no_other_format(here):
    here.write("sol.py", "print('Sorted!')")
    command = [sys.executable, "-X", "importtime", "-m", "judge", "run", "sort-012", "sol.py"]
    imports = subprocess.run(command, cwd=here.path, capture_output=True, text=True).stderr
    assert "judge.engine.suite" in imports
    for name in ("yaml", "zipfile", "packages", "referees.program", "relay", "overlay"):
        assert f"{name}\n" not in imports
