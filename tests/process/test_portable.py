"""What the back end without ptrace needs. `engine/test_verdicts.py` has its verdicts."""

import ctypes
import json
import struct

import pytest

from judge.process.linux import libc
from tests.support import CORRECT, SAMPLE, ruling
from tests.support.cases import CASES


@pytest.fixture
def no_psutil(here):
    here.write("site/sitecustomize.py", "import sys\nsys.modules['psutil'] = None\n")
    here.env["PYTHONPATH"] = str(here.path / "site")
    return here


def refuse_ptrace():
    """Makes ptrace fail with EPERM in this process and its children, as some containers do."""
    load_number, jump_if_equal, give, eperm, allow = 0x20, 0x15, 0x06, 0x50001, 0x7FFF0000
    steps = [
        (load_number, 0, 0, 0),
        (jump_if_equal, 0, 1, libc.NUMBERS["ptrace"]),
        (give, 0, 0, eperm),
        (give, 0, 0, allow),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program = ctypes.create_string_buffer(struct.pack("HP", len(steps), ctypes.addressof(code)))
    no_new_privileges, set_seccomp, by_filter = 38, 22, 2
    libc.prctl(no_new_privileges, 1)
    libc.call("prctl", set_seccomp, by_filter, program, 0, 0)


@pytest.mark.parametrize("command", ["run", "stress"])
def test_a_missing_psutil_is_named(no_psutil, command):
    no_psutil.env["JUDGE_PORTABLE"] = "1"
    done = no_psutil.judge(command, "sort-012", no_psutil.write("sol.py", CORRECT))
    assert done.returncode == 3
    assert "pip install psutil" in done.stdout + done.stderr


@pytest.mark.parametrize(
    "name", ["sleeps first", "sleeps for ever", "spins in a child", "children share out the memory"]
)
def test_linux_without_ptrace_needs_no_psutil(no_psutil, name):
    case = CASES[name]
    no_psutil.env["JUDGE_CACHE_DIR"] = str(no_psutil.path / "cache")  # it warns once for each
    no_psutil.write("sol.py", case.code)
    command = ("run", "sort-012", "sol.py", "--json", "--input", "-", *case.options)
    with no_psutil.start(*command, preexec_fn=refuse_ptrace) as process:
        out, err = process.communicate(SAMPLE, timeout=60)
    assert "process tracking" in err
    assert ruling(json.loads(out)) == case.ruling
