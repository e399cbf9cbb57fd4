"""However the cache fails, the result is right and no litter is left."""

import json
import os

import pytest

from judge import cache
from tests.support import shell
from tests.support.cases import CORRECT_CPP


def test_a_cache_that_takes_no_writes(private):
    private.env["JUDGE_CACHE_DIR"] = str(private.write("a-file", "") / "cache")
    assert private.solve(CORRECT_CPP, name="sol.cpp")["verdict"] == "AC"


def test_a_cache_with_no_room_for_large_entries(private):
    private.write("sol.py", "input()\nprint('Sorted!')")
    done = shell(private, 'ulimit -f 100; "$@" run sort-012 sol.py --test large/no-1 --json')
    assert json.loads(done.stdout)["reason"] == "wrong-answer", done.stderr
    assert not list(private.path.glob("cache/**/.draft-*"))


@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], lambda data: data[::-1]])
def test_damaged_cache_entries_are_made_again(private, damage):
    private.write("sol.cpp", CORRECT_CPP)
    command = ("run", "sort-012", "sol.cpp", "--test", "medium/random", "--failed")
    before = private.json(*command)
    entries = [path for path in private.path.glob("cache/**/*") if path.is_file()]
    assert len(entries) > 4
    for path in entries:
        path.write_bytes(damage(path.read_bytes()))
    after = private.json(*command)
    assert (
        after["verdict"] == "AC" and after["tests"][0]["queries"] == before["tests"][0]["queries"]
    )


def test_commands_share_one_empty_cache(private):
    private.write("sol.cpp", CORRECT_CPP)
    processes = [private.start("run", "sort-012", "sol.cpp", "--test", "medium") for _ in range(4)]
    assert [(each.communicate()[1], each.returncode) for each in processes] == [("", 0)] * 4


def test_pruning_drops_the_oldest_entries_and_nothing_of_the_users(tmp_path, monkeypatch):
    monkeypatch.setenv("JUDGE_CACHE_DIR", str(tmp_path))
    (tmp_path / "mine.txt").write_bytes(bytes(1 << 20))
    for age, name in enumerate("abcd"):
        cache.store("tests", name, os.urandom(1 << 20))
        os.utime(cache.area("tests") / name, (1000 - age, 1000 - age))
    cache.load("tests", "d")
    cache.prune(5 << 19)
    assert sorted(path.name for path in cache.area("tests").iterdir()) == ["a", "d"]
    assert (tmp_path / "mine.txt").exists()
