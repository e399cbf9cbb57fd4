"""A program written against a release keeps working: things are added, never changed."""

import pytest

from tests.released import surface
from tests.released.observe import RELEASES, document_fields, recorded

each_release = pytest.mark.parametrize("release", RELEASES, ids=lambda release: release.name)


@each_release
def test_every_command_and_option_remains(release):
    assert surface.lost(recorded(release, "surface")["commands"], surface.commands()) == []


@each_release
def test_every_name_signature_and_attribute_remains(release, contest):
    assert surface.lost(recorded(release, "surface")["api"], surface.api(contest.path)) == []


@pytest.mark.parametrize(
    ("release", "command"),
    [
        pytest.param(release, command, id=f"{release.name} {command}")
        for release in RELEASES
        for command in recorded(release, "surface")["json"]
    ],
)
def test_every_json_field_remains_with_its_type(release, contest, command):
    then = recorded(release, "surface")["json"][command]
    assert surface.lost(then, document_fields(contest, command)) == []


def test_a_loss_is_noticed_and_an_addition_is_not():
    then = {"run": {"--all": {"values": 0}, "choices": ["a"]}}
    assert surface.lost(then, {"run": then["run"] | {"choices": ["b", "a"]}, "new": {}}) == []
    assert surface.lost(then, {}) == ["/run"]
    assert surface.lost(then, {"run": {"--all": {"values": 1}, "choices": []}}) == [
        "/run/--all/values: 0 became 1",
        "/run/choices/a",
    ]
