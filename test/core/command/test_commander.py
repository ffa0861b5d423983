import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from ackermann_kinematics.core import Commander, Settings
from support.cars import CAR, LOCK_ANGLES, SECOND, D


class Car:
    def __init__(self, **values):
        self.settings, self.reports, self.now = Settings(CAR | values), [], 0
        self.commander = Commander(self.settings, lambda kind, text: self.reports.append(text))
        self.limiter = self.commander.limiter

    @property
    def state(self):
        return self.limiter.speed, self.limiter.steering

    def drive(self, speed, steering, **rates):
        return self.commander.drive(self.now, steering, speed, **rates)

    def twist(self, speed, yaw_rate):
        return self.commander.twist(self.now, speed, yaw_rate)

    def wait(self, seconds, repeat=lambda: None):
        states = []
        for _ in range(round(seconds / 0.02)):
            self.now += SECOND // 50
            self.commander.advance(self.now)
            repeat()
            states.append(self.state)
        return states


@pytest.mark.parametrize('asked', [1.0, 1.4, math.radians(50), 3.0])
def test_a_command_past_the_limit_is_saturated_about_one_centre(asked):
    car = Car()
    car.drive(1, asked)
    wheels = car.settings.geometry.wheels(car.limiter.steering, car.limiter.speed)
    assert wheels[:4] == approx((*LOCK_ANGLES, 0.736634, 1.263366), abs=1e-6)
    assert car.commander.status == 'saturated'


def test_uneven_steering_travel():
    car = Car(max_steering_left=0.313, max_steering_right=0.263)
    for asked, given_ in ((0.5, 0.313), (-0.5, -0.263), (-0.2, -0.2)):
        car.drive(1, asked)
        assert car.limiter.steering == given_


def test_the_car_slows_for_a_turn_and_the_steering_waits():
    car = Car(max_lateral_acceleration=3, max_deceleration=4)
    car.drive(10, 0)
    states = car.wait(3, lambda: car.drive(10, 0.3))
    assert car.state == approx((3.114, 0.3), abs=1e-3)
    states += car.wait(2)
    assert max(v * v * math.tan(steering) for v, steering in states) <= 3 + 1e-9
    assert car.state == approx((0, 0.3))


@pytest.mark.parametrize(
    ('speed', 'yaw_rate', 'steering'),
    [(2, 0.5, 0.244979), (1, 0.5, D), (0.2, 0.1, D), (-1, 0.5, -D), (1, -0.5, -D), (-1, -0.5, D)],
)
def test_a_twist_is_a_curvature(speed, yaw_rate, steering):
    car = Car()
    car.twist(speed, yaw_rate)
    assert car.state == approx((speed, steering), abs=1e-6)


@pytest.mark.parametrize('speed', [-1, 0, 0.1, 1, 5])
def test_an_angle_does_not_depend_on_the_speed(speed):
    car = Car()
    car.drive(speed, D)
    assert car.state == (speed, D)


@pytest.mark.parametrize('speed', [0, 1e-9, -1e-5])
def test_a_spin_stops_the_car_and_holds_the_steering(speed):
    car = Car()
    car.twist(1, 0.5)
    car.twist(speed, 0.5)
    assert car.state == (0, D)
    assert car.commander.status == 'infeasible'


def test_forbidding_reverse_leaves_right_turns_alone():
    car = Car(max_reverse_speed=0)
    car.twist(1, -0.5)
    assert car.state == (1, -D)
    car.twist(-1, 0)
    assert car.limiter.speed == 0


def test_a_smoothers_start_stays_within_the_lock():
    car = Car()
    for (speed, yaw_rate), radius in zip(
        [(0.125, 0.16), (0.25, 0.25), (0.375, 0.25), (0.5, 0.25)], [1.1391, 1.1391, 1.5, 2]
    ):
        car.twist(speed, yaw_rate)
        assert car.state == approx((speed, math.atan(1 / radius)), abs=1e-6)


@pytest.mark.parametrize('sign', [1, -1])
def test_a_messages_rates_are_magnitudes(sign):
    car = Car(command_timeout=5)
    car.drive(2, 0.4, acceleration=sign, steering_rate=0.5 * sign)
    car.wait(0.5)
    assert car.state == approx((0.5, 0.25))


def test_a_messages_rates_only_tighten():
    car = Car(command_timeout=5, max_acceleration=1, max_steering_rate=0.5)
    car.drive(2, 0.4, acceleration=9, steering_rate=9)
    car.wait(0.5)
    assert car.state == approx((0.5, 0.25))


def test_jerk():
    car = Car(command_timeout=9, max_acceleration=1)
    car.drive(2, 0, jerk=2)
    speeds = [speed for speed, _ in car.wait(3)]
    assert speeds[24] == approx(0.25)
    assert max(speeds) == speeds[-1] == 2
    assert speeds.index(2) * 0.02 == approx(2.5, abs=0.03)
    assert (
        max(abs(a - 2 * b + c) for a, b, c in zip(speeds, speeds[1:], speeds[2:])) < 2.001 * 4e-4
    )


def test_reversing_slows_and_then_speeds_up_each_at_its_own_limit():
    car = Car(command_timeout=9, max_acceleration=1, max_deceleration=4)
    car.drive(2, 0)
    car.wait(2)
    car.drive(-2, 0)
    car.wait(1)
    assert car.limiter.speed == approx(-0.5)


def test_a_timeout_holds_the_steering():
    car = Car()
    car.drive(1, D)
    assert car.wait(0.48)[-1] == (1, D)
    assert car.wait(0.02) == [(0, D)]
    assert car.commander.status == 'timeout'


def test_braking_ignores_the_last_messages_gentleness_and_the_jerk_limit():
    car = Car(max_deceleration=2, max_jerk=1)
    car.wait(2, lambda: car.drive(9, 0.4, acceleration=1, steering_rate=0.1))
    speed, steering = car.wait(0.5)[-1]
    assert car.wait(0.1)[-1] == approx((speed - 0.2, steering))


@pytest.mark.parametrize('bad', [math.nan, math.inf, -math.inf])
def test_a_non_finite_command_does_not_feed_the_watchdog(bad):
    car = Car()
    car.drive(1, D)
    car.wait(0.6, lambda: (car.drive(bad, 0), car.drive(1, 0, jerk=bad), car.twist(1, bad)))
    assert car.state == (0, D)
    assert 'non-finite' in car.reports[0]


def test_stop_ignores_commands_and_forgets_them():
    car = Car()
    car.drive(1, D)
    car.commander.stop(car.now, True)
    assert set(car.wait(1, lambda: car.drive(1, 0))) == {(0, D)}
    car.commander.stop(car.now, False)
    assert car.wait(0.1)[-1] == (0, D)
    car.drive(1, 0)
    assert car.state == (1, 0)


@pytest.mark.parametrize('release', ['zero', 'silence'])
def test_a_lost_joystick_does_not_hand_the_car_back(release):
    car = Car()
    car.twist(2, 0)
    assert car.wait(1, lambda: (car.drive(1, D), car.twist(2, 0)))[-1] == (1, D)
    assert car.wait(3, lambda: car.twist(2, 0))[-1] == (0, D)
    car.twist(0, 0) if release == 'zero' else car.wait(0.5)
    car.twist(2, 0)
    assert car.state == (2, 0)


def test_corrections_are_opt_in_and_come_before_the_limit():
    terms = {'steering_gain': 0.5, 'steering_offset': 0.1}
    plain, car = Car(**terms), Car(**terms, correct_commands=True)
    plain.drive(1, 0.3), car.drive(1, 0.3)
    assert (plain.limiter.steering, car.limiter.steering) == approx((0.3, 0.4))
    car.drive(1, 0.6)
    assert car.limiter.steering == approx(0.720462, abs=1e-6)


def test_a_lowered_limit_applies_to_the_present_command():
    car = Car()
    car.drive(2, 0.5)
    car.commander.configure(car.settings.changed(max_speed=1, max_wheel_angle=0.2))
    speed, steering = car.wait(0.02)[0]
    assert (speed, car.settings.geometry.wheels(steering).left_angle) == approx((1, 0.2))


LIMITS = 'speed reverse_speed acceleration deceleration jerk steering_rate lateral_acceleration'
limits = st.fixed_dictionaries(
    {}, optional={f'max_{x}': st.floats(0.1, 20) for x in LIMITS.split()}
)
anything = st.floats() | st.floats(-10, 10) | st.just(0.0)
events = st.tuples(
    st.integers(0, SECOND) | st.integers(0, SECOND // 50),
    st.sampled_from(['drive', 'drive', 'twist', 'stop', 'tick']),
    st.tuples(*[anything] * 5) | st.tuples(*[st.floats(-5, 5)] * 5),
)


@given(limits, st.lists(events, max_size=60))
def test_any_sequence_keeps_every_output_within_the_limits(values, sequence):
    car = Car(**values)
    settings, commander = car.settings, car.commander
    for elapsed, kind, numbers in sequence:
        car.now += elapsed
        before, steered = car.state
        if kind == 'drive':
            commander.drive(car.now, *numbers)
        elif kind == 'twist':
            commander.twist(car.now, *numbers[:2])
        elif kind == 'stop':
            commander.stop(car.now, numbers[0] > 0)
        commander.advance(car.now)
        speed, steering = car.state
        wheels = settings.geometry.wheels(steering, speed)
        assert all(map(math.isfinite, wheels))
        assert max(map(abs, wheels[:2])) <= math.radians(50) + 1e-9
        assert -settings['max_reverse_speed'] <= speed
        assert abs(speed) <= settings['max_speed']
        assert speed**2 * abs(math.tan(steering)) <= settings['max_lateral_acceleration'] + 1e-6
        seconds = elapsed / SECOND + 1e-9
        assert abs(speed) - abs(before) <= settings['max_acceleration'] * seconds
        assert abs(before) - abs(speed) <= settings['max_deceleration'] * seconds
        assert abs(steering - steered) <= settings['max_steering_rate'] * seconds
    commander.advance(car.now + 3000 * SECOND)
    assert car.limiter.speed == 0


@pytest.mark.parametrize('limit', [{'max_reverse_speed': 0.3}, {}])
def test_a_change_of_jerk_in_a_reversal_does_not_overshoot(limit):
    commander, speeds = (
        Commander(Settings(CAR | limit, max_acceleration=3, max_deceleration=3)),
        [],
    )
    for step in range(300):
        commander.drive(step * SECOND // 50, 0, 1.15 if step < 100 else -0.3, jerk=step >= 120)
        speeds.append(commander.limiter.speed)
    assert min(speeds) == approx(-0.3)


@pytest.mark.parametrize('speed', [0, 1])
def test_a_timeout_is_reported_if_it_brakes_the_car(speed):
    kinds = []
    commander = Commander(Settings(CAR), lambda kind, text: kinds.append(kind))
    commander.drive(0, 0, speed)
    commander.advance(SECOND)
    assert kinds == ['timeout'] * speed


def test_new_terms_fade_in_while_the_car_drives():
    car = Car(correct_commands=True)
    car.drive(1, 0.3)
    before = car.state
    car.commander.configure(car.settings.changed(speed_gain=1.25, steering_offset=0.1))
    states = [before, *car.wait(2.5, lambda: car.drive(1, 0.3))]
    assert max(abs(b - a) for x, y in zip(states, states[1:]) for a, b in zip(x, y)) < 0.005
    assert states[-1] == approx((0.8, 0.2))
