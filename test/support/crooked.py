"""A servo car whose faults follow other formulas than the fitted ones, and random calibrations."""

import math
import random
from typing import NamedTuple

import numpy as np

from ackermann_kinematics.calibration.drive import Drive
from ackermann_kinematics.calibration.procedure import calibrate
from ackermann_kinematics.core import AckermannError, Commander, Settings
from ackermann_kinematics.core.model.interval import Interval
from ackermann_kinematics.tracks.track import Track
from ackermann_kinematics.wire import messages

from . import bags
from .cars import SECOND

SERVO_CAR = {
    'wheelbase': 0.33, 'track_width': 0.25, 'wheel_radius': 0.05, 'max_steering_left': 0.45,
    'max_steering_right': 0.45, 'max_speed': 2.5, 'max_reverse_speed': 1,
    'max_lateral_acceleration': 3, 'outputs': ['drive'], 'speed_input.topic': 'limited_cmd',
    'speed_input.field': 'drive.speed', 'steering_input.topic': 'limited_cmd',
    'steering_input.field': 'drive.steering_angle',
}  # fmt: skip


def true_motion(speed, steering):
    """A horn that is off centre pushes a rod, and the tyres slip by an angle, not by a length."""
    speed *= 1.12
    angle = math.asin(0.62 * (math.sin(1.5 * steering + 0.35) - math.sin(0.35))) + 0.02
    curvature = 0.0
    for _ in range(30):
        curvature = math.tan(angle - 0.008 * curvature * speed * abs(speed)) / 0.33
    return speed, curvature, angle


def servo_drive():
    """Yield the rows of two minutes under the uncorrected limits, with a noisy pose."""
    draw, pose, yaw = random.Random(3), 0j, 0.0
    commander = Commander(
        Settings(SERVO_CAR, max_acceleration=2, max_deceleration=2, max_steering_rate=1.5)
    )
    for step in range(6000):
        if step % 100 == 0:
            asked = draw.uniform(-0.5, 0.5), draw.choice([0.5, 1, 1.5, 2.2, -0.8])
        stamp, limiter = bags.START + step * SECOND // 50, commander.limiter
        before = limiter.speed, limiter.steering
        commander.drive(stamp, *asked)
        speed, curvature, _ = true_motion(
            (before[0] + limiter.speed) / 2, (before[1] + limiter.steering) / 2
        )
        pose += speed / 50 * np.exp(1j * (yaw + speed * curvature / 100))
        yaw += speed * curvature / 50
        sent = {'drive': {'speed': limiter.speed, 'steering_angle': limiter.steering}}
        yield bags.row('/limited_cmd', messages.DRIVE, stamp, sent)
        if step % 5 == 0:
            place = {'x': pose.real + draw.gauss(0, 0.003), 'y': pose.imag + draw.gauss(0, 0.003)}
            seen = {'position': place, 'orientation': bags.quaternion(yaw + draw.gauss(0, 0.002))}
            yield bags.row('/reference', bags.POSE, stamp, {'pose': seen})


def obedience(settings):
    """Return the worst errors of curvature and speed over the reachable Twists, and the most of
    the speed, the lateral acceleration and the angle over all of them.
    """
    errors, most = [], []
    for speed in (-3, -0.8, 0.3, 1, 1.7, 2.4, 9):
        for curvature in (-9, -1.1, -0.8, -0.5, -0.2, 0.2, 0.5, 0.8, 1.0, 9):
            commander = Commander(settings)
            commander.twist(0, speed, speed * curvature)
            driven, turned, angle = true_motion(
                commander.limiter.speed, commander.limiter.steering
            )
            most.append((abs(driven), driven**2 * abs(turned), abs(angle)))
            if commander.status == 'driving':
                errors.append((abs(turned / curvature - 1), abs(driven / speed - 1)))
    assert len(errors) > 25
    return (*np.max(errors, axis=0), *np.max(most, axis=0))


class Trial(NamedTuple):
    about: str
    misses: tuple[float, float, float]
    """Of the speed gain and the steering gain as shares, and of the offset in radians."""

    @property
    def right(self):
        return max(self.misses[:2]) < 0.02 and self.misses[2] < 0.004


def random_drive(draw, length, minutes, reverses, rate):
    """Return times, and the speed and steering of legs that blend into each other."""
    time = np.arange(round(minutes * 60 * rate)) / rate
    ends = np.cumsum([3, *(draw.uniform(2, 6) for _ in range(round(minutes * 30)))])
    top = draw.uniform(0.6, 2) * math.sqrt(length)
    ways = [1] * 8 + [0, -0.6 if reverses else 1]
    speeds = [0, *(top * draw.uniform(0.4, 1) * draw.choice(ways) for _ in ends[1:])]
    angles = [draw.uniform(-0.4, 0.4) * (draw.random() < 0.8) for _ in ends]
    knots = np.column_stack([np.r_[0, ends[:-1] + 0.8], ends]).ravel()
    return time, *(np.interp(time, knots, np.repeat(x, 2)) for x in (speeds, angles))


def drive_of(settings, time, speed, angle, terms, draw, kind='pose', gyro=False):
    """Return a Drive of a car with hidden speed gain, steering gain and offset, and its truth."""
    length, step = settings['wheelbase'], time[1]
    noise = np.random.default_rng(draw.randrange(2**32)).normal
    turn = speed * np.tan(angle) / length * step
    yaw = np.cumsum(turn)
    position = np.cumsum(speed * step * np.exp(1j * (yaw - turn / 2)) * np.sinc(turn / math.tau))
    rows = slice(None, None, max(round((0.2 if kind == 'fix' else 0.1) / step), 1))
    mount = complex(draw.uniform(0, 2), draw.uniform(-0.1, 0.1)) * length
    count, size = len(time[rows]), (0.03 if kind == 'fix' else 0.015) * math.sqrt(length)
    seen = (
        (position + mount * np.exp(1j * yaw))[rows]
        + noise(0, size, count)
        + 1j * noise(0, size, count)
    )
    heading = yaw[rows] + noise(0, 0.01, count) + draw.choice([0, 0, math.pi / 2, 3])
    for jump in range(draw.randrange(count // 10), count, count // 6) if kind == 'jumps' else ():
        twist = draw.gauss(0, 0.2)
        seen[jump:] = (
            seen[jump]
            + (seen[jump:] - seen[jump]) * np.exp(1j * twist)
            + draw.gauss(0, 2 * length)
        )
        heading[jump:] += twist
    reference = Track(
        time[rows] + draw.uniform(-0.05, 0.05), seen, None if kind == 'fix' else heading
    )
    zeros = np.zeros(len(time))
    readings = Interval(
        time, np.r_[0, np.diff(time)], speed / terms[0] * (1 + noise(0, 0.01, len(time))),
        (angle - terms[2] + noise(0, 0.002, len(time))) / terms[1],
        gyro=(gyro * turn / step, zeros, zeros + gyro), blind=zeros, wheel_turn=zeros,
    )  # fmt: skip
    return Drive(settings.geometry, readings, reference)


def trial(seed, minutes=None):
    """Calibrate a random car that may be far from nominal."""
    draw = random.Random(seed)
    length, kind = 0.2 * 15 ** draw.random(), ('pose', 'fix', 'jumps')[seed % 3]
    minutes = minutes or 2 * 30 ** draw.random()
    terms = 0.5 * 6 ** draw.random(), 0.3 * (5 / 0.3) ** draw.random(), draw.uniform(-0.04, 0.04)
    settings = Settings(wheelbase=length, track_width=0.7 * length, wheel_radius=0.2 * length)
    about = f'{length:.2f} m, {minutes:.0f} min, {kind}, {np.round(terms, 2)}'
    motion = random_drive(draw, length, minutes, seed % 2, draw.choice([20, 50]))
    try:
        found = settings.changed(
            calibrate([drive_of(settings, *motion, terms, draw, kind)], settings).changes
        )
    except AckermannError as error:
        return Trial(f'{about}: {error}', (1, 1, 1))
    misses = (
        found['speed_gain'] / terms[0] - 1,
        found['steering_gain'] / terms[1] - 1,
        found['steering_offset'] - terms[2],
    )
    return Trial(about, tuple(map(abs, misses)))
