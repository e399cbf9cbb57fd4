"""The debuggers run a snapshot, and speak of the user's files."""

import pytest

from tests.support import needs
from tests.support.debugging import Sitting

PROGRAMS = {
    "py": {
        "a/s.py": "import sys\nsys.path.append('../lib')\nimport x\nx.twice(21)\n",
        "lib/x.py": "def twice(n):\n    assert n < 0\n",
    },
    "c": {
        "a/s.c": '#include <assert.h>\n#include "../lib/x.c"\nint main() {\n    twice(21);\n}\n',
        "lib/x.c": "void twice(int n) {\n    assert(n < 0);\n}\n",
    },
}


@pytest.mark.parametrize("kind", PROGRAMS)
def test_breakpoints_and_stacks_have_the_users_paths(here, kind):
    needs("gdb")
    for name, text in {"1.in": "", "1.out": "", **PROGRAMS[kind]}.items():
        here.write(name, text)
    sitting = Sitting(here.terminal("debug", ".", f"a/s.{kind}", columns=300))
    said = sitting.opening + sitting.type(f"break {here.path}/lib/x.{kind}:2")
    said += (stop := sitting.type("continue"))
    assert "n < 0" in stop
    assert "Assertion" not in stop
    said += sitting.type("where") + sitting.type("info source" if kind == "c" else "list")
    said += (crash := sitting.type("continue"))
    assert "Assertion" in crash
    assert f"{here.path}/" in crash
    assert "snapshots" not in said, said
    sitting.leave()
