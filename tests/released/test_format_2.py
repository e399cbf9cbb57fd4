"""Version 2 of problem.toml and of transcripts, as the last release before 2.0.0 stored them."""

from pathlib import Path

import pytest

from tests.released.observe import outcome, shown


@pytest.fixture
def release():
    return Path(__file__).with_name("format-2")


def test_the_problem_gives_the_same_tests_and_scores(contest):
    run = outcome(contest, "run pair twice.py")
    assert (run["score"], run["groups"]) == (70, ["few 40/40", "many 30/60"])
    assert run["tests"] == [
        "few/random-1 AC None 1 2 3",
        "few/random-2 AC None 1 2 3",
        "many/random-50 AC None 1 2 2",
        "many/random-99 AC None 1 2 2",
    ]


def test_the_transcript_opens_and_replays(contest):
    lines = shown(contest, "show copies.transcript --query 2")
    assert {"the number is 9", "1 copy 0 > 9", "2 copy 1 > ?", "secret = 9"} <= {*lines}
