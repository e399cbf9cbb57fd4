"""An input with no answer is RAN, which is no failure and meets no expectation."""

import pytest

import judge
from tests.support import names
from tests.support.packages import DOUBLES, judged, write_all

SAME = """
from judge import WrongAnswer

def check(test, output, answer):
    if output.int(0, 9) != answer.int():
        raise WrongAnswer("differs")
"""
SAME_PROGRAM = """
import sys
output, answer = (open(name).read().split() for name in sys.argv[2:])
sys.exit(output != answer or int(output[0]) > 9)
"""
GENERATOR = "from judge import generator\n@generator(max_size=4)\ndef one(rng, n): return f'{n}'"


def test_each_output_is_shown_and_is_in_the_json(here):
    write_all(here, "p", {"1.in": "3", "1.ans": "6", "2.in": "111", "3.in": "222"})
    run = judged(here, "p", DOUBLES)
    assert (run["exit"], run["verdict"], run["reason"]) == (0, "RAN", "unchecked")
    assert [test["output"] for test in run["tests"]] == [None, "222\n", "444\n"]
    shown = here.judge("run", "p", "sol.py").stdout
    assert "Output\n    222" in shown and "Output\n    444" in shown and "again" not in shown
    assert "444" in here.judge("show").stdout
    assert judge.run(here.path / "p", here.path / "sol.py").tests[2].output == "444\n"
    assert (
        "RAN Not checked" in here.judge("debug", "p", "sol.py", "--test", 2, stdin="c\nq\n").stdout
    )


def test_a_long_output_is_cut_and_stays_text(here):
    write_all(here, "p", {"1.in": "3"})
    (test,) = judged(here, "p", r"print('\x1b[2Jline\n' * 10**5)")["tests"]
    assert test["output_truncated"] and len(test["output"]) == 1 << 16
    shown = here.judge("run", "p", "sol.py").stdout
    assert shown.count("\n") < 50 and "\x1b" not in shown


def test_a_crash_on_it_is_a_failure_until_it_is_mended(here):
    here.write("my.txt", "3")
    assert judged(here, ".", "1 / 0", "--input", "my.txt")["verdict"] == "RTE"
    run = judged(here, ".", DOUBLES, "--failed")
    assert (run["verdict"], names(run)) == ("RAN", ["input"])


@pytest.mark.parametrize("checker", [SAME, SAME_PROGRAM], ids=["module", "program"])
def test_a_checker_is_believed_only_where_the_answer_makes_no_difference(here, checker):
    write_all(here, "p", {"1.in": "3", "checker.py": checker})
    assert judged(here, "p", DOUBLES)["verdict"] == "RAN"
    assert judged(here, "p", "print(10)")["verdict"] == "WA"


def test_a_program_that_had_nothing_to_compare_accepts_nothing(here):
    loop = "import sys\nsys.exit(any(a != b for a, b in zip(*map(open, sys.argv[2:]))))"
    write_all(here, "p", {"1.in": "3", "checker.py": loop})
    assert judged(here, "p", DOUBLES)["verdict"] == "RAN"
    here.write("p/checker.py", "import sys\nsys.exit(open(sys.argv[2]).read() != '6\\n')")
    assert judged(here, "p", DOUBLES)["verdict"] == "AC"


def test_stress_goes_on_and_says_that_nothing_was_checked(here):
    write_all(here, "p", {"problem.toml": "", "checker.py": SAME, "generator.py": GENERATOR})
    run = here.json("stress", "p", here.write("sol.py", DOUBLES), "--cases", 6)
    assert (run["exit"], run["failure"], run["cases"], run["unchecked"]) == (0, None, 6, 6)


def test_it_meets_no_expectation_in_check(here):
    write_all(here, "problems/p", {"problem.toml": "", "checker.py": SAME, "tests/1.in": "3"})
    here.write("solutions/p/a.py", DOUBLES)
    done = here.judge("check", "--junit", "out.xml")
    assert done.returncode == 1 and "expected AC, got RAN unchecked on 1" in done.stdout
    assert "the checker needs an answer" in (here.path / "out.xml").read_text()
    here.write("solutions/p/wrong/b.py", f"# judge: expect RAN\n{DOUBLES}")
    done = here.judge("check")
    assert done.returncode == 2 and "no solution can expect it" in done.stdout + done.stderr
