import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from ackermann_kinematics.core import AckermannError, Geometry, Pose
from support.cars import (
    ARC_END,
    CAR,
    FRONT,
    LOCK_ANGLES,
    NAMES,
    REAR,
    REFERENCE,
    REFERENCE_ROWS,
    SECOND,
    STEERING,
    D,
    Rig,
    columns,
)  # fmt: skip

ARC = approx(ARC_END, abs=1e-6)


def matrix(covariance):
    xx, xy, xa, yy, ya, aa = covariance
    return np.array([[xx, xy, xa], [xy, yy, ya], [xa, ya, aa]])


@pytest.mark.parametrize('row', REFERENCE_ROWS)
def test_reference_values(row):
    car = REFERENCE | {'track_width': row[0]}
    rig = Rig(**car).turn(steering=math.radians(row[1]), speed=row[2], car=car)
    assert (rig.last.yaw_rate, *rig.pose) == approx((row[5], *row[8:]), abs=5.1e-7)


@pytest.mark.parametrize('rate', [0.5, 10, 50, 1000])
def test_the_rate_does_not_matter(rate):
    assert Rig().turn(rate=rate).pose == ARC


@pytest.mark.parametrize('steering', [STEERING, STEERING[:1], STEERING[1:], ('steering_joint',)])
@pytest.mark.parametrize('wheels', [REAR, REAR[:1], REAR[1:], ('drive_joint',), FRONT, FRONT[1:]])
@pytest.mark.parametrize('layout', ['together', 'shuffled', 'apart', 'velocities', 'padded'])
def test_every_joint_layout(steering, wheels, layout):
    rig = Rig()
    for step in range(101):
        time = step / 50
        if layout in ('together', 'shuffled'):
            order = -1 if layout == 'shuffled' and step % 2 else 1
            rig.send(time, *columns(time, (*steering, *wheels)[::order]))
        elif layout == 'padded':
            names, positions, velocities = columns(time, (*steering, *wheels))
            positions = positions[: len(steering)] + (math.nan,) * len(wheels)
            rig.send(
                time, names, positions, (math.nan,) * len(steering) + velocities[len(steering) :]
            )
        else:
            for name in (*steering, *wheels):
                names, positions, velocities = columns(time, [name])
                only_speed = layout == 'velocities' and name in wheels
                rig.send(time, names, () if only_speed else positions, velocities * only_speed)
    assert rig.pose == ARC
    assert not rig.reports


@given(st.floats(-1, 1), st.floats(-20, 20), st.floats(-1, 1.5), st.floats(0.3, 0.9))
def test_command_then_odometry_gives_the_command_back(share, speed, factor, front):
    geometry = Geometry(1, 0.6, front, factor)
    steering, rig = (
        share * geometry.steering_range[1],
        Rig(ackermann_factor=factor, front_track_width=front),
    )
    wheels = geometry.wheels(steering, speed)
    for time in (0, 0.01, 0.02):
        rates = wheels[2] * 10, wheels[3] * 10
        rig.send(time, NAMES, (*wheels[:2], rates[0] * time, rates[1] * time), (0, 0, *rates))
    assert (rig.last.speed, rig.last.yaw_rate) == approx(
        (speed, speed * math.tan(steering)), abs=1e-6
    )


def test_wheel_angles_are_not_averaged():
    rig = Rig()
    rig.send(0, NAMES, (*LOCK_ANGLES, 0, 0), (0, 0, 7.36634, 12.63366))
    assert rig.last.yaw_rate == approx(0.877886, abs=1e-5)


def test_base_offset():
    rig = Rig(base_offset=0.5).turn()
    assert (*rig.pose, rig.last.lateral_speed) == approx((1.453093, 1.340131, 1, 0.25), abs=1e-6)


def test_steering_at_rest_moves_nothing():
    assert Rig().turn(end=5, speed=0).pose == (0, 0, 0)


def test_reversed_joints_and_drive_ratio():
    rig = Rig(reversed_joints=[*STEERING, 'drive_joint'], drive_ratio=4)
    for time in (0, 1, 2):
        rig.send(time, (*STEERING, 'drive_joint'), (-0.531724, -0.410127, -40 * time))
    assert rig.pose == approx(ARC_END, abs=1e-5)


def test_front_wheels_on_request_and_the_slip_between_the_axles():
    rigs = Rig(use_front_wheels=True), Rig()
    for step in range(101):
        names, positions, _ = columns(step / 50, NAMES + FRONT)
        spun = [p * 1.2 if name in REAR else p for name, p in zip(names, positions)]
        for rig in rigs:
            rig.send(step / 50, names, spun)
    assert rigs[0].pose == ARC
    assert [rig.last.speed for rig in rigs] == approx([1, 1.2])
    assert {rig.sensors.check.slip.cause for rig in rigs} == {'front and rear wheels disagree'}
    gripping = Rig().turn(names=NAMES + FRONT)
    assert not gripping.sensors.check.slip.cause
    assert rigs[1].last.covariance[0] > 2 * gripping.last.covariance[0]


def test_a_steering_joint_stuck_off_zero_does_not_outrank_one_that_moves():
    rig = Rig()
    for step in range(-1, 101):
        names, positions, _ = columns(max(step, 0) / 50, ('steering_joint', 'drive_joint'))
        rig.send(step / 50, (*STEERING, *names), (0.01, 0.01, D * (step >= 0), positions[1]))
    assert rig.pose == ARC


def test_a_joint_that_never_moves_does_not_outrank_one_that_does():
    rig = Rig()
    for step in range(101):
        _, positions, _ = columns(step / 50, ('steering_joint', 'drive_joint'))
        rig.send(step / 50, (*NAMES, 'steering_joint', 'drive_joint'), (0, 0, 0, 0, *positions))
    assert rig.pose == ARC


@pytest.mark.parametrize('idle_names', [NAMES + FRONT, NAMES])
def test_a_second_publisher_of_zeros_is_ignored_and_reported(idle_names):
    rig = Rig()
    for step in range(101):
        names, positions, velocities = columns(step / 50)
        rig.send(
            step / 50, names, (*positions[:2], positions[2] + 50, positions[3] + 50), velocities
        )
        if step % 5 == 2:
            zeros = [0.0] * len(idle_names)
            rig.send(step / 50 + 0.005, idle_names, zeros, zeros if idle_names == NAMES else ())
    # Where both send the same joints, it takes one zero to find the second publisher out.
    assert rig.pose == approx(ARC_END, abs=0.05 if idle_names == NAMES else 1e-6)
    assert REAR[0] in rig.sensors.joints.conflicts


def test_dropped_messages_lose_nothing_with_positions():
    assert Rig().turn(end=0.3).turn(start=1.7).pose == ARC


def test_velocities_are_not_integrated_across_a_gap():
    rig = Rig()
    for time in (0, 0.5, 5, 5.5):
        rig.send(time, ['drive_joint'], (), [10])
    assert rig.pose.x == approx(1)


def test_a_slightly_older_sample_is_dropped():
    rig = Rig().turn(end=1)
    rig.send(0.5, *columns(0.5, steering=0))
    assert rig.turn(start=1).pose == ARC
    assert len(rig.estimates) == 101


@pytest.mark.parametrize(('simulated', 'end'), [(True, 30), (False, 60)])
def test_time_going_back(simulated, end):
    rig = Rig(restart_with_clock=simulated)
    for _ in range(2):
        rig.turn(end=30, rate=10, steering=0)
    assert rig.pose == approx((end, 0, 0))


@pytest.mark.parametrize(
    ('names', 'positions', 'cause'),
    [
        (NAMES, (math.nan,) * 4, 'nan'),
        (NAMES, (math.inf,) * 4, 'inf'),
        (NAMES, (1e300,) * 4, '1e+300'),
        (NAMES, (0.1, 0.1), '4 names, 2 positions'),
        (REAR[:1] * 2, (5, 6), 'twice'),
        ([str(n) for n in range(1001)], (), 'the limit is 1000'),
    ],
)
def test_bad_input_is_named_and_leaves_the_pose_alone(names, positions, cause):
    rig = Rig().turn(end=1)
    rig.send(1.01, names, positions, positions)
    assert rig.turn(start=1.02).pose == ARC
    assert cause in rig.reports[0]


def test_every_sample_counts_though_not_every_one_is_published():
    rig = Rig(max_publish_rate=20).turn(rate=1000)
    assert rig.pose == ARC
    assert len(rig.estimates) == approx(41, abs=1)
    assert len(Rig().turn(rate=200).estimates) == 401


def test_the_twist_is_the_mean_over_the_interval():
    rig = Rig(max_publish_rate=10)
    for step in range(1000):
        rig.send(step / 1000, ['drive_joint'], [step // 10 * 0.1])
    assert [estimate.speed for estimate in rig.estimates[2:]] == approx([1] * 8, abs=0.11)


def test_steering_with_no_stamp_applies_from_the_next_speed_sample():
    rig = Rig()
    rig.sensors.add_speed(SECOND, 1)
    rig.sensors.add_speed(2 * SECOND, 1)
    rig.sensors.add_steering(None, D)
    assert rig.pose == (1, 0, 0)
    rig.sensors.add_speed(3 * SECOND, 1)
    assert rig.pose.yaw == approx(0.5)


def test_a_crawl_has_no_dead_band():
    rig = Rig()
    for second in range(11):
        rig.sensors.add_speed((1 + second) * SECOND, 138.42 / 4614)
    assert rig.pose.x == approx(0.3)


def test_covariance_is_positive_grows_with_travel_and_rests():
    rig = Rig().turn(end=1)
    early = matrix(rig.last.covariance)
    late = matrix(rig.turn(start=1).last.covariance)
    assert np.linalg.eigvalsh(late).min() > 0
    assert (np.diag(late) > np.diag(early)).all()
    for step in range(1, 100):
        rig.send(2 + step / 50, *columns(2)[:2], [0] * 4)
    assert matrix(rig.last.covariance) == approx(late, abs=1e-15)
    assert min(rig.estimates[0].twist_variances + rig.last.twist_variances) > 0


def test_joining_samples_for_the_covariance_keeps_each_ones_twist_variance():
    rig = Rig().turn(end=2.01, rate=100)
    single, *_, joined = (estimate.twist_variances for estimate in rig.estimates[1:])
    assert joined == approx(single, rel=1e-3)
    assert matrix(rig.last.covariance) == approx(
        matrix(Rig().turn(rate=10).last.covariance), rel=0.05
    )


def test_stale_steering_widens_the_twist():
    rig = Rig().turn(end=1)
    fresh = rig.last.twist_variances[2]
    assert rig.turn(start=1.02, end=3, names=REAR).odometry.steering_stale
    assert rig.last.twist_variances[2] > 10 * fresh


def test_set_pose():
    rig = Rig().turn(end=1, steering=0)
    rig.odometry.set_pose(Pose(5, 6, math.pi / 2), (4.0, 0, 0, 4.0, 0, 0.01))
    with pytest.raises(AckermannError, match='not finite'):
        rig.odometry.set_pose(Pose(math.nan, 0, 0))
    assert rig.turn(start=1, steering=0).pose == approx((5, 7, math.pi / 2))
    assert rig.last.covariance[0] == approx(4.01, abs=0.01)


def test_calibration_terms():
    rig = Rig(speed_gain=2, steering_gain=2, steering_offset=0.1)
    assert rig.turn(steering=(D - 0.1) / 2, speed=0.5).pose == ARC
    offset = Rig(steering_offset=0.01).turn(end=10, steering=0)
    assert offset.pose == approx((9.983341, 0.4996, 0.100003), abs=1e-6)
    late = Rig(steering_delay=0.3).turn(end=1, steering=0, names=('steering_joint', 'drive_joint'))
    assert late.turn(start=1.02, names=('steering_joint', 'drive_joint')).pose.yaw == approx(
        0.345, abs=1e-3
    )


anything = st.floats() | st.floats(-2, 2) | st.floats(-300, 300) | st.just(0.0)
joint_names = st.lists(
    st.sampled_from([*NAMES, *FRONT, 'drive_joint', 'steering_joint', 'arm']), max_size=5
)
terms = st.fixed_dictionaries({}, optional={
    'use_imu': st.just(True), 'understeer_gradient': st.floats(-0.05, 1),
    'grip_limit': st.floats(0.5, 20), 'rear_slip_gradient': st.floats(0, 1),
    'steering_delay': st.floats(0, 1), 'speed_delay': st.floats(-0.3, 0.3),
    'ackermann_factor': st.floats(-1, 1.5), 'base_offset': st.floats(-2, 2),
})  # fmt: skip
steps = (
    st.integers(-2 * SECOND, 2 * SECOND)
    | st.integers(0, SECOND // 20)
    | st.integers(-(2**60), 2**60)
)
events = st.tuples(
    steps, st.integers(0, 5), joint_names, st.lists(anything, min_size=10, max_size=10)
)


@given(terms, st.lists(events, max_size=50))
def test_any_sequence_gives_finite_estimates(values, sequence):
    rig, stamp = Rig(**CAR, **values), 0
    add = {3: rig.sensors.add_speed, 4: rig.sensors.add_steering, 5: rig.sensors.add_gyro}
    for step, kind, names, numbers in sequence:
        stamp += step
        if kind in add:
            add[kind](stamp, numbers[0])
        else:
            positions, velocities = (
                tuple(numbers[: len(names)]),
                tuple(numbers[5 : 5 + len(names)]),
            )
            rig.sensors.add_joints(
                stamp, tuple(names), positions * (kind != 1), velocities * (kind > 0)
            )
    for estimate in rig.estimates:
        assert np.isfinite([*estimate[:8], *estimate.covariance, *estimate.twist_variances]).all()
        assert abs(estimate.yaw) <= math.pi
        assert min(estimate.twist_variances) > 0
