import math
from math import degrees, radians

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from ackermann_kinematics.core import LEFT, RIGHT, AckermannError, Geometry, Pose
from ackermann_kinematics.core.vehicle.figure import figure
from support.cars import D_ANGLES, LOCK_ANGLES, REFERENCE_ROWS, D

lengths, shares, speeds = st.floats(0.1, 5), st.floats(-1, 1), st.floats(-30, 30)
ideal = st.builds(Geometry, lengths, lengths, lengths)
linkages = st.builds(
    Geometry, st.floats(1, 3), st.floats(0.5, 1.5), ackermann_factor=st.floats(-1, 1.5)
)


def within(geometry, share):
    return share * geometry.steering_range[1]


@pytest.mark.parametrize('row', REFERENCE_ROWS)
def test_reference_values(row):
    track, steering, speed, *expected = row
    geometry = Geometry(2, track)
    wheels, curvature = (
        geometry.wheels(radians(steering), speed),
        geometry.curvature(radians(steering)),
    )
    pose = Pose().advance(2 * speed, curvature)
    found = (*map(degrees, wheels[:2]), speed * curvature, *wheels[2:4], *pose)
    assert found == approx(expected, abs=5.1e-7)


def test_reference_limits():
    geometry = Geometry(2, 1)
    lock = geometry.steering_range[1]
    assert geometry.turning_radii == approx((2.178199, 2.178199), abs=5e-7)
    angles = [degrees(x) for x in (lock, *geometry.wheels(lock)[:2])]
    assert angles == approx([42.557828, 50, 36.751288], abs=5e-7)
    assert degrees(Geometry(1.5, 1.6).wheels(radians(35)).left_angle) == approx(
        48.177354, abs=5e-7
    )


def test_the_inner_wheel_turns_further_and_rolls_slower():
    geometry = Geometry(1, 0.6)
    assert geometry.wheels(D, 1) == approx((*D_ANGLES, 0.85, 1.15, 0.986154, 1.253994), abs=1e-6)
    assert geometry.wheels(-D)[:2] == approx((-0.410127, -0.531724), abs=1e-6)
    assert geometry.wheels(D, 0) == approx((*D_ANGLES, 0, 0, 0, 0), abs=1e-6)


def test_the_limit_is_on_the_inner_wheel():
    geometry = Geometry(1, 0.6)
    assert geometry.turning_radii[0] == approx(1.139100, abs=1e-6)
    assert geometry.wheels(geometry.steering_range[1])[:2] == approx(LOCK_ANGLES, abs=1e-6)


@pytest.mark.parametrize(
    ('geometry', 'steering', 'cause'),
    [
        (Geometry(2, 1), radians(43), 'max_wheel_angle'),
        (Geometry(2, 1), radians(80), 'inside the track'),
        (Geometry(2, 1), radians(90), '90°'),
        (Geometry(2, 1), math.nan, '90°'),
        (Geometry(2, 1, max_steering_right=0.2), -0.3, 'max_steering_right'),
    ],
)
def test_a_broken_limit_is_named(geometry, steering, cause):
    with pytest.raises(AckermannError, match=cause):
        geometry.wheels(steering)


@pytest.mark.parametrize('size', [0, -1, math.nan, math.inf])
def test_impossible_sizes(size):
    with pytest.raises(AckermannError, match='wheelbase'):
        Geometry(size, 1)
    with pytest.raises(AckermannError, match='track_width'):
        Geometry(1, size)


def test_the_factor_blends_towards_parallel_steering():
    assert Geometry(1, 0.6, ackermann_factor=0).wheels(D)[:2] == approx((D, D))
    half = Geometry(1, 0.6, ackermann_factor=0.5).wheels(D)[:2]
    assert half == approx([(D + angle) / 2 for angle in D_ANGLES], abs=1e-6)
    anti = Geometry(1, 0.6, ackermann_factor=-0.5).wheels(D)
    assert anti.left_angle < D < anti.right_angle


@given(ideal, shares, speeds)
def test_every_wheel_rolls_about_one_centre(geometry, share, speed):
    steering = within(geometry, share)
    wheels, yaw_rate = geometry.wheels(steering, speed), speed * geometry.curvature(steering)
    for angle, rolled, side in zip(wheels[:2], wheels[4:], (1, -1)):
        rigid = speed - yaw_rate * side * geometry.front_track / 2, yaw_rate * geometry.wheelbase
        assert (rolled * math.cos(angle), rolled * math.sin(angle)) == approx(rigid, abs=1e-9)
    assert wheels[3] - wheels[2] == approx(yaw_rate * geometry.track_width, abs=1e-9)
    if abs(steering) > 1e-3:
        cotangents = 1 / math.tan(wheels[1]) - 1 / math.tan(wheels[0])
        assert cotangents == approx(geometry.front_track / geometry.wheelbase)


@given(ideal | linkages, shares, speeds)
def test_mirror_symmetry(geometry, share, speed):
    a, b = (geometry.wheels(within(geometry, side * share), speed) for side in (1, -1))
    assert b == approx((-a[1], -a[0], a[3], a[2], a[5], a[4]), abs=1e-12)


@given(ideal | linkages, shares)
def test_wheel_angles_stay_in_the_limit_and_give_the_steering_back(geometry, share):
    steering = within(geometry, share)
    angles = geometry.wheels(steering)[:2]
    assert max(map(abs, angles)) <= radians(50) + 1e-9
    assert geometry.steering_from_wheels(*angles) == approx(steering, abs=1e-8)
    for angle, side in zip(angles, (LEFT, RIGHT)):
        assert geometry.steering_from_wheel(angle, side) == approx(steering, abs=1e-8)


@given(st.floats(-20, 20), st.floats(-2, 2), st.integers(1, 50))
def test_one_long_step_equals_many_short_ones(distance, curvature, steps):
    pose = start = Pose(1, -2, 0.7)
    for _ in range(steps):
        pose = pose.advance(distance / steps, curvature)
    assert pose == approx(start.advance(distance, curvature), abs=1e-9)


def test_the_drawn_normals_meet_at_the_turning_centre():
    drawn = figure(Geometry(2, 1), -D, 100)
    assert drawn.centre == approx(-4j)
    assert [end for _, end in drawn.normals] == approx([-4j] * 4)
    assert figure(Geometry(2, 1), 0, 100).centre is None
