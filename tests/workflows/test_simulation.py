"""`simulate` with a problem's name, and with functions for the solution."""

import threading
import time

import pytest

from judge import UsageError, simulate
from tests.support import ROOT

EXAMPLES = ROOT / "docs/examples/problems"


def script(name):
    """A real solution, with `read` and `write` for its `input` and `print`."""
    code = (ROOT / "docs/examples/solutions" / name).read_text()
    return lambda read, write: exec(code, {"input": read, "print": lambda *a, flush=0: write(*a)})


def test_one_function_plays_every_copy_and_every_pass():
    played = simulate(EXAMPLES / "larger-card", "3 5 4", script("larger-card/take_turns.py"))
    assert (played.verdict, played.queries, played.sent[-1]) == ("AC", 3, "left")
    assert simulate(EXAMPLES / "noisy-wire", "101", script("noisy-wire/triple.py")).verdict == "AC"


def test_parameters_are_the_problems_unless_they_are_given():
    call = EXAMPLES / "hidden-tree", "3 3 1", script("hidden-tree/halves.py")
    played = simulate(*call)
    assert (played.query_limit, played.query_limits) == (5000, (("depth", 2, 3),))
    assert simulate(*call, parameters={"limit": 1}).reason == "query-limit"
    with pytest.raises(UsageError, match='has no parameter "limt"'):
        simulate(*call, parameters={"limt": 1})


def test_a_function_that_fails_leaves_no_thread():
    def asks_for_ever(read, write):
        while True:
            write("swap", 1, 1)

    def reads_on(read, write):
        write("Sorted!")
        read(), read()

    before = set(threading.enumerate())
    assert simulate("sort-012", "1 0", asks_for_ever).reason == "query-limit"
    assert simulate("sort-012", "1 0", lambda read, write: (read(), read())).verdict == "ILE"
    with pytest.raises(EOFError):
        simulate("sort-012", "1 0", reads_on)
    with pytest.raises(ZeroDivisionError):
        simulate("sort-012", "1 0", lambda read, write: 1 / int(read()[:0] + "0"))
    assert set(threading.enumerate()) <= before


def test_a_function_that_is_stopped_has_unwound_by_the_return():
    unwound = []

    def tidies_up(read, write):
        try:
            read(), read()
        finally:
            time.sleep(0.01)
            unwound.append(True)

    assert simulate("sort-012", "1 0", tidies_up).verdict == "ILE" and unwound


def test_a_batch_problem_is_refused():
    with pytest.raises(UsageError, match="queue has no Python interactor"):
        simulate("queue", "", [])
