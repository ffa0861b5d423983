"""Short stretches of driving, over which the reference's turn can be read off directly.

They give the fit a start that depends on no guess, tell which source is at fault when no fit is
good, and show what a fitted model still misses.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..core import AckermannError
from ..core.config.groups import Calibration
from ..tracks.subpaths import jitter_of
from ..tracks.track import Array
from .drive import Drive
from .terms import Values

_MOST = 4000


class Stretches(NamedTuple):
    """A column for each: true metres, the reference's metres for each of ours, and mean readings.

    The turns are by the reference (or with none, the gyro), by the gyro, and by the model.
    """

    distance: Array
    scale: Array
    steering: Array
    speed: Array
    turn: Array
    gyro_turn: Array
    model_turn: Array


def stretches(drives: Sequence[Drive], values: Values) -> Stretches:
    """Return those of about a wheelbase, under a calibration, that hold no reversal."""
    return Stretches(*np.concatenate([_of_drive(drive, values) for drive in drives], axis=1))


def _of_drive(drive: Drive, values: Values) -> Array:
    (track, motion), readings, reference = drive.run(values), drive.readings, drive.reference
    step = motion.speed * readings.duration
    odometer, length = np.cumsum(abs(step)), drive.geometry.wheelbase
    if reference:
        length = max(length, (8 if reference.yaw is not None else 15) * jitter_of(reference))
    marks = np.arange(0, odometer[-1], max(length / 2, odometer[-1] / _MOST))
    times = np.interp(marks, odometer, track.time)
    if reference:
        times = times[(times >= reference.time[0]) & (times <= reference.time[-1])]
    if len(times) < 6:
        return np.zeros((len(Stretches._fields), 0))

    def over(total: Array, first: int = 1, last: int = 3) -> Array:
        at = np.interp(times, track.time, total)
        return np.asarray(at[last : len(at) - 4 + last] - at[first : len(at) - 4 + first])

    rate, unlearnt, _ = readings.gyro
    gyro_turn = over(np.cumsum((rate - unlearnt * values['gyro_bias']) * readings.duration))
    turn, scale = gyro_turn, np.ones(len(gyro_turn))
    if reference:
        seen = reference.at(times + values.get('reference_time', 0.0))
        chords = seen.position[2:] - seen.position[:-2]
        scale = abs(chords[1:-1]) / over(odometer)
        if seen.yaw is None:
            turn = np.angle(chords[2:] * chords[:-2].conj())
        else:
            turn = seen.yaw[3:-1] - seen.yaw[1:-3]
    assert track.yaw is not None
    distance = over(np.cumsum(step))
    steering = over(np.cumsum(readings.steering * abs(step))) / over(odometer)
    speed = over(np.cumsum(motion.speed * abs(step))) / over(odometer)
    one_way = abs(over(np.cumsum(step), 0, 4)) > 0.9 * over(odometer, 0, 4)
    return np.array([distance, scale, steering, speed, turn, gyro_turn, over(track.yaw)])[
        :, one_way
    ]


def line(x: Array, y: Array) -> tuple[float, float, float]:
    """Return the slope and intercept that outliers do not sway, and the share of y explained."""
    weight, columns = np.ones(len(x)), np.column_stack([x, np.ones(len(x))])
    spread = np.mean(abs(y - np.median(y))) + 1e-12
    weight /= np.maximum(abs(y - np.median(y)) / (3 * spread), 1)
    for _ in range(8):
        slope, intercept = np.linalg.lstsq(columns * weight[:, None], y * weight, rcond=None)[0]
        miss = abs(y - slope * x - intercept)
        weight = 1 / np.hypot(1, miss / (3 * np.median(miss) + 1e-12))
    return float(slope), float(intercept), float(1 - np.mean(miss) / spread)


def closed_form(drives: Sequence[Drive], given: Values) -> Values:
    """Return rough gains and an offset. What the drives cannot show stays as `given`."""
    nominal = {p.name: p.default for p in Calibration.parameters().values()}
    values = {**given, **nominal, 'use_imu': not drives[0].steers}
    if not drives[0].reference:
        values['speed_gain'] = given['speed_gain']
    for _ in range(3):
        found = stretches(drives, values)
        if len(found.scale) < 4:
            raise AckermannError(
                'the car moves only a few wheelbases under the reference; drive further'
            )
        live = found.scale > 0.1 * np.quantile(found.scale, 0.9)
        gain = values['speed_gain'] * np.median(found.scale[live]) if live.any() else 0.0
        if not 0.05 < gain < 20:
            raise AckermannError(
                f'the reference moves {gain:.3g} times as far as the wheels say; '
                'check wheel_radius, speed_input.scale and the reference'
            )
        distance = found.distance * gain / values['speed_gain']
        angle = np.arctan(drives[0].geometry.lever * found.turn / distance)[live]
        slope, offset, explained = line(found.steering[live], angle)
        # Without turns, the slope is only that of noise against noise.
        if np.ptp(np.quantile(found.steering[live], [0.02, 0.98])) < 0.005 or explained < 0.15:
            slope = given['steering_gain']
            offset = float(np.median(angle - slope * found.steering[live]))
        values |= {'speed_gain': float(gain), 'steering_gain': slope, 'steering_offset': offset}
    return values


def suspect(drives: Sequence[Drive], values: Values) -> str:
    """Return which source the others contradict, and what to check."""
    found = stretches(drives, values)
    steered = found.steering * found.distance
    if not drives[0].reference:
        return 'the gyro and the steering disagree; check the gyro first, or give --reference'
    if all(drive.has_gyro for drive in drives):
        pairs = (steered, found.gyro_turn), (found.turn, found.gyro_turn), (steered, found.turn)
        feedback, turning, steering = (
            explained * (slope > 0) for slope, _, explained in (line(*pair) for pair in pairs)
        )
        if feedback > 0.5 > max(turning, steering):
            return 'the steering and the gyro agree with each other, so suspect the reference'
        if turning > 0.5 > max(feedback, steering):
            return (
                'the gyro and the reference agree with each other, so suspect the steering: check '
                'joints.*, reversed_joints, and the signs of the inputs'
            )
    if line(steered, found.turn)[0] < 0:
        return (
            'the feedback turns the opposite way to the car; check reversed_joints, the signs '
            'of steering_input.scale and speed_input.scale, and that the reference is not mirrored'
        )
    return "check that the sizes and the joints are this car's, and that the reference follows it"
