import pytest

from tests.check.repository import Repository


@pytest.fixture
def repo(tmp_path):
    """A repository with the interactive problem `echo`, and no solutions yet."""
    repository = Repository(tmp_path / "repo")
    repository.add_echo()
    return repository
