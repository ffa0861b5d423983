"""What users rely on between releases: the same answers, and stored files that still open."""

import json

import pytest
from pytest import approx

from ackermann_kinematics.parameter_file import read_settings
from support import pinned
from support.cars import ROOT

PINNED = json.loads((ROOT / 'test/data/pinned.json').read_text())
VERSION_1 = ROOT / 'test/data/version_1'


@pytest.mark.parametrize('name', pinned.DRIVES)
def test_trajectories_are_as_pinned(name):
    assert pinned.poses(*pinned.DRIVES[name]) == approx(PINNED['poses'][name], abs=1e-6)


@pytest.mark.parametrize('name', pinned.LIMITS)
def test_commands_are_as_pinned(name):
    assert pinned.commands(pinned.LIMITS[name]) == approx(PINNED['commands'][name], abs=1e-6)


@pytest.mark.parametrize('name', sorted(path.name for path in VERSION_1.glob('*.yaml')))
def test_a_version_1_file_gives_the_values_that_it_gave(name):
    stored = json.loads((VERSION_1 / 'values.json').read_text())
    settings, expected = read_settings(VERSION_1 / name), stored['defaults'] | stored[name]
    assert json.loads(json.dumps({key: settings[key] for key in expected})) == expected
    assert not settings.foreign
