"""What learning gains, and that it does no harm."""

import heapq
import math
import resource
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from rosbags.rosbag2 import Reader

from ackermann_kinematics.bags.bag import Bag
from ackermann_kinematics.bags.drives import record
from ackermann_kinematics.bags.feeding import Topics
from ackermann_kinematics.calibration.procedure import calibrate
from ackermann_kinematics.calibration.selection import Selection
from ackermann_kinematics.calibration.terms import STEERING, mount_terms
from ackermann_kinematics.core import Odometry, Settings
from ackermann_kinematics.learning.learner import Learner
from ackermann_kinematics.parameter_file import read_settings
from support import bags, logs, schooling
from support.accuracy import Calibrated
from support.cars import CAR, SECOND, overrides

RIVALS = {
    'Offset only': ('steering_offset',),
    'Offset, ratio and stiffness': ('steering_offset', 'steering_gain', 'understeer_gradient'),
}


def learnt(folder):
    """Drift in % on each log's second half, with a reference for the first half alone.

    The offset is Autoware's term and the three are openpilot's. Each set gets an offline fit.
    The scorer places the reference sensor by the first half, while the terms were still changing.
    That is 'self-placed'. For 'Learning' it is placed by a replay with the saved terms.
    """
    if not logs.FOLDER.is_dir():
        yield ['skipped: set ACKERMANN_LOGS to the folder of real vehicle logs']
        return
    yield 'Log', 'No learning', *RIVALS, 'Learning', 'Learning, self-placed', 'Offline fit'
    ratios = []
    for name in logs.NAMES:
        car = Calibrated(name, folder)
        nominal, drive = car.source / 'vehicle.yaml', car.source / 'drive'
        reference = (row for row in _rows(car.source / 'fit') if row[0] == '/reference')
        both = bags.write(folder / name, heapq.merge(_rows(drive), reference, key=lambda r: r[2]))
        saved = folder / f'{name}_learnt.yaml'
        plain = [car.replayed(nominal, drive, *words) for words in ((), *_rivals(car))]
        online = car.replayed(nominal, both, '--learn', '/reference', '--save', saved)
        placed = car.log.second.error(online, car.mount(car.replayed(saved, drive)))
        drifts = [*map(car.log.score, plain), placed, car.log.score(online), car.error]
        ratios.append(car.peer['tuned'] / np.array(drifts))
        yield name, *(f'{x:.2f}' for x in drifts)
    yield 'tuned ros2_controllers ÷ each', *(f'{x:.2f}' for x in np.exp(np.log(ratios).mean(0)))


def _rows(path):
    with Reader(path) as reader:
        for connection, stamp, data in reader.messages():
            yield connection.topic, connection.msgtype, stamp, data


def _rivals(car):
    settings = read_settings(car.source / 'vehicle.yaml')
    with Bag(car.source / 'fit') as bag:
        whole = calibrate([record(bag, settings, '/reference', Topics())], settings)
    for names in RIVALS.values():
        terms = [term for term in STEERING if term.name in names]
        start = {**whole.before, **{name: whole.after[name] for name in names}}
        selection = Selection(whole.problem, whole.coverage, whole.before, start, start)
        found = selection.choose([*terms, *mount_terms(settings['wheelbase'])]).values
        yield overrides({name: found[name] for name in names})


def _knocked(seed):
    run = schooling.run(seed, 1000, shift_at=500)
    spans = (200, 300), (500, 540), (900, 1000)
    return run.drift(run.unlearnt, 200, 300), *(run.drift(run.learning, *span) for span in spans)


def localiser(folder):
    """Drift in % against a noisy localiser. The steering shifts by 0.03 rad at 500 wheelbases."""
    yield 'Seed', 'No learning', 'At 200 to 300', 'Just after the shift', 'At 900 to 1,000'
    with ProcessPoolExecutor() as pool:
        for seed, drifts in zip(range(100, 108), pool.map(_knocked, range(100, 108))):
            yield seed, *(f'{x:.2f}' for x in drifts)


def harm(folder):
    """Drift with what a bad or uninformative reference taught, over the drift with no learning."""
    ratios = defaultdict(list)
    with ProcessPoolExecutor() as pool:
        for reference, ratio in pool.map(schooling.harm, range(2000, 2200)):
            ratios[reference].append(ratio)
    yield 'Reference', 'Drives', 'Median', 'Worst', 'Over 1.1'
    for name, x in ratios.items():
        yield name, len(x), f'{np.median(x):.2f}', f'{max(x):.2f}', sum(r > 1.1 for r in x)


def day(folder):
    """The learner through a simulated day at 10 Hz, with a reference at 2 Hz."""
    settings, draw = Settings(CAR), np.random.default_rng(0)
    learner = Learner(settings, lambda: stamp, False)
    true = Odometry(settings.changed(steering_gain=0.85, speed_gain=1.04), detail='pose')
    yield 'Hours', 'Peak memory', 'CPU seconds', 'steering_gain (0.85)'
    for step in range(864_001):
        stamp = SECOND + step * SECOND // 10
        for sensors in (learner.sensors, true.sensors):
            sensors.add_steering(stamp, 0.3 * math.sin(step / 23) * math.sin(step / 171))
            sensors.add_speed(stamp, 1 + 0.5 * math.sin(step / 97))
        if step % 5 == 0:
            x, y, yaw = true.pose + draw.normal(0, 0.01, 3)
            learner.memory.see(stamp, stamp, x, y, 0, 0, 0, math.sin(yaw / 2), math.cos(yaw / 2))
            if lesson := learner.lesson():
                learner.conclude(learner.study(lesson))
        if step / 36_000 in (1, 6, 12, 24):
            used, gain = (
                resource.getrusage(resource.RUSAGE_SELF),
                learner.settings['steering_gain'],
            )
            yield step // 36_000, f'{used.ru_maxrss / 1000:.0f} MB', round(used.ru_utime), gain
