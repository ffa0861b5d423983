import pytest

from support import schooling


def test_drift_falls_against_a_noisy_localiser_and_recovers_from_a_knock():
    run = schooling.run(1, 750, shift_at=350)
    unlearnt = run.drift(run.unlearnt, 250, 350)
    assert run.drift(run.learning, 250, 350) < unlearnt / 5
    assert run.drift(run.learning, 350, 390) > 2 * run.drift(run.learning, 650, 750)
    assert run.drift(run.learning, 650, 750) < unlearnt / 5


@pytest.mark.parametrize('seed', range(len(schooling.BAD)), ids=schooling.BAD)
def test_a_bad_reference_does_no_harm(seed):
    assert schooling.harm(seed, 200)[1] < 1.1


@pytest.mark.parametrize(('seed', 'wheelbases'), [(2, 30), (7, 60), (8, 60)])
def test_a_noisy_localiser_does_not_spoil_a_good_calibration(seed, wheelbases):
    assert not schooling.run(seed, wheelbases, wear=0.05).learner.learnt


@pytest.mark.parametrize('seed', [1118, 1198])
def test_circling_one_way_does_not_spoil_a_good_car(seed):
    reference, ratio = schooling.harm(seed)
    assert reference == 'circle' and ratio < 1.1


def test_the_first_turns_after_a_long_straight_are_learnt_from_at_once():
    reference, ratio = schooling.harm(1087)
    assert reference == 'straight' and ratio < 0.5


def test_straight_driving_corrects_the_distance_and_leaves_the_yaw_rate():
    terms = schooling.run(1027, 100, 'only straight').learner.settings
    assert terms['speed_gain'] > 1.04
    assert terms['speed_gain'] * terms['steering_gain'] == pytest.approx(1, abs=1e-4)


def test_laps_in_one_direction_teach_a_car_that_is_far_off():
    run = schooling.run(1, 250, 'laps')
    assert run.drift(run.learning, 150, 250) < run.drift(run.unlearnt, 150, 250) / 3
    plain = schooling.run(1, 150, 'constant', terms=run.learner.learnt)
    assert plain.drift(plain.learning, 0, 150) < plain.drift(plain.unlearnt, 0, 150) / 2
