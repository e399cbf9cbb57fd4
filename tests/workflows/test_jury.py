"""`judge play --jury`."""

import pexpect
import pytest

ADDS = "a = int(input())\nb = int(input())\nprint('?', a + b, flush=True)\nprint('!', input())"


def test_the_person_is_asked_whenever_the_solution_waits(here):
    here.env["NO_COLOR"] = "1"
    with here.terminal("play", "--jury", here.write("sol.py", ADDS)) as child:
        for before, line in (("", "1"), ("", "2"), (r"solution > \? 3\s+", "YES")):
            child.expect(before + "you < ")
            child.sendline(line)
        child.expect(pexpect.EOF)
    assert "solution > ! YES" in child.before and "RAN" in child.before
    assert child.exitstatus == 0


@pytest.mark.parametrize(
    ("code", "exit_code", "shown"),
    [
        ("import sys\nprint('late')\nsys.stdin.read()", 0, "you < 7 solution > late"),
        ("print('? 1', end='', flush=True)\ninput()", 0, "? 1 (with no newline) you < 7"),
        ("input()\n1 / 0", 1, "ZeroDivisionError: division by zero RTE"),
        ("input()\nwhile 1: pass", 1, "TLE"),
        ("def", 1, "Compile error"),
    ],
)
def test_what_the_solution_does_is_shown(here, code, exit_code, shown):
    here.write("sol.py", code)
    done = here.judge("play", "sol.py", "--jury", "--time-limit", "1", stdin="7\n")
    assert done.returncode == exit_code
    assert shown in " ".join(done.stdout.split())


@pytest.mark.parametrize(
    "words", [("--jury", "sort-012", "sol.py"), ("sort-012", "--lang", "cpp"), ("--jury", "no.py")]
)
def test_the_options_of_the_other_game_are_refused(here, words):
    assert here.judge("play", *words).returncode == 2


def test_the_solution_is_built_as_for_run(here):
    here.write("lib/mine.py", "WORD = 'found'")
    here.write("src/sol.py", "import mine\nprint(mine.WORD)")
    assert "> found" in here.judge("play", "--jury", "src/sol.py", "-I", "lib").stdout
