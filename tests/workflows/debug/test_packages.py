"""`judge debug` and `judge play` with another judge's interactors and checkers."""

from tests.support.packages import DOUBLES, GUESSES, doubling, guessing, polygon


def test_debug_stops_at_a_query_and_comes_to_a_verdict(here, debug):
    sitting = debug("sol.py", GUESSES, "--break-at", "2", problem=str(guessing(here)))
    assert "25" in sitting.type("p mid")
    code, said = sitting.leave("c")
    assert code == 0 and "Accepted" in said


def test_debug_checks_a_batch_output(here, debug):
    sitting = debug("sol.py", DOUBLES.replace("2", "3"), problem=str(doubling(here)))
    code, said = sitting.leave("c")
    assert code == 1 and 'expected "2", got "3"' in said


def test_debug_gives_the_solution_its_files(here, debug):
    package = polygon(here, '<test cmd="gen 4"/>', judging='input-file="a.in" output-file="a.out"')
    code = "with open('a.out', 'w') as out: out.write(str(2 * int(open('a.in').read())))"
    assert "Accepted" in debug("sol.py", code, problem=str(package)).leave("c")[1]
