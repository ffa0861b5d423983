"""The cars that tests drive, and feedback worked out without the product's own formulas."""

import math
from pathlib import Path

from ackermann_kinematics.core import Odometry, Settings

ROOT = Path(__file__).resolve().parents[2]
REFERENCE_FILE = ROOT / 'config/reference_car.yaml'
SECOND = 10**9

REFERENCE = {'wheelbase': 2.0, 'track_width': 1.0, 'wheel_radius': 0.3}
CAR = {'wheelbase': 1.0, 'track_width': 0.6, 'wheel_radius': 0.1}
LAYOUTS = {
    'front': {'kingpin_offset': 0.04, 'front_track_width': 0.5},
    'rear': {'steered_axle': 'rear', 'driven_wheels': 'front', 'kingpin_offset': 0.04},
    'both': {
        'steered_axle': 'both',
        'pivot_offset': 0.6,
        'driven_wheels': 'all',
        'kingpin_offset': 0.04,
    },
    'tricycle': {'front_track_width': 0, 'driven_wheels': 'front'},
    'rear tricycle': {'steered_axle': 'rear', 'track_width': 0, 'front_track_width': 0.6},
}
D = math.atan(0.5)
"""A left turn of 2 m radius, for CAR."""
D_ANGLES = (0.531724, 0.410127)
LOCK_ANGLES = (0.872665, 0.607281)
ARC_END = (1.682942, 0.919395, 1.0)
"""After 2 s of D at 1 m/s."""

STEERING = ('front_left_steering_joint', 'front_right_steering_joint')
REAR = ('rear_left_wheel_joint', 'rear_right_wheel_joint')
FRONT = ('front_left_wheel_joint', 'front_right_wheel_joint')
NAMES = STEERING + REAR

# Track, steering in degrees and speed; then both wheel angles in degrees, the yaw rate, both rear
# speeds, and the pose after 2 s. The wheelbase is 2 m.
# fmt: off
REFERENCE_ROWS = [
    (1, 30, 1, 34.009142, 26.772220, 0.288675, 0.855662, 1.144338, 1.890726, 0.561490, 0.577350),
    (1, 0, 1, 0, 0, 0, 1, 1, 2, 0, 0),
    (1, -30, 1, -26.772220, -34.009142, -0.288675, 1.144338, 0.855662,
     1.890726, -0.561490, -0.577350),
    (1, 30, -1, 34.009142, 26.772220, -0.288675, -0.855662, -1.144338,
     -1.890726, 0.561490, -0.577350),
    (1, 30, 0, 34.009142, 26.772220, 0, 0, 0, 0, 0, 0),
    (1, math.degrees(D), 1.5, 29.744881, 23.962489, 0.375, 1.3125, 1.6875,
     2.726555, 1.073245, 0.75),
    (1.6, 30, 1, 36.896368, 25.128079, 0.288675, 0.769060, 1.230940, 1.890726, 0.561490, 0.577350),
]
# fmt: on


def overrides(values):
    return [word for name, value in values.items() for word in ('-p', f'{name}:={value}')]


def joints(time, steering=D, speed=1.0, car=CAR):
    """Return every joint's position and velocity, `time` seconds into a steady turn."""
    length, half, radius = car['wheelbase'], car['track_width'] / 2, car['wheel_radius']
    k = math.tan(steering) / length
    rates = {'drive_joint': speed / radius}
    state = {'steering_joint': (steering, 0.0)}
    for index, across in enumerate((1 - half * k, 1 + half * k)):
        state[STEERING[index]] = math.atan2(length * k, across), 0.0
        rates[REAR[index]] = speed * across / radius
        rates[FRONT[index]] = speed * math.hypot(length * k, across) / radius
    return state | {name: (rate * time, rate) for name, rate in rates.items()}


def columns(time, names=NAMES, **motion):
    """Return the names, positions and velocities of a JointState."""
    state = joints(time, **motion)
    return (tuple(names), *zip(*(state[name] for name in names)))


class Rig:
    """An estimator for CAR, with what it has published and reported."""

    def __init__(self, restart_with_clock=False, **values):
        self.estimates, self.reports = [], []
        self.odometry = Odometry(
            Settings(CAR | values),
            self.estimates.append,
            lambda kind, text: self.reports.append(text),
            restart_with_clock=restart_with_clock,
        )
        self.sensors = self.odometry.sensors

    @property
    def pose(self):
        return self.odometry.pose

    @property
    def last(self):
        return self.estimates[-1]

    def send(self, time, names, positions=(), velocities=()):
        stamp = round((100 + time) * SECOND)
        self.sensors.add_joints(stamp, tuple(names), tuple(positions), tuple(velocities))

    def turn(self, start=0.0, end=2.0, rate=50, names=NAMES, **motion):
        for step in range(round(start * rate), round(end * rate) + 1):
            self.send(step / rate, *columns(step / rate, names, **motion))
        return self
