"""`judge debug` and `judge play` with another judge's interactors and checkers."""

from tests.packages import DOUBLES, GUESSES, NEW, doubling, guessing, polygon
from tests.test_debug import debug  # noqa: F401 (a fixture)

TWO_PASSES = """
import random, sys
if open(sys.argv[1]).read().strip() == "37":
    print("first", random.random(), flush=True)
    open(sys.argv[3] + "nextpass.in", "w").write(input())
    sys.exit(42)
print("second", flush=True)
sys.exit(42 if input() == open(sys.argv[1]).read() else 43)
"""
MULTI_PASS = {"problem.yaml": NEW + "type: [interactive, multi-pass]\n"}


def test_play_ends_when_the_player_ends_their_output(here):
    done = here.judge("play", guessing(here), stdin="50\nhelp\n37\n")
    assert done.returncode == 0 and "judge < <" in done.stdout and "2 queries" in done.stdout
    done = here.judge("play", "pkg", stdin="fifty\n37\n")
    assert done.returncode == 1 and "not a number: fifty" in done.stdout


def test_play_against_a_random_interactor_in_two_passes(here):
    done = here.judge("play", guessing(here, TWO_PASSES, MULTI_PASS), stdin="x\nx\n")
    assert done.returncode == 0
    assert done.stdout.index("first") < done.stdout.index("new pass") < done.stdout.index("second")


def test_debug_stops_at_a_query_and_comes_to_a_verdict(here, debug):  # noqa: F811
    sitting = debug("sol.py", GUESSES, "--break-at", "2", problem=str(guessing(here)))
    assert "25" in sitting.type("p mid")
    code, said = sitting.leave("c")
    assert code == 0 and "Accepted" in said


def test_debug_checks_a_batch_output(here, debug):  # noqa: F811
    sitting = debug("sol.py", DOUBLES.replace("2", "3"), problem=str(doubling(here)))
    code, said = sitting.leave("c")
    assert code == 1 and 'expected "2", got "3"' in said


def test_debug_gives_the_solution_its_files(here, debug):  # noqa: F811
    package = polygon(here, '<test cmd="gen 4"/>', judging='input-file="a.in" output-file="a.out"')
    code = "with open('a.out', 'w') as out: out.write(str(2 * int(open('a.in').read())))"
    assert "Accepted" in debug("sol.py", code, problem=str(package)).leave("c")[1]
