"""Every steered layout, from commands through the joints to the odometry."""

import cmath
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from ackermann_kinematics.core import AckermannError, Commander, Odometry, Settings
from ackermann_kinematics.core.vehicle.figure import figure
from support.cars import CAR, LAYOUTS, SECOND

SPINNING = CAR | LAYOUTS['tricycle'] | {'max_wheel_angle': math.pi / 2}
layouts = st.sampled_from(list(LAYOUTS.values())).map(lambda layout: Settings(CAR | layout))


def feed_back(settings, commands, keys=None):
    """Send each of a list of commands for 20 ms, and give the joints to an Odometry."""
    commander, odometry = Commander(settings), Odometry(settings)
    mounts = [settings.mounts[key] for key in keys or settings.commanded_joints]
    turned, limiter = [0.0] * len(mounts), commander.limiter
    for step, send in enumerate(commands):
        send(commander, step * SECOND // 50)
        curvature = settings.geometry.curvature(limiter.steering)
        for index, mount in enumerate(mounts):
            if mount.steers:
                turned[index] = mount.angle_writer(settings.geometry)(limiter.steering, curvature)
            elif step:
                turned[index] += mount.rate(curvature, limiter.speed) / 50
        odometry.sensors.add_joints(step * SECOND // 50, [m.name for m in mounts], turned)
    return odometry


@given(layouts, st.floats(-1, 1), st.floats(-5, 5))
def test_every_wheel_rolls_about_one_centre(settings, share, speed):
    geometry = settings.geometry
    steering = share * geometry.steering_range[1]
    layout, length = geometry.steered_axle, geometry.wheelbase
    pivot = {'front': 0, 'rear': length, 'both': settings['pivot_offset']}[layout]
    yaw_rate = speed * math.tan(steering) / (length - pivot or length)
    wheels = geometry.wheels(steering, speed)
    angles = (*wheels[:2], *geometry.rear_angles(steering))
    assert max(map(abs, angles)) <= geometry.max_wheel_angle + 1e-9
    for index, rolled in enumerate((*wheels[4:], *wheels[2:4])):
        front, side, angle = index < 2, 1 - 2 * (index % 2), angles[index]
        steers = layout in ('both', 'front' if front else 'rear')
        track = settings['front_track_width' if front else 'track_width']
        kingpin = settings['kingpin_offset'] * (steers and track > 0)
        kingpin_at = complex(length * front - pivot, side * (track / 2 - kingpin * (not front)))
        tyre = kingpin_at + 1j * side * cmath.rect(kingpin, angle)
        assert cmath.rect(rolled, angle) == approx(speed + 1j * yaw_rate * tyre, abs=1e-9)


@given(layouts, st.floats(-1, 1), st.floats(0.1, 5), st.sampled_from([-1, 1]), st.data())
def test_commands_fed_back_give_the_exact_arc(settings, share, speed, way, data):
    steering, speed = share * settings.geometry.steering_range[1], way * speed
    keys = [
        data.draw(
            st.sampled_from([key for key, m in settings.mounts.items() if m.steers == steers])
        )
        for steers in (True, False)
    ]
    odometry = feed_back(
        settings,
        [lambda c, now: c.drive(now, steering, speed)] * 11,
        data.draw(st.sampled_from([keys, None])),
    )
    turn = 0.2 * speed * settings.geometry.curvature(steering)
    rear_axle = -settings.geometry.pivot
    end = 0.2 * speed * ((cmath.exp(1j * turn) - 1) / (1j * turn) if abs(turn) > 1e-7 else 1)
    end += rear_axle * (cmath.exp(1j * turn) - 1)
    assert odometry.pose == approx((end.real, end.imag, math.remainder(turn, math.tau)), abs=1e-6)


@pytest.mark.parametrize('name', LAYOUTS)
def test_a_positive_angle_turns_left_and_the_drawn_normals_meet(name):
    geometry = Settings(CAR | LAYOUTS[name]).geometry
    drawn = figure(geometry, 0.3, 100)
    assert len(drawn.wheels) == (3 if 'tricycle' in name else 4)
    assert drawn.centre.imag > 0
    assert [end for _, end in drawn.normals] == approx([drawn.centre] * len(drawn.wheels))


def test_a_tricycle_turns_on_the_spot_once_its_wheel_is_there():
    settings = Settings(SPINNING, max_steering_rate=math.pi / 2)
    spin, back = (lambda c, now, w=w: c.twist(now, 0.0, w) for w in (0.5, -0.5))
    assert feed_back(settings, [spin] * 50).pose == (0, 0, 0)
    turning, turned = (feed_back(settings, [spin] * count) for count in (60, 160))
    assert [b - a for a, b in zip(turning.pose, turned.pose)] == approx((0, 0, 1), abs=1e-9)
    assert (turned.estimate.speed, turned.estimate.yaw_rate) == approx((0, 0.5), abs=1e-9)
    undone = feed_back(settings, [spin] * 160 + [back] * 100)
    assert undone.pose == approx(turning.pose, abs=1e-9)


def test_a_spinning_tricycles_wheel_keeps_to_the_limits_and_brakes():
    settings = Settings(SPINNING, max_speed=0.4)
    commander, wheel = Commander(settings), settings.mounts['front_wheel']
    for send in (lambda: commander.twist(0, 0, 9), lambda: commander.drive(0, 1.5708, 9)):
        send()
        limiter = commander.limiter
        assert wheel.rate(settings.geometry.curvature(limiter.steering), limiter.speed) == approx(
            4
        )
    commander.advance(SECOND)
    assert commander.limiter.speed == 0


def test_one_that_drives_its_rear_wheels_cannot_spin():
    commander = Commander(Settings(SPINNING, driven_wheels='rear'))
    commander.twist(0, 0, 1)
    assert (commander.status, commander.limiter.speed) == ('infeasible', 0)
    commander.twist(1, 0.01, 5)
    assert commander.limiter.steering < 1.5


@pytest.mark.parametrize(
    ('values', 'cause'),
    [
        ({'steered_axle': 'crab'}, 'crab steering is not supported'),
        ({'steered_axle': 'both', 'pivot_offset': 1}, 'between the axles'),
        ({'steered_axle': 'both', 'front_track_width': 0}, 'front_track_width'),
        ({'max_wheel_angle': 1.5708}, 'only a tricycle'),
        ({'commanded_joints': ['front_wheel']}, 'this layout lacks'),
        ({'commanded_joints': ['steering']}, 'nothing could brake'),
        ({'speed_output.topic': 'a', 'speed_output.field': 'data'}, 'fields in outputs'),
    ],
)
def test_what_cannot_be_is_refused(values, cause):
    with pytest.raises(AckermannError, match=cause):
        Settings(CAR | values)


@pytest.mark.parametrize(('asked', 'sent'), [(0.1, 0.3), (-0.1, -0.3), (0.02, 0), (1, 1)])
def test_min_speed_keeps_the_curve(asked, sent):
    commander = Commander(Settings(CAR, min_speed=0.3))
    commander.twist(0, asked, asked / 2)
    assert (commander.limiter.speed, commander.limiter.steering) == approx((sent, math.atan(0.5)))


def test_the_car_waits_for_its_steering():
    commander, speeds = Commander(Settings(CAR, wait_for_steering=True, max_steering_rate=1)), []
    for step in range(8):
        commander.drive(step * SECOND // 10, 0.6, 2)
        speeds.append(commander.limiter.speed)
    assert speeds == approx([0, 0, 0, 1 / 3, 1, 5 / 3, 2, 2])
