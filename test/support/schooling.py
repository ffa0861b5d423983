"""A car with hidden faults that learns against a localiser, which may be good or bad."""

import cmath
import math
import random
from types import SimpleNamespace
from typing import NamedTuple

import numpy as np

from ackermann_kinematics.core import Odometry, Pose, Settings
from ackermann_kinematics.learning.corrections import Corrections
from ackermann_kinematics.learning.learner import Learner

from .cars import SECOND
from .crooked import random_drive

BAD = (
    'constant',
    'lost',
    'frozen',
    'relocalising',
    'echo',
    'carried',
    'wall',
    'straight',
    'circle',
    'gets lost',
)
RATE = 20


def transform(parent, child, stamp, z, yaw):
    space = SimpleNamespace
    header = space(frame_id=parent, stamp=space(sec=stamp // SECOND, nanosec=stamp % SECOND))
    rotation = space(x=0.0, y=0.0, z=math.sin(yaw / 2), w=math.cos(yaw / 2))
    body = space(translation=space(x=z.real, y=z.imag, z=0.0), rotation=rotation)
    return space(transforms=[space(header=header, child_frame_id=child, transform=body)])


class Run(NamedTuple):
    """At each sample: wheelbases driven, and the poses as x + iy and yaw. Then the learner."""

    driven: np.ndarray
    true: np.ndarray
    learning: np.ndarray
    unlearnt: np.ndarray
    learner: Learner

    def drift(self, poses, start, end):
        """Return the mean error in percent, over stretches of 20 wheelbases between two places."""
        first = np.searchsorted(self.driven, np.arange(start, end - 20, 2))
        last = np.searchsorted(self.driven, self.driven[first] + 20).clip(0, len(self.driven) - 1)
        ours, true = (
            (x[last, 0] - x[first, 0]) * np.exp(-1j * x[first, 1]) for x in (poses, self.true)
        )
        return 100 * np.mean(abs(ours - true)) / (20 * self.learner.settings['wheelbase'])


def run(seed, wheelbases, reference='amcl', shift_at=math.inf, spacing=0.7, terms=None, wear=1):
    """The localiser corrects map to odom once in `spacing` wheelbases, and stamps that ahead.

    `wear` scales the hidden faults.
    """
    draw = random.Random(seed)
    length = 0.2 * 15 ** draw.random()
    settings = Settings(wheelbase=length, track_width=0.7 * length, wheel_radius=0.2 * length)
    gain, speed_gain = 1 + draw.choice((-1, 1)) * draw.uniform(0.1, 0.25), draw.uniform(0.93, 1.07)
    offset = draw.choice((-1, 1)) * draw.uniform(0.01, 0.03)
    gain, speed_gain, offset = 1 + wear * (gain - 1), 1 + wear * (speed_gain - 1), wear * offset
    _, speeds, angles = random_drive(
        draw, length, wheelbases * math.sqrt(length) / 15 + 1, True, RATE
    )
    stamp, pose, driven, corrected_at, rows = 1_800_000_000 * SECOND, Pose(), 0.0, 0.0, []
    learning, unlearnt = Odometry(settings, detail='pose'), Odometry(settings, detail='pose')
    learner, chain = Learner(settings, lambda: stamp, False), Corrections('map:base_link', 'odom')
    learning.configure(settings.changed(terms))
    believed, error, correction = (0j, 0.0), Pose(), (0j, 0.0)
    for step, (speed, angle) in enumerate(zip(speeds, angles)):
        stamp += SECOND // RATE
        if driven > wheelbases:
            break
        spell = step // (20 * RATE) % 3 == 1
        if reference in ('straight', 'circle') and driven < 0.8 * wheelbases:
            angle = 0.3 * (reference == 'circle')
        angle = {'only straight': 0.0, 'laps': max(angle, 0.0)}.get(reference, angle)
        if not (reference == 'wall' and spell):
            pose = pose.advance(speed / RATE, math.tan(angle) / length)
        if reference == 'carried' and spell:
            speed, pose = 0.0, pose.moved(0.0, length / RATE, 0.3 / RATE)
        driven += abs(speed) / RATE / length
        reported = (angle - offset - 0.03 * (driven > shift_at)) / gain + draw.gauss(0, 0.002)
        for sensors in (learning.sensors, unlearnt.sensors, learner.sensors):
            sensors.add_steering(stamp - SECOND // RATE // 2, reported)
            sensors.add_speed(stamp, speed / speed_gain)
        odom = learning.pose
        chain.take(transform('odom', 'base_link', stamp, complex(*odom[:2]), odom.yaw))
        if driven - corrected_at > spacing and reference != 'constant':
            corrected_at, noise = driven, 0.04 * length
            error = Pose(
                *(0.7 * x + draw.gauss(0, size) for x, size in zip(error, (noise, noise, 0.007)))
            )
            lost = reference == 'lost' or (reference == 'gets lost' and driven > wheelbases / 3)
            if lost:
                turn = believed[1] + draw.gauss(0, 0.3)
                believed = (
                    believed[0] + cmath.rect(draw.uniform(0, 2 * spacing * length), turn),
                    turn,
                )
            elif reference == 'echo':
                believed = complex(odom.x + error.x, odom.y + error.y), odom.yaw + error.yaw
            elif reference != 'frozen' or driven < 20:
                believed = complex(pose.x + error.x, pose.y + error.y), pose.yaw + error.yaw
                if reference == 'relocalising':
                    place = random.Random(seed + int(driven / 6)).gauss
                    twist = place(0, 1)
                    believed = (
                        believed[0] * cmath.rect(1, twist) + place(0, 9 * length),
                        believed[1] + twist,
                    )
            turn = believed[1] - odom.yaw
            correction = believed[0] - complex(*odom[:2]) * cmath.rect(1, turn), turn
        if sample := chain.take(transform('map', 'odom', stamp + SECOND, *correction)):
            learner.memory.see(sample[0], stamp, *sample[1])
        if (lesson := learner.lesson()) and learner.conclude(learner.study(lesson)):
            learning.configure(learner.settings)
        rows.append(
            [
                driven,
                *(
                    x
                    for p in (pose, learning.pose, unlearnt.pose)
                    for x in (complex(*p[:2]), p.yaw)
                ),
            ]
        )
    rows = np.array(rows)
    return Run(rows[:, 0].real, rows[:, 1:3], rows[:, 3:5], rows[:, 5:7], learner)


def harm(seed, wheelbases=250):
    """Return a bad reference's name, and the drift with what it taught over that without."""
    reference, wear = BAD[seed % len(BAD)], (1, 0.05)[seed // len(BAD) % 2]
    taught = run(seed, wheelbases, reference, wear=wear).learner
    # The test drive is the same car's, on an ordinary course with no reference.
    plain = run(seed, 150, 'constant', terms=taught.learnt, wear=wear)
    return reference, plain.drift(plain.learning, 0, 150) / plain.drift(plain.unlearnt, 0, 150)
