"""Small problems to export."""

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

# Twice the number is right, and one more than that earns half.
DOUBLE = """
from judge import *

class Double(Interactor):
    error_reply = "-1"

    def interact(self, test: Reader) -> float | None:
        n = test.int(1, 99, "n")
        self.send(n)
        excess = self.solution.int() - 2 * n
        if excess not in (0, 1):
            raise WrongAnswer("not the double")
        return 0.5 if excess else None
"""

# The same test in two groups. Up to `limit` pings are allowed, and "all" pays for few.
PINGS = {
    "problem.toml": """
        parameters.limit = 1
        groups.tight = { points = 20, parameters.limit = 3 }
        [groups.all]
        points = 80
        parameters.limit = 9
        includes = ["tight"]
        points_by_queries = { 2 = 80, 6 = 40 }
    """,
    "interactor.py": """
        from judge import *
        class Pings(Interactor):
            def interact(self, test):
                test.int(1, test.parameters["limit"])
                self.serve(limit=test.parameters["limit"])
            @query("ping")
            def ping(self): pass
            @answer("!")
            def finish(self): pass
    """,
    "tests/tight/1.in": "3\n",
    "tests/all/1.in": "3\n",
}
PINGS_PROGRAM = """
import os, sys
assert len(sys.argv) == 4  # as testlib's registerInteraction insists
*pings, last = sys.stdin.read().split() or [""]
if last != "!" or set(pings) - {"ping"} or len(pings) > int(os.environ["JUDGE_PARAM_limit"]):
    sys.exit("wrong answer not a few pings")
print("ok", file=sys.stderr)
"""
PINGER = "print('ping\\n' * {} + '!')"


def write_problem(here, files, solutions=()):
    """The problem `p`. Unless the files say otherwise, it has one test."""
    defaults = {"problem.toml": ""}
    if not any(name.startswith("tests/") and "sample" not in name for name in files):
        defaults["tests/1.in"] = "4\n"
    for name, content in (defaults | files).items():
        here.write(f"problems/p/{name}", content)
    for name, content in dict(solutions).items():
        here.write(f"solutions/p/{name}", content)


def export(here, format, *arguments, problem="p"):
    """What it wrote, and its warnings on one line."""
    done = here.judge("export", problem, "--format", format, *arguments)
    assert done.returncode == 0, done.stderr
    return here.path / done.stdout.split()[-1], " ".join(done.stderr.split())


def refusal(here, format, *arguments):
    """The message of an export that must fail, and leave nothing."""
    before = set(here.path.iterdir())
    done = here.judge("export", "p", "--format", format, *arguments)
    assert done.returncode in (2, 3), done.stdout
    assert set(here.path.iterdir()) == before
    return " ".join(done.stderr.split())
