import pytest

from tests.support.repository import Repository


@pytest.fixture
def repo(tmp_path):
    """A repository with the interactive problem `echo`, and no solutions yet."""
    repository = Repository(tmp_path / "repo")
    repository.add_echo()
    return repository
