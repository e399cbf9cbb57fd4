from tests.support.packages import (
    MULTI_PASS,
    TWO_PASSES,
    guessing,
)


def test_play_ends_when_the_player_ends_their_output(here):
    done = here.judge("play", guessing(here), stdin="50\nhelp\n37\n")
    assert done.returncode == 0 and "judge < <" in done.stdout and "2 queries" in done.stdout
    done = here.judge("play", "pkg", stdin="fifty\n37\n")
    assert done.returncode == 1 and "not a number: fifty" in done.stdout


def test_play_against_a_random_interactor_in_two_passes(here):
    done = here.judge("play", guessing(here, TWO_PASSES, MULTI_PASS), stdin="x\nx\n")
    assert done.returncode == 0
    assert done.stdout.index("first") < done.stdout.index("new pass") < done.stdout.index("second")
