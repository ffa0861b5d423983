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


def test_circling_one_way_does_not_spoil_a_good_car():
    reference, ratio = schooling.harm(1118)
    assert reference == 'circle' and ratio < 1.1
