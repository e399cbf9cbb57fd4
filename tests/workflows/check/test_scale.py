"""The result cache, `--changed`, `--shard`, `--test` and `--seed`."""

import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from judge.engine.limits import Limits
from judge.engine.results import RunResult, TestResult
from judge.languages.table import load_languages
from judge.protocol.verdict import Verdict
from judge.workflows.check import records
from judge.workflows.check.discovery import Checklist, Entry, discover
from judge.workflows.check.selection import Shard, affected, in_shard
from tests.support.repository import DOUBLES, INTERACTOR, RIGHT, WRONG


def cached(repo, *arguments):
    return [name for name, each in repo.check(*arguments)["by_name"].items() if each["cached"]]


@pytest.fixture
def fresh(repo, tmp_path):
    repo.env["JUDGE_CACHE_DIR"] = str(tmp_path / "cache")
    return repo


def test_a_recheck_gives_the_same_results_from_the_cache(fresh):
    fresh.add_double()
    fresh.write("solutions/double/wrong/a.py", "# judge: expect RTE\nraise ValueError('no')")
    fresh.solution("b.py")
    first, second = fresh.check(), fresh.check()
    for kind in ("problems", "solutions"):
        assert not any(each["cached"] for each in first[kind])
        assert [each | {"cached": True} for each in first[kind]] == second[kind]
    assert cached(fresh, "--no-cache") == cached(fresh, "--no-sandbox") == []


def test_whatever_decides_a_result_is_part_of_its_name(fresh):
    fresh.solution("a.py")
    fresh.solution("b/main.py", "import helper\n")
    fresh.solution("b/helper.py")
    assert cached(fresh) == []
    fresh.solution("b/helper.py", RIGHT + "# changed\n")
    assert cached(fresh) == ["a.py"]
    for name, text in (
        ("problems/echo/tests/sample/1.in", "8\n"),
        ("problems/echo/interactor.py", INTERACTOR + "# changed\n"),
        ("problems/common.py", ""),
        ("judge.toml", '[languages.python]\nflags = ["-O"]\n'),
    ):
        fresh.write(name, text)
        assert cached(fresh, "solutions/echo/a.py") == [], name


def test_surprises_and_time_outs_are_judged_again(fresh):
    fresh.write("problems/echo/problem.toml", '[limits]\ntime = "200ms"\n')
    fresh.solution("surprise.py", WRONG)
    fresh.solution("wrong/spins.py", "while True: pass", "TLE")
    assert fresh.check()["by_name"]["spins.py"]["ok"]
    assert cached(fresh) == []


def test_a_solution_near_a_limit_gets_a_warning_and_is_not_cached(fresh):
    fresh.write("problems/echo/problem.toml", '[limits]\ntime = "20s"\nmemory = "128MiB"\n')
    fresh.solution("large.py", "ballast = b'x' * (102 << 20)\n" + RIGHT)
    fresh.solution("small.py")
    done = fresh.judge("check")
    assert done.returncode == 0
    assert done.stderr.startswith("warning: solutions/echo/large.py: close to the memory limit")
    assert cached(fresh) == ["small.py"]


@pytest.mark.parametrize(
    ("change", "steady", "warning"),
    [
        ({}, True, None),
        ({"cpu_ms": 1200}, False, "close to the time limit: 1.2 s of 2 s on t"),
        ({"attempts": 2}, False, "close to the time limit: t took 2 attempts"),
        ({"wall_ms": 3500}, False, None),
        ({"verdict": Verdict.TLE}, False, None),
        ({"verdict": Verdict.ILE}, False, None),
        ({"verdict": Verdict.JE}, False, None),
    ],
)
def test_which_runs_depended_on_timing(change, steady, warning):
    first = TestResult(name="first", verdict=Verdict.WA)
    later = replace(TestResult(name="t", verdict=Verdict.AC, cpu_ms=900), **change)
    run = RunResult(problem="", solution="", language="", verdict=Verdict.WA, tests=(first, later))
    assert records.is_steady(run, Limits(time=2)) == steady
    assert records.close_calls(run, Limits(time=2)) == ((warning,) if warning else ())


def test_a_seed_exposes_a_solution_tuned_to_the_tests(fresh):
    fresh.add_generator()
    fresh.solution("tuned.py", WRONG)
    secret = fresh.check("--test", "made/a")["solutions"][0]["message"].split()[-1]
    fresh.solution("tuned.py", f"print('is', {secret})")
    assert fresh.check("--test", "made/a")["exit"] == 0
    done = fresh.judge("check", "--test", "made/a", "--seed", "5")
    assert done.returncode == 1
    assert "judge run echo solutions/echo/tuned.py --test made/a --seed 5\n" in done.stdout


def test_a_glob_may_miss_some_problems_but_not_all(repo):
    repo.add_double()
    repo.solution("a.py")
    repo.write("solutions/double/b.py", DOUBLES)
    result = repo.check("--test", "small/*", "--jobs", "1")
    assert [test["name"] for test in result["by_name"]["b.py"]["tests"]] == ["small/1"]
    assert [each["path"] for each in result["skipped"]] == ["solutions/echo/a.py"]
    done = repo.judge("check", "--test", "smal")
    assert done.returncode == 2 and 'no test matches "smal"' in done.stderr


def test_what_a_change_affects(repo, monkeypatch):
    def changed(ref="HEAD"):
        plan = affected(discover([], load_languages()), ref)
        return [each.name for each in (*plan.problems, *(entry.path for entry in plan.entries))]

    monkeypatch.chdir(repo.path)
    repo.add_double()
    repo.write("solutions/double/d.py", DOUBLES)
    for name in ("a.py", "b/main.py", "b/notes.txt", "c.py"):
        repo.solution(name)
    repo.commit()
    repo.git("branch", "topic")
    repo.solution("c.py", WRONG)
    repo.commit()
    repo.git("switch", "topic")
    repo.write("README.md", "")
    assert changed("main") == []  # c.py changed only on main
    repo.solution("né w\n.py")
    assert changed() == ["né w\n.py"]
    repo.commit()
    repo.git("rm", "solutions/echo/b/notes.txt")
    assert changed("main") == ["b", "né w\n.py"]
    repo.commit()
    repo.write("problems/double/tests/large/1.in", "301\n")
    assert changed() == ["double", "d.py"]
    repo.commit()
    shutil.rmtree(repo.path / "problems/double")
    assert changed() == ["double"]  # the folder of solutions, which now names no problem
    repo.commit()
    repo.write("judge.toml", "")
    assert changed() == ["echo", "a.py", "b", "c.py", "né w\n.py", "double"]


def test_changed_from_the_command_line(repo):
    repo.solution("old.py", WRONG)
    repo.commit()
    done = repo.judge("check", "--changed", "main")
    assert (done.returncode, done.stdout) == (0, "OK: nothing to check in this selection\n")
    repo.solution("new.py")
    assert list(repo.check("--changed", "main")["by_name"]) == ["new.py"]
    for ref in ("missing", "--all", ""):
        done = repo.judge("check", f"--changed={ref}")
        assert done.returncode == 2 and f'no commit that "{ref}"' in done.stderr


def shares(names, total):
    plan = Checklist([], [Entry(Path(name), "p", Path("p"), name) for name in names])
    parts = (in_shard(plan, Shard(number, total)) for number in range(1, total + 1))
    return [{entry.label for entry in part.entries} for part in parts]


@given(st.lists(st.text("abc", min_size=1), unique=True, max_size=40), st.integers(1, 9))
def test_shards_are_an_even_split_whatever_the_order(names, total):
    parts = shares(names, total)
    assert sorted(name for part in parts for name in part) == sorted(names)
    assert max(map(len, parts)) - min(map(len, parts)) <= 1
    assert shares(names[::-1], total) == parts


def test_a_new_solution_moves_few_others():
    names = [f"{number}.py" for number in range(200)]
    for new in "abcde":
        pairs = zip(shares(names, 4), shares([new, *names], 4), strict=True)
        assert sum(len(before - after) for before, after in pairs) <= 4


def test_shards_cover_every_problem_and_solution(repo):
    repo.add_double()
    for name in "abc":
        repo.solution(f"{name}.py")
    parts = [repo.check("--shard", f"{number}/2") for number in (1, 2)]
    assert sorted(name for part in parts for name in part["by_name"]) == ["a.py", "b.py", "c.py"]
    problems = sorted(each["name"] for part in parts for each in part["problems"])
    assert problems == ["double", "echo", "echo"]
    for bad in ("0/2", "3/2", "half"):
        assert repo.judge("check", "--shard", bad).returncode == 2
