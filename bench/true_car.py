"""Whether calibration finds the true car, and whether commands then reach it."""

from concurrent.futures import ProcessPoolExecutor

import numpy as np

from ackermann_kinematics.bags.bag import Bag
from ackermann_kinematics.bags.drives import record
from ackermann_kinematics.bags.feeding import Topics
from ackermann_kinematics.core import Settings
from ackermann_kinematics.core.model.response import Response
from ackermann_kinematics.parameter_file import read_settings
from support import bags, crooked, logs
from support.accuracy import Calibrated, quietly
from support.cars import overrides


def calibrations(folder):
    """Random cars far from nominal. Right is gains within 2% and the offset within 0.004 rad."""
    with ProcessPoolExecutor() as pool:
        trials = list(pool.map(crooked.trial, range(1000, 1200)))
    yield 'Calibrations', 'Right', 'Wrong'
    wrong = [f'{t.about}: {np.round(t.misses, 4)}' for t in trials if not t.right]
    yield len(trials), len(trials) - len(wrong), '; '.join(wrong)


def obedience(folder):
    """A crooked servo car under Twists across its range. Its limits are 2.5, 3 and 0.45."""
    bag, file = bags.write(folder / 'bag', crooked.servo_drive()), folder / 'car.yaml'
    quietly(
        'calibrate', bag, *overrides(crooked.SERVO_CAR), '--reference', 'reference', '-o', file
    )
    yield 'Car', 'Worst curvature', 'Worst speed', 'Most m/s', 'Most m/s²', 'Most rad'
    for name, settings in (
        ('as measured', Settings(crooked.SERVO_CAR)),
        ('calibrated', read_settings(file)),
    ):
        found = crooked.obedience(settings)
        yield name, *(f'{x:.2%}' for x in found[:2]), *(f'{x:.3f}' for x in found[2:])


def inverse(folder):
    """RMS error in degrees of the steering predicted from the curvature, on each second half."""
    if not logs.FOLDER.is_dir():
        yield ['skipped: set ACKERMANN_LOGS to the folder of real vehicle logs']
        return
    yield 'Log', 'Gain and offset', 'Whole inverse'
    for name in logs.NAMES:
        car = Calibrated(name, folder)
        response = Response(car.settings.geometry, car.settings.calibration)
        with Bag(car.source / 'drive') as bag:
            readings = record(bag, car.settings, '', Topics()).readings
        late = car.settings['steering_delay']
        halves = [_turns(half, readings, car, late) for half in (car.log.first, car.log.second)]
        # Gain and offset get their own best fit, on the first half.
        plain = [np.arctan(curvature * car.settings.geometry.lever) for curvature, _, _ in halves]
        line = np.polyfit(plain[0], halves[0][2], 1)
        curvature, speed, used = halves[1]
        whole = [response.sent(response.angle_for(*x)) for x in zip(curvature, speed)]
        lock = abs(halves[0][2]).max()
        errors = (np.clip(x, -lock, lock) - used for x in (np.polyval(line, plain[1]), whole))
        yield name, *(f'{np.degrees(np.sqrt(np.mean(x**2))):.2f}' for x in errors)


def _turns(half, readings, car, late):
    """Return the true curvature, the speed and the mean steering of each half second in motion."""
    time = np.arange(half.t[0], half.t[-1], 0.5)
    start = readings.stamp[0]

    def integral(rates, times):
        return np.diff(
            np.interp(times, readings.stamp - start, np.cumsum(rates * readings.duration))
        )

    distance = integral(readings.speed, time) * car.settings['speed_gain']
    moving = abs(distance) > 0.3 * abs(distance).mean()
    turn = np.diff(np.interp(time, half.t, np.unwrap(half.yaw)))[moving]
    steering = integral(np.nan_to_num(readings.steering), time - late)[moving] / 0.5
    return turn / distance[moving], distance[moving] / 0.5, steering
