import pytest

from tests.released import observe


@pytest.fixture
def contest(release, tmp_path):
    return observe.contest(release, tmp_path / "contest")
