import math
import random

import pytest
from pytest import approx

from support.cars import Rig


def wrapped(position):
    return math.remainder(position, math.tau)


def counted(readings, **values):
    """Return the rig after readings of a time, a position and perhaps a velocity."""
    rig = Rig(**values)
    for time, position, *velocity in readings:
        rig.send(time, ['drive_joint'], [position], velocity)
    return rig


def roll(positions, period=0.02):
    return counted((step * period, x) for step, x in enumerate(positions)).pose.x


def test_the_first_reading_is_a_baseline():
    assert roll([1000.0, 1000.1]) == approx(0.01)


def test_wrapping_encoders():
    assert roll([3.1, -3.1]) == approx(0.008319, abs=1e-6)
    assert roll([4 * step for step in range(10)], period=0.1) == approx(3.6)
    for span in (math.tau, 2 * math.tau):
        for rate in (0.3, -0.3, 2.0):
            for wrap in (math.remainder, lambda x, span: x % span, math.fmod):
                assert roll([wrap(rate * step, span) for step in range(200)]) == approx(
                    19.9 * rate
                )


def test_a_driver_that_restarts_from_zero_causes_no_jump():
    positions = [500 + 0.2 * step for step in range(20)] + [0.2 * step for step in range(20)]
    assert roll(positions) == approx(0.78, abs=0.021)


@pytest.mark.parametrize('velocities', [False, True])
@pytest.mark.parametrize('stall', [0.02, 0.04, 0.1, 0.2, 0.5])
@pytest.mark.parametrize('rate', [10, 60, -60])
def test_late_stamps_add_no_turns_to_a_wrapping_encoder(rate, stall, velocities):
    draw, stamp, readings = random.Random(1), -1, []
    for step in range(300):
        time = step / 50
        late = max(time, 2 + stall) if time >= 2 else time
        stamp = max(late + draw.expovariate(500), stamp + 1e-4)
        readings.append((stamp, wrapped(rate * min(time, 4)), rate * (time < 4))[: 2 + velocities])
    rig = counted(readings)
    assert (rig.pose.x, rig.last.speed) == approx((0.4 * rate, 0))


@pytest.mark.parametrize('period', [0.02, 0.1])
def test_counts_read_up_to_half_a_period_off_their_stamps_lose_nothing(period):
    draw = random.Random(2)
    times = [(step + draw.uniform(-0.5, 0.5)) * period for step in range(1, 1000)]
    positions = [0, *(3 * t * t if t < 10 else 60 * t - 300 for t in times)]
    assert roll(positions, period) == approx(0.1 * positions[-1], rel=1e-4)


def test_coarse_ticks_with_noise_on_top_are_not_taken_for_jumps():
    draw, tick = random.Random(2), math.tau / 6
    positions = [step // 20 * tick + draw.gauss(0, 0.01) for step in range(2010)]
    assert roll(positions) == approx(10 * tick, abs=0.11 * tick)


def test_lost_messages_take_no_turns_from_a_wrapping_encoder():
    steps = [step for step in range(502) if step % 50 < 41 - step // 50]
    assert counted((step / 50, wrapped(1.2 * step)) for step in steps).pose.x == approx(60.12)


@pytest.mark.parametrize('ticks', [4, 6, 12, 20])
@pytest.mark.parametrize('rate', [50, 1000])
def test_a_coarse_wrapping_encoder(ticks, rate):
    counts = [int(10 * step / rate / math.tau * ticks) for step in range(5 * rate)]
    positions = [wrapped(count % ticks * math.tau / ticks) for count in counts]
    assert roll(positions, 1 / rate) == approx(counts[-1] * math.tau / ticks * 0.1)


@pytest.mark.parametrize(('wrap', 'steps'), [(wrapped, 500), (float, 40)])
@pytest.mark.parametrize('gap', [2, 60])
def test_a_gap_in_which_the_car_stops_invents_no_distance(wrap, steps, gap):
    driving = [(step / 50, wrap(0.2 * step), 10) for step in range(steps + 1)]
    standing = [(steps / 50 + gap + step / 50, wrap(0.2 * steps + 1), 0) for step in range(9)]
    assert counted(driving + standing).pose.x == approx(0.02 * steps + 0.1)


@pytest.mark.parametrize('gap', [0.5, 7])
@pytest.mark.parametrize(('start', 'rate'), [(0, 10), (15, -10)])
def test_a_driver_that_comes_back_at_zero_after_a_gap(start, rate, gap):
    driving = [(step / 50, start + rate * step / 50, rate) for step in range(51)]
    rig = counted(driving + [(1 + gap + step / 50, 0, 0) for step in range(9)])
    assert rig.pose.x == approx(rate / 10)
    assert 'jumped' in rig.reports[0]


def test_one_stray_old_message_is_not_counted_twice():
    readings = [(step / 50, 100 + step / 5) for step in range(501)]
    readings.insert(400, readings[300])
    assert counted(readings).pose.x == approx(10)


@pytest.mark.parametrize('rate', [10, -10])
def test_a_position_that_freezes_while_its_velocity_goes_on_is_reported(rate):
    rig = counted((step / 50, 100 + rate * min(step / 50, 1), rate) for step in range(150))
    assert rig.pose.x == approx(rate / 10)
    assert rig.reports
    assert all('drive_joint contradicts its velocity' in report for report in rig.reports)


@pytest.mark.parametrize(
    'reading',
    [
        lambda time: (int(time * 0.5) * math.pi / 2, math.pi / 4),
        lambda time: (100 + 60 * (time // 0.2) * 0.2, 60),
        lambda time: (min(time, 1), 1 if time < 1 else 0.02),
    ],
    ids=['coarse ticks', 'positions slower than messages', 'a biased velocity at rest'],
)
def test_a_sound_position_that_holds_for_a_while_is_not_reported(reading):
    assert not counted((step / 10, *reading(step / 10)) for step in range(6000)).reports
