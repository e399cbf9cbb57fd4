"""Hydro's folders, and FrontierCS's variant."""

import pytest

from judge.formats.locate import read_problem
from judge.languages.table import load_languages
from tests.support import names, needs
from tests.support.packages import DOUBLES, judged, write_all, zipped

BELOW_3 = "n = int(input())\nprint(2 * n if n < 3 else 0)\n"
# Says whatever the answer file says, with that line's exit code, if the solution doubles.
INTERACTOR = """
import sys
n = int(open(sys.argv[1]).read())
print(n, flush=True)
code, said = open(sys.argv[3]).read().split(" ", 1)
if int(input()) != 2 * n:
    code, said = 1, "wrong answer not doubled"
print(said, file=sys.stderr)
sys.exit(int(code))
"""
INTERACTIVE = "type: interactive\ninteractor: talk.py\n"


def doubled(*stems, at="testdata/"):
    pairs = ((("in", n), ("out", 2 * n)) for n in range(1, len(stems) + 1))
    return {
        f"{at}{stem}.{end}": f"{value}\n"
        for stem, pair in zip(stems, pairs, strict=True)
        for end, value in pair
    }


def cases(*numbers):
    return "[" + ", ".join(f"{{input: {n}.in, output: {n}.out}}" for n in numbers) + "]"


def talking(here, config, *verdicts):
    files = {"config.yaml": config, "talk.py": INTERACTOR}
    for number, said in enumerate(verdicts, 1):
        files |= {f"testdata/{number}.in": f"{number}\n", f"testdata/{number}.ans": said}
    return write_all(here, "p", files)


def test_subtasks_are_scored_by_their_type_and_their_dependencies(here):
    config = f"""
    subtasks:
      - {{id: 1, score: 10, cases: {cases(1, 2)}}}
      - {{id: 2, score: 20, type: min, cases: {cases(1, 3)}}}
      - {{id: 3, score: 31, type: sum, cases: {cases(3, 2)}}}
      - {{id: 4, score: 7, type: max, cases: {cases(3, 1)}}}
      - {{id: 5, if: [2], cases: {cases(1)}}}
    """
    write_all(here, "p", doubled(1, 2, 3) | {"testdata/config.yaml": config})
    assert judged(here, "p", DOUBLES)["score"] == 100
    run = judged(here, "p", BELOW_3)
    assert (run["verdict"], run["score"]) == ("WA", 10 + 16 + 7)


@pytest.mark.parametrize(
    ("at", "config", "given"),
    [
        ("", "config.yaml", "p"),
        ("", "config.yaml", "p/config.yaml"),
        ("testdata/", "config.yaml", "p/testdata"),
        ("testdata/", "testdata/config.yml", "p"),
        ("testdata/", "testdata/config.yaml", "p.zip"),
    ],
)
def test_without_a_list_the_files_are_the_tests(here, at, config, given):
    settings = b"\xef\xbb\xbftime: 1500ms\r\nmemory: 300m\r\n"
    zipped(write_all(here, "p", doubled("a1", "a2", "a10", at=at) | {config: settings}))
    run = judged(here, given, BELOW_3)
    assert (names(run), run["score"]) == (["a1", "a2", "a10"], 66)
    assert "1.5 s, 300 MiB" in here.judge("run", given, "sol.py", "--strict-limits").stdout


def test_an_export_needs_no_config_and_its_names_make_subtasks(here):
    write_all(here, "p", doubled("1-1", "2-1", "2-2") | {"problem.yaml": "title: Twice"})
    assert judged(here, "p", BELOW_3)["score"] == 50


def test_filename_names_the_files_that_the_solution_uses(here):
    write_all(here, "p", doubled(1) | {"config.yaml": "filename: two"})
    code = "print(2 * int(open('two.in').read()), file=open('two.out', 'w'))"
    assert judged(here, "p", code)["verdict"] == "AC"


def test_points_are_a_share_or_else_a_percentage(here):
    talking(here, INTERACTIVE, "7 points 0.5", "7 points 20", "0 ok", "7 points 0")
    run = judged(here, "p", DOUBLES)
    assert [test["score"] for test in run["tests"]] == [0.5, 0.2, 1, 0]
    assert (run["verdict"], run["score"]) == ("WA", 42.5)


def test_frontier_scores_the_mean_of_the_ratios(here):
    verdicts = {
        "7 points 900 Ratio: 0.5, RatioUnbounded: 3": "AC",
        "0 ok Ratio: 0.25": "AC",
        "0 ok Ratio: 0.0000": "WA",
        "7 points 0.0 Wrong guess": "WA",
        "7 points 0.75": "AC",
    }
    talking(here, INTERACTIVE + "subtasks: [{score: 1, n_cases: 5}]", *verdicts)
    run = judged(here, "p", DOUBLES)
    assert [test["verdict"] for test in run["tests"]] == list(verdicts.values())
    assert run["score"] == 30


def test_frontier_gives_an_interactor_four_times_the_memory(here):
    folder = talking(here, INTERACTIVE + "memory: 1g\nsubtasks: [{n_cases: 1}]", "0 ok")
    assert read_problem(folder, load_languages()).referee.interactor.limits.memory == 4 << 30


def test_check_builds_the_problem(here):
    talking(here, INTERACTIVE, "0 ok")
    assert here.judge("check", "p").returncode == 0
    here.write("p/talk.py", "import sys\nsys.exit(sys.argv")
    assert here.judge("check", "p").returncode == 3


def test_a_ratio_does_not_hide_the_interactors_failure(here):
    talking(here, INTERACTIVE + "subtasks: [{n_cases: 1}]", "3 FAIL Ratio: 1")
    assert judged(here, "p", DOUBLES)["verdict"] == "JE"


def test_frontier_has_a_default_checker_and_shares_its_testlib(here):
    needs("g++")
    here.write("all/judge/include/testlib.h", "#include <cstdio>\n#define HALF 7\n")
    checker = '#include "testlib.h"\nint main() { fputs("points 0.5", stderr); return HALF; }'
    config = "filename: std.cc\nsubtasks: [{n_cases: 1}]"
    write_all(here, "all/problems/1", doubled(1) | {"config.yaml": config, "chk.cc": checker})
    assert judged(here, "all/problems/1", "print(0)")["score"] == 50


def test_what_is_not_honoured_is_warned_of(here):
    config = f"""
    checker: chk.cc
    checker_type: default
    user_extra_files: [x.h]
    subtasks:
      - {{time: 1s, cases: {cases(1)}}}
      - {{time: 3s, cases: {cases(2)}}}
    """
    write_all(here, "p", doubled(1, 2, 3) | {"config.yaml": config})
    done = here.judge("run", "p", here.write("sol.py", DOUBLES))
    said = " ".join(done.stderr.split())
    assert done.returncode == 0
    for part in ("checker is not run", '"user_extra_files"', "3.in: not used", "limits differ"):
        assert part in said


@pytest.mark.parametrize(
    ("config", "said"),
    [
        ("type: objective", ":1: type must be one of default, interactive"),
        ("type: interactive", ":1: interactor: none is named"),
        ("time: 1s\nchecker: x.cc", ':2: checker: there is no file "x.cc"'),
        ("checker: x.cc\nchecker_type: lemon", ":2: checker_type must be one of"),
        ("checker: ../sol.py", "leads outside the package"),
        ("time: soon", ":1: time: expected a time"),
        ("subtasks: 3", ":1: subtasks must be a list"),
        ("subtasks:\n- n_cases: 2", ':2: there is no file "2.in"'),
        ("subtasks:\n- n_cases: 99999999", ":2: n_cases must be a number from 0"),
        ("cases:\n- input: 7.in\n- input: 1.in", ':2: there is no file "7.in"'),
        ("cases:\n- input: 1.in", "1.in: it has no answer"),
        ("subtasks:\n- if: [4]", ':2: there is no other subtask with the id "4"'),
    ],
)
def test_a_broken_folder_is_explained(here, config, said):
    write_all(here, "p", doubled(1) | {"config.yaml": config})
    done = here.judge("run", "p", here.write("sol.py", DOUBLES))
    assert done.returncode == 3 and said in " ".join(done.stderr.split())


def test_a_lone_interactor_gets_the_answers_in_a_folder(here):
    talking(here, "", "0 ok", "1 wrong answer as told")
    options = "--protocol", "testlib", "--input", "p/testdata"
    run = here.json("run", "p/talk.py", here.write("sol.py", DOUBLES), *options)
    assert [test["message"] for test in run["tests"]][1:] == ["as told"]
