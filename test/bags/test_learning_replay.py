import random
from pathlib import Path

import numpy as np
from pytest import approx

from ackermann_kinematics.parameter_file import read_settings
from support import bags, trials
from support.cars import CAR, overrides

HIDDEN = {'speed_gain': 1.04, 'steering_gain': 0.85, 'steering_offset': 0.02}


def test_replay_learns_from_the_past_alone_and_saves_it(ackermann):
    rows = list(bags.drive(CAR, HIDDEN | {'rate': 20}, trials.course(random.Random(1), 50)))
    for name, part in (('whole', rows), ('start', rows[: 2 * len(rows) // 3])):
        words = '--learn', 'reference', '--tum', f'{name}.tum', '--save', f'{name}.yaml'
        report = ackermann('replay', bags.write(Path(name), part), *overrides(CAR), *words)
    assert 'steering_gain' in report
    settings = read_settings('whole.yaml')
    assert {name: settings[name] for name in HIDDEN} == approx(HIDDEN, abs=0.005)
    whole, start = (np.loadtxt(f'{name}.tum') for name in ('whole', 'start'))
    assert whole[: len(start) - 5] == approx(start[:-5], rel=0, abs=1e-9)
    assert np.linalg.norm(np.diff(whole[:, 1:3], axis=0), axis=1).max() < 0.3


def test_save_needs_learn(ackermann):
    assert '--learn' in ackermann('replay', 'bag', *overrides(CAR), '--save', 'x', fails=True)
