"""How far odometry drifts, and whether its stated uncertainties are honest."""

from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np

from support import logs, lying, trials
from support.accuracy import Calibrated

TRIALS = 200


def accuracy(folder):
    """Drift on the second half of each real log, in % of distance, calibrated on the first."""
    if not logs.FOLDER.is_dir():
        yield ['skipped: set ACKERMANN_LOGS to the folder of real vehicle logs']
        return
    yield 'Log', 'ros2_controllers', 'tuned', 'Ours', 'Tuned ÷ ours', 'Gyro', 'In the 95% ellipse'
    cars, ratios, held = {name: Calibrated(name, folder) for name in logs.NAMES}, [], []
    for name, car in cars.items():
        ratios.append(car.peer['tuned'] / car.error)
        held.append(car.coverage())
        drifts = (f'{x:.2f}' for x in (*car.peer.values(), car.error, ratios[-1]))
        yield name, *drifts, 'on' if car.settings['use_imu'] else 'off', f'{np.mean(held[-1]):.0%}'
    mean = np.exp(np.mean(np.log(ratios)))
    yield 'all', '', '', '', f'{mean:.2f}', '', f'{np.mean(np.concatenate(held)):.0%}'
    print(f'\nslip_angle on race_car_sliding: {cars["race_car_sliding"].slip_error():.2f}° RMS')


def intervals(folder):
    """How often calibration's 95% intervals hold the hidden value, over seeded drives."""
    held = defaultdict(list)
    with ProcessPoolExecutor() as pool:
        for terms in pool.map(partial(trials.calibration_trial, folder=folder), range(TRIALS)):
            for name, (true, interval) in terms.items():
                held[name] += [interval[0] <= true <= interval[1]] if interval else []
    yield 'Term', 'Intervals stated', 'Holding the true value'
    for name, found in held.items():
        yield name, len(found), f'{np.mean(found):.1%}'


def ellipse(folder):
    """How often the default 95% position ellipse holds the true end of a seeded drive."""
    yield 'Drives', 'Holding the true end'
    held = [trials.covariance_trial(seed) for seed in range(5 * TRIALS)]
    for count in (TRIALS, len(held)):
        yield count, f'{np.mean(held[:count]):.1%}'


def faults(folder):
    """Seeded drives with one random fault, and healthy ones, half of which slide and spin."""
    seeds = range(20_000, 21_000)
    with ProcessPoolExecutor() as pool:
        faulty = list(pool.map(lying.trial, seeds, chunksize=10))
        yield 'Drives', 'Ending within 3%', 'Culprit not named', 'A sound sensor left out'
        within = f'{np.mean([trial.error < 0.03 for trial in faulty]):.1%}'
        wronged = sum(bool(trial.wronged) for trial in faulty)
        yield f'{len(seeds)} faulty', within, sum(not trial.named for trial in faulty), wronged
        healthy = pool.map(partial(lying.trial, fault=''), seeds, chunksize=10)
        yield f'{len(seeds)} healthy', '', '', sum(bool(trial.wronged) for trial in healthy)
