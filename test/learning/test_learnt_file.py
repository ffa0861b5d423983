import resource
import signal

import pytest

from ackermann_kinematics.core import AckermannError, Settings
from ackermann_kinematics.learning import learnt_file
from ackermann_kinematics.parameter_file import read_settings
from support.cars import CAR, REFERENCE_FILE

TERMS = {'speed_gain': 1.04, 'steering_curve': (-1.0, -0.9, 0.0, 0.0, 1.0, 1.1), 'use_imu': True}


@pytest.fixture
def file(tmp_path):
    learnt_file.save(path := tmp_path / 'a/learnt.yaml', Settings(CAR), TERMS)
    return path


def load(file, **changes):
    said = []
    return learnt_file.load(file, Settings(CAR | changes), lambda _, text: said.append(text)), said


def test_it_is_an_ordinary_parameter_file_that_outlasts_a_change_of_limits(file):
    assert dict(read_settings(file)) == dict(Settings(CAR | TERMS))
    assert load(file, max_speed=3) == (TERMS, [])


@pytest.mark.parametrize('change', [{'wheel_radius': 0.11}, {'steering_offset': 0.01}])
def test_a_change_to_the_car_outdates_it(file, change):
    terms, (warning,) = load(file, **change)
    assert not terms
    assert 'has changed' in warning


def test_a_file_that_is_cut_short_anywhere_is_ignored(file):
    whole = file.read_bytes()
    for damaged in (*(whole[:size] for size in range(0, len(whole) - 1, 7)), b'\xff\x00' * 99):
        file.write_bytes(damaged)
        terms, said = load(file)
        assert (terms, len(said)) == ({}, 1)
        learnt_file.check_replaceable(file)


def test_a_write_that_runs_out_of_room_leaves_the_last_file_whole(file):
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    handler = signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50, limits[1]))
    try:
        with pytest.raises(OSError, match='too large'):
            learnt_file.save(file, Settings(CAR), {'speed_gain': 2.0})
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert load(file)[0] == TERMS
    assert list(file.parent.iterdir()) == [file]


def test_the_users_own_file_is_never_replaced():
    with pytest.raises(AckermannError, match='learning did not write'):
        learnt_file.check_replaceable(REFERENCE_FILE)
