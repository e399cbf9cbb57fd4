"""`judge export`, checked by judging the package that it writes."""

import subprocess

import pytest
import yaml

from tests.support import CORRECT, ROOT
from tests.support.cases import CASES

TWICE = """
from judge import *

class Twice(Interactor):
    def interact(self, test):
        secret = test.int(1, 99)
        self.send("encode", secret)
        code = self.solution.word()
        self.restart()
        self.send("decode", code)
        if self.solution.int() != secret:
            raise WrongAnswer("not the secret")
        return 1 if len(code) == 1 else 0.5
"""
CODER = "mode, x = input().split()\nprint({} if mode == 'encode' else {})"


@pytest.fixture
def small_sort(here):
    for name in (
        "interactor.py",
        "generator.py",
        "tests/sample/1.in",
        "tests/sample/1.interaction",
    ):
        here.write(f"problems/my-sort/{name}", (ROOT / "problems/sort-012" / name).read_bytes())
    tests = (
        '[tests]\nb = { generator = "uniform", size = 3 }\na = { generator = "uniform", size = 99 }'
    )
    here.write("problems/my-sort/problem.toml", tests)
    here.write("solutions/my-sort/flag one.py", CORRECT)
    here.write("solutions/my-sort/fancy.py", "import numpy\n" + CORRECT)
    here.write("solutions/my-sort/wrong/early.py", "# judge: expect WA\nprint('Sorted!')")
    here.write("solutions/my-sort/wrong/crash.py", "# judge: expect RTE\nexit(1)")
    done = here.judge("export", "my-sort", "--format", "kattis")
    assert done.returncode == 0
    assert "fancy.py is left out: it imports numpy" in done.stderr
    return here.path / "mysort"


def test_the_package_holds_tests_in_order_and_solutions_by_verdict(small_sort):
    files = {path.relative_to(small_sort).as_posix() for path in small_sort.rglob("*")}
    assert files >= {
        "data/sample/1.interaction",
        "data/secret/1-b.in",
        "data/secret/2-a.ans",
        "submissions/accepted/flag_one.py",
        "submissions/wrong_answer/early.py",
        "submissions/run_time_error/crash.py",
    }
    assert "interactive" in yaml.safe_load((small_sort / "problem.yaml").read_text())["type"]


def test_reading_it_back_gives_the_same_verdicts(here, small_sort):
    assert here.json("check", small_sort)["ok"]
    for name in ("bad query, then reads", "does nothing", "does not flush", "sorts, then a word"):
        here.write("sol.py", CASES[name].code)
        assert here.json("run", small_sort, "sol.py")["verdict"] == CASES[name].ruling.split()[0]


def test_its_input_validator_stands_alone(small_sort):
    def exit_code(text):
        run = small_sort / "input_validators/validate/run"
        return subprocess.run([run], input=text, env={"PATH": "/usr/bin:/bin"}).returncode

    assert (exit_code(b"2\n0 2\n"), exit_code(b"2\n0 3\n")) == (42, 43)


def test_nothing_is_overwritten(here, small_sort):
    done = here.judge("export", "my-sort")
    assert done.returncode == 2
    assert "exists already" in done.stderr


def test_a_failed_export_leaves_nothing(here):
    here.write("problems/p/problem.toml", "")
    here.write("problems/p/tests/1.in", "1\n")
    here.write("problems/p/reference.py", "exit(1)")
    assert here.judge("export", "p").returncode == 3
    assert [path.name for path in here.path.iterdir()] == ["problems"]


def test_groups_keep_their_points(here):
    here.write("problems/p/problem.toml", "[groups.z]\npoints = 30\n[groups.a]\npoints = 70")
    here.write("problems/p/reference.py", "print(input())")
    here.write("problems/p/tests/z/1.in", "2\n")
    here.write("problems/p/tests/a/1.in", "1\n")
    here.write("solutions/p/echo.py", "print(input())")
    some = here.write("solutions/p/wrong/some.py", "# judge: expect WA\nprint(1)")
    assert here.judge("export", "p", "--output", "package").returncode == 0
    run = here.json("run", "./package", some)
    assert (run["verdict"], run["score"]) == ("WA", 70)
    assert here.json("check", "package")["ok"]
    here.write("package/submissions/run_time_error/some.py", "print(1)")
    assert "expected RTE, got WA" in here.judge("check", "package").stderr


def test_a_package_that_shares_its_problems_name_is_shown_as_a_path(here, small_sort):
    assert here.judge("export", "my-sort", "--output", "my-sort").stdout == "Wrote ./my-sort\n"
    wrong = here.write("my-sort/submissions/accepted/mute.py", "")
    assert "Run it again: judge run ./my-sort " in here.judge("check", wrong).stdout


@pytest.mark.parametrize(
    ("encode", "decode", "expected"),
    [("chr(int(x))", "ord(x)", ("AC", 100)), ("x", "x", ("AC", 50)), ("x", "1", ("WA", 0))],
)
def test_a_run_twice_problem_with_a_score(here, encode, decode, expected):
    here.write("problems/p/problem.toml", "")
    here.write("problems/p/interactor.py", TWICE)
    here.write("problems/p/tests/1.in", "65\n")
    here.write("sol.py", CODER.format(encode, decode))
    assert here.judge("export", "p", "--output", "package").returncode == 0
    for problem in ("p", "./package"):
        run = here.json("run", problem, "sol.py")
        assert (run["verdict"], run["score"]) == expected
