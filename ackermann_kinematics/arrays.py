"""The nodes' formulas on whole arrays, for notebooks. See docs/library.md."""

from types import SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .calibration import procedure
from .calibration.drive import Drive
from .calibration.report import report
from .core import AckermannError, Settings
from .core.model.interval import Interval
from .core.vehicle.geometry import ANGLE_TOLERANCE, Wheels
from .tracks.track import Array, Track

_MATHS = SimpleNamespace(tan=np.tan, atan=np.arctan, atan2=np.arctan2, hypot=np.hypot)


class Trajectory(NamedTuple):
    """The pose at each row, with yaw unwrapped, and the motion since the row before."""

    x: Array
    y: Array
    yaw: Array
    speed: Array
    yaw_rate: Array
    slip_angle: Array


class Calibrated(NamedTuple):
    """The fitted `settings`, the kept-out drift before and after in percent, and the report."""

    settings: Settings
    drifts: tuple[float, float]
    report: str


def wheels(settings: Settings, steering: ArrayLike, speed: ArrayLike = 0.0) -> Wheels:
    """Return each wheel's angle and speed as arrays. A NaN stays a NaN."""
    geometry, angles, speeds = (
        settings.geometry,
        _numbers('steering', steering),
        _numbers('speed', speed),
    )
    if len(angles) != 1 != len(speeds):
        _check_lengths(steering=angles, speed=speeds)
    right, left = geometry.steering_range
    past = (angles < right - ANGLE_TOLERANCE) | (angles > left + ANGLE_TOLERANCE)
    _refuse(past, f'steering is outside the limits, {right:.4g} to {left:.4g} rad')
    angles, speeds = np.broadcast_arrays(angles, speeds)
    found: Any = np.broadcast_arrays(*geometry.unchecked_wheels(angles, speeds, _MATHS))
    return Wheels(*found)


def odometry(
    settings: Settings,
    time: ArrayLike,
    speed: ArrayLike,
    steering: ArrayLike,
    yaw_rate: ArrayLike | None = None,
) -> Trajectory:
    """Integrate the readings from the origin. `yaw_rate` is used unless `use_imu` is set false."""
    drive = Drive(settings.geometry, _readings(settings, time, speed, steering, yaw_rate))
    use_imu = yaw_rate is not None and settings.given.get('use_imu', True)
    track, motion = drive.run({**settings, 'use_imu': use_imu})
    position, yaw = track.position, track.yaw
    assert yaw is not None
    if offset := settings.dimensions.base_offset - settings.geometry.pivot:
        position = position + offset * (np.exp(1j * yaw) - 1)
    slip = np.broadcast_to(motion.slip_angle, yaw.shape)
    return Trajectory(position.real, position.imag, yaw, motion.speed, motion.yaw_rate, slip)


def calibrate(
    settings: Settings,
    time: ArrayLike,
    speed: ArrayLike,
    steering: ArrayLike,
    reference: ArrayLike,
    yaw_rate: ArrayLike | None = None,
) -> Calibrated:
    """Fit the car to a `reference`, whose rows are time, x, y and perhaps yaw."""
    readings, rows = (
        _readings(settings, time, speed, steering, yaw_rate),
        _numbers('reference', reference, 2),
    )
    if rows.shape[1] not in (3, 4):
        raise AckermannError('each row of reference must be time, x, y and perhaps yaw')
    _check_times("the reference's time", rows[:, 0])
    rows = rows[~np.isnan(rows).any(axis=1)]
    seen, x, y, *yaw = rows[np.unique(rows[:, 0], return_index=True)[1]].T
    start = readings.stamp[0]
    if np.count_nonzero((seen >= start) & (seen <= readings.stamp[-1])) < 8:
        raise AckermannError('the reference has too few rows within the times of the readings')
    track = Track(seen - start, x + 1j * y, np.unwrap(yaw[0]) if yaw else None)
    drive = Drive(settings.geometry, readings._replace(stamp=readings.stamp - start), track)
    result = procedure.calibrate([drive], settings)
    text = '\n'.join(report(result, settings))
    return Calibrated(settings.changed(result.changes), result.drifts, text)


def _readings(
    settings: Settings,
    time: ArrayLike,
    speed: ArrayLike,
    steering: ArrayLike,
    yaw_rate: ArrayLike | None,
) -> Interval:
    given = {'time': time, 'speed': speed, 'steering': steering, 'yaw_rate': yaw_rate}
    columns = {name: _numbers(name, x) for name, x in given.items() if x is not None}
    _check_lengths(**columns)
    times = columns.pop('time')
    duration = _check_times('time', times)
    _refuse(abs(columns['steering']) > 1.5708, 'steering is past a right angle; give radians')
    # As in the node, nothing is known of a long gap, so it is not counted.
    duration[duration > settings.sensing.feedback_timeout] = 0.0
    means = {name: _means(name, times, x) for name, x in columns.items()}
    zeros = np.zeros(len(times))
    # A parked car never turns, whatever its gyro says.
    gyro = zeros, zeros, zeros
    if yaw_rate is not None:
        gyro = means['yaw_rate'], zeros + 1, zeros + (means['speed'] != 0)
    speeds, angles = means['speed'], means['steering']
    return Interval(times, duration, speeds, angles, gyro=gyro, blind=zeros, wheel_turn=zeros)


def _means(name: str, times: Array, values: Array) -> Array:
    """Return each interval's mean. A NaN is bridged from its neighbours."""
    if (missing := np.isnan(values)).any():
        if missing.all():
            raise AckermannError(f'{name} holds no number')
        values = np.where(missing, np.interp(times, times[~missing], values[~missing]), values)
    return np.concatenate([values[:1], (values[1:] + values[:-1]) * 0.5])


def _numbers(name: str, given: ArrayLike, dimensions: int = 1) -> Array:
    try:
        values = np.atleast_1d(given)
        if values.dtype.kind in 'mM':
            raise TypeError('give times as seconds')
        values = values.astype(float, copy=False)
    except (TypeError, ValueError) as error:
        raise AckermannError(f'{name} must hold numbers: {error}') from None
    if values.ndim != dimensions:
        raise AckermannError(f'{name} has {values.ndim} dimensions, and must have {dimensions}')
    _refuse(np.isinf(values), f'{name} is infinite')
    return values


def _check_lengths(**columns: Array) -> None:
    if len({len(column) for column in columns.values()}) > 1:
        listed = ', '.join(f'{name} has {len(column)}' for name, column in columns.items())
        raise AckermannError(f'the columns must have as many rows as each other: {listed}')


def _check_times(name: str, times: Array) -> Array:
    """Return the step before each time."""
    if len(times) < 2:
        raise AckermannError(f'{name} needs at least two rows')
    _refuse(np.isnan(times), f'{name} is NaN')
    steps = np.diff(times, prepend=times[0])
    _refuse(steps < 0, f'{name} goes back; sort the rows by it')
    return steps


def _refuse(wrong: Array, reason: str) -> None:
    if wrong.any():
        raise AckermannError(f'row {np.argwhere(wrong)[0, 0]}: {reason}')
