"""Seeded drives and commands whose results are pinned in data/pinned.json."""

import math
import random

from ackermann_kinematics.core import Commander, Odometry, Settings

from .cars import CAR, FRONT, NAMES, SECOND, STEERING, joints

SLIP = {
    'speed_gain': 1.03, 'steering_gain': 0.9, 'steering_offset': 0.01, 'steering_delay': 0.07,
    'speed_delay': 0.02, 'understeer_gradient': 0.01, 'grip_limit': 9, 'rear_slip_gradient': 0.01,
    'rear_slip_progression': 0.001, 'rear_slip_delay': 0.1,
}  # fmt: skip
GYRO = {'use_imu': True, 'gyro_gain': 1.01, 'gyro_weight': 0.8}
DRIVES = {
    'rear wheels': (NAMES, {}),
    'front wheels': (STEERING + FRONT, {'base_offset': 0.4}),
    'one motor': (('steering_joint', 'drive_joint'), {}),
    'slip': (NAMES, SLIP),
    'gyro': (NAMES, SLIP | GYRO),
}
LIMITS = {
    'none': {},
    'all': {
        'max_speed': 2, 'max_reverse_speed': 1, 'max_acceleration': 1.5, 'max_deceleration': 3,
        'max_jerk': 10, 'max_steering_rate': 1, 'max_lateral_acceleration': 1.5,
        'max_steering_right': 0.4,
    },
}  # fmt: skip


def poses(names, terms):
    """Return the pose every five seconds of a weaving drive with noisy sensors."""
    draw, odometry = random.Random(1), Odometry(Settings(CAR | terms))
    turned, found = dict.fromkeys(names, 0.0), []
    for step in range(1501):
        time, stamp = step / 50, (100 * 50 + step) * SECOND // 50
        speed = min(max(time - 2, 0), 1) * (1.5 + math.sin(0.3 * time))
        steering = 0.3 * math.sin(0.5 * time)
        state = joints(0, steering + draw.gauss(0, 0.002), speed)
        for name in names:
            turned[name] = (
                state[name][0] if 'steer' in name else turned[name] + state[name][1] / 50
            )
        rates = tuple(state[name][1] for name in names)
        odometry.sensors.add_gyro(stamp, speed * math.tan(steering) + draw.gauss(0.01, 0.003))
        odometry.sensors.add_joints(stamp, names, tuple(turned.values()), rates)
        if step % 250 == 0:
            found += odometry.pose
    return found


def commands(limits):
    """Return the speed and steering a while after each of some random commands."""
    draw, commander, now, found = random.Random(2), Commander(Settings(CAR | limits)), 0, []
    for _ in range(20):
        send = draw.choice([commander.drive, commander.twist])
        send(now, draw.uniform(-1, 1), draw.uniform(-3, 3))
        for _ in range(draw.randrange(5, 40)):
            now += SECOND // 50
            commander.advance(now)
        found += commander.limiter.speed, commander.limiter.steering
    return found
