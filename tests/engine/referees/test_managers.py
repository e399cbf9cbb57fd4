"""CMS managers, with one copy of the solution."""

import pytest

from tests.support import ruling

MANAGER = """
import sys
to, back = open(sys.argv[2], "w"), open(sys.argv[1])
n = int(input())
print(n, file=to, flush=True)
answer = back.readline().strip()
share = {str(2 * n): 1, str(2 * n + 1): 0.5, "odd": 7}.get(answer, 0)
print(share)
print({1: "translate:success", 0: "translate:wrong"}.get(share, "close"), file=sys.stderr)
"""


@pytest.mark.parametrize(
    ("code", "expected", "points"),
    [
        ("print(2 * int(input()))", "AC", 1),
        ("print(2 * int(input()) + 1)", "AC", 0.5),
        ("print(input())", "WA wrong-answer", 0),
        ("input(); print('odd')", "JE interactor", None),
        ("input(); input()", "ILE deadlock", None),
        ("print(2 * int(input()), flush=True); exit(1)", "RTE exit-code", None),
    ],
)
def test_verdicts(here, code, expected, points):
    here.write("manager.py", MANAGER)
    here.write("my.py", code)
    here.write("1.in", "21\n")
    run = here.json("run", "manager.py", "my.py", "--input", "1.in")
    assert (ruling(run), run["tests"][0]["points"]) == (expected, points)
