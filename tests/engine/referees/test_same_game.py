"""One game, refereed in three conventions, gives each misbehaving solution the same verdict."""

import pytest

from tests.support import ruling
from tests.support.cases import judge_case
from tests.support.game import REFEREES, SOLUTIONS, game_case


@pytest.mark.parametrize("referee", REFEREES)
@pytest.mark.parametrize("name", SOLUTIONS)
def test_the_verdict_does_not_depend_on_the_referee(here, name, referee):
    case = game_case(name, referee)
    run = judge_case(here, case)
    assert ruling(run) == case.ruling, run
