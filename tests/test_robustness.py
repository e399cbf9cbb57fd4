"""However the judge ends or its cache fails: the right result or a clear error, and no litter."""

import json
import os
import signal
import subprocess
import termios
import time
from pathlib import Path

import pexpect
import pytest

from judge import cache
from tests.cases import CORRECT_CPP
from tests.support import CORRECT, JUDGE, processes_mentioning, wait_until

SPINS = """
import os, time
if not os.fork():
    os.setsid()
    time.sleep(60)
open("started", "w")
while True: pass
"""
SAMPLE_TEST = ("--test", "sample/1")


@pytest.fixture
def private(here):
    """A workspace with a cache and a temporary folder of its own, which must end up clean."""
    temporary = here.path / "tmp"
    temporary.mkdir()
    here.env |= {"TMPDIR": str(temporary), "JUDGE_CACHE_DIR": str(here.path / "cache")}
    yield here
    wait_until(lambda: not processes_mentioning(str(here.path)))
    assert list(temporary.iterdir()) == []


def spinning(workspace):
    solution = workspace.write("sol.py", SPINS)
    process = workspace.start("run", "sort-012", solution, "--json", *SAMPLE_TEST)
    wait_until(lambda: list(workspace.path.glob("tmp/*/started")))
    return process


def child_of(pid):
    return int(Path(f"/proc/{pid}/task/{pid}/children").read_text().split()[0])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_ends_everything_before_the_judge_exits(private, number):
    with spinning(private) as process:
        process.send_signal(number)
        assert process.wait(30) == 128 + number
        assert processes_mentioning(str(private.path)) == []
        assert process.stderr.read().strip() == ""


def test_nothing_outlives_a_judge_that_is_killed_outright(private):
    with spinning(private) as process:
        process.kill()
    wait_until(lambda: not processes_mentioning(str(private.path)), timeout=10)


@pytest.mark.parametrize("depth", [1, 2], ids=["worker", "launcher"])
def test_a_killed_helper_process_is_the_judges_fault(private, depth):
    with spinning(private) as process:
        worker = child_of(process.pid)
        os.kill(worker if depth == 1 else child_of(worker), signal.SIGKILL)
        out, err = process.communicate(timeout=30)
    assert process.returncode == 3
    assert "killed" in out + err and "Traceback" not in err


def test_ctrl_c_restores_the_terminal(private):
    terminal = private.terminal("run", "sort-012", private.write("sol.py", SPINS))
    modes = termios.tcgetattr(terminal.child_fd)
    terminal.expect_exact("0/18")
    terminal.sendintr()
    terminal.expect(pexpect.EOF)
    assert termios.tcgetattr(terminal.child_fd) == modes
    assert "\x1b[?25l" not in terminal.before and "Traceback" not in terminal.before
    assert terminal.wait() == 130


def test_an_interrupt_at_any_moment(private):
    solution = private.write("sol.py", CORRECT)
    for step in range(12):
        with private.start("run", "sort-012", solution, "--test", "small") as process:
            # Python's own start-up is out of our hands, so wait for the judge's handlers.
            wait_until(lambda: process.poll() is not None or catches(process.pid, signal.SIGTERM))
            time.sleep(step * 0.05)
            process.send_signal(signal.SIGINT)
            err = process.communicate(timeout=60)[1]
        assert process.returncode in (0, 130) and "Traceback" not in err, err
    assert private.json("run", "sort-012", solution, "--test", "small")["verdict"] == "AC"


def catches(pid, number):
    mask = Path(f"/proc/{pid}/status").read_text().partition("SigCgt:")[2].split()[0]
    return int(mask, 16) >> (number - 1) & 1


def test_a_suspended_judge_blames_nobody(private):
    private.write("sol.py", "import time\nopen('started', 'w')\ntime.sleep(0.5)\n" + CORRECT)
    command = ("run", "sort-012", "sol.py", "--json", "--time-limit", "300ms", *SAMPLE_TEST)
    with private.start(*command, process_group=0) as process:
        wait_until(lambda: list(private.path.glob("tmp/*/started")) or process.poll() is not None)
        os.killpg(process.pid, signal.SIGSTOP)
        time.sleep(2.6)
        os.killpg(process.pid, signal.SIGCONT)
        assert json.loads(process.communicate(timeout=30)[0])["verdict"] == "AC"


@pytest.mark.parametrize(("code", "expected"), [(CORRECT, 0), ("", 1)], ids=["AC", "WA"])
@pytest.mark.parametrize("redirection", ["| true", ">&-", "<&- >&- 2>&-"])
def test_a_closed_stdout_leaves_the_exit_code_right(private, code, expected, redirection):
    private.write("sol.py", code)
    script = f'set -o pipefail; "$@" run sort-012 sol.py --test sample/1 {redirection}'
    done = shell(private, script)
    assert (done.returncode, done.stderr) == (expected, "")


def test_a_full_stdout_is_a_clear_error(private):
    private.write("sol.py", CORRECT)
    done = shell(private, '"$@" run sort-012 sol.py --test sample/1 > /dev/full')
    assert (done.returncode, done.stderr) == (3, "error: No space left on device\n")


def shell(workspace, script):
    return subprocess.run(
        ["bash", "-c", script, "bash", *JUDGE],
        cwd=workspace.path,
        env=os.environ | workspace.env,
        capture_output=True,
        text=True,
    )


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


def test_claims_spread_over_the_cores():
    # More claims than cores, since other tests hold some at the same time.
    script = (
        "import os\nfrom judge.process import cores\n"
        "with cores.claim():\n    print(*os.sched_getaffinity(0), flush=True)\n    input()"
    )
    allowed = set(sorted(os.sched_getaffinity(0))[:2])
    script = f"import os\nos.sched_setaffinity(0, {allowed})\n{script}"
    holders = [subprocess.Popen([JUDGE[0], "-c", script], stdin=-1, stdout=-1) for _ in range(10)]
    taken = [int(holder.stdout.readline()) for holder in holders]
    for holder in holders:
        holder.communicate(b"\n")
    assert set(taken) == allowed
