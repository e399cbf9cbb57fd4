"""Which tests are run, and which results count."""

from tests.support import names
from tests.support.cases import FAILS_FROM_10


def test_the_result_does_not_depend_on_the_number_of_jobs(here):
    slow_first = FAILS_FROM_10.replace(
        "assert n", "import time\ntime.sleep(0.3 * (n == 3))\nassert n"
    )
    here.write("sol.py", slow_first)
    one, many = (here.json("run", "sort-012", "sol.py", "--jobs", jobs) for jobs in (1, 6))
    assert names(one) == names(many)
    assert names(one)[-2:] == ["small/cycle", "small/all-0"]


def test_a_failing_group_does_not_stop_the_others(here):
    here.write("p/problem.toml", "[groups.a]\npoints = 30\n[groups.b]\npoints = 70")
    here.write("p/reference.py", "print(input())")
    for name, value in (("a/1", 2), ("a/2", 1), ("b/1", 1), ("b/2", 1)):
        here.write(f"p/tests/{name}.in", f"{value}\n")
    here.write("sol.py", "print(1)")
    run = here.json("run", "./p", "sol.py")
    assert (names(run), run["verdict"], run["score"]) == (["a/1", "b/1", "b/2"], "WA", 70)
    assert here.json("run", "./p", "sol.py", "--test", "b/1")["score"] == 0
