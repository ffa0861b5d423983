"""The real vehicle logs. They are other people's data, and are not part of the project."""

import os
import runpy
from pathlib import Path

import numpy as np

from .cars import ROOT

FOLDER = Path(os.environ.get('ACKERMANN_LOGS', ROOT.parent / 'shared/logs'))
NAMES = (
    'road_car',
    'race_car_circuit',
    'race_car_sliding',
    'small_car_slow',
    'small_car_drifting',
    'dart_free',
    'tricycle_porto',
)


def load(name):
    """Return the log as its own scorer sees it."""
    return runpy.run_path(str(FOLDER / 'score.py'))['Log'](FOLDER / name)


def score(log, stamps, x, y, yaw):
    """Return the error on the second half, in percent of the distance."""
    time = (np.array(stamps) - log.about['start_time'] * 10**9) / 1e9
    return log.score((time, np.array(x) + 1j * np.array(y), np.unwrap(yaw)))
