"""Which kinds of driving a recording holds. Sensor noise alone would fit as if it were some."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..tracks.track import running_sum
from .drive import Drive

_SPELL = 0.5
"""Means over this many seconds keep the driving, and lose most of the noise."""

_TURN = 0.015
"""Radians of true steering that count as a turn."""

ADVICE = {
    'travel': 'drive further',
    'straights': 'drive straight as well',
    'turns': 'turn both left and right',
    'both ways': 'turn both left and right, gently and at full lock',
    'weaving': 'weave from side to side',
    'speeds': 'speed up and slow down briskly',
    'stops': 'stop and start again',
    'cornering': 'take the same turn slowly and fast',
    'sliding': 'corner near the grip limit',
    'rolling start': 'start on the move (the node learns it at any stand)',
}


class Coverage(NamedTuple):
    """`shown` holds keys of ADVICE. The reported steering went from `right` to `left`."""

    shown: frozenset[str]
    right: float
    left: float

    def advice(self, needs: str) -> str:
        """Return what would reveal a term that this drive did not."""
        if needs in self.shown:
            return 'drive like this for longer, or use a more precise reference'
        return ADVICE[needs]


def coverage(drives: Sequence[Drive], speed_gain: float, steering_gain: float) -> Coverage:
    """Return what some drives hold, given rough gains."""
    columns = []
    for drive in drives:
        _, duration, speed, steering, _, (_, unlearnt, _), *_ = drive.readings
        marks, time = np.arange(0, duration.sum(), _SPELL), running_sum(duration)
        sums = (
            np.interp(marks, time, running_sum(x * duration)) for x in (speed, steering, unlearnt)
        )
        columns.append([np.diff(total) / _SPELL for total in sums])
    speed, steering, unlearnt = np.concatenate(columns, axis=1)
    moving = abs(speed) > 0.1 * np.quantile(np.r_[abs(speed[speed != 0]), 0], 0.95)
    if not moving.any():
        return Coverage(frozenset(), 0.0, 0.0)
    right, left = np.quantile(steering[moving], [0.005, 0.995])
    speed, angle = speed * speed_gain, np.clip(steering * steering_gain, -1.5, 1.5)
    low, high = right * steering_gain, left * steering_gain
    lateral = speed**2 * np.tan(angle) / drives[0].geometry.lever
    turns = high - low > 2 * _TURN
    held = {
        'travel': True,
        'straights': turns or abs(low + high) < 6 * _TURN,
        'turns': turns,
        'both ways': min(-low, high) > max(2 * _TURN, (high - low) / 5),
        'weaving': turns,
        'speeds': np.ptp(speed) > 0.2 * abs(speed).max(),
        'stops': not moving[moving.argmax() : len(moving) - moving[::-1].argmax()].all(),
        'cornering': turns and np.ptp(lateral) > 0.3,
        'sliding': turns and np.ptp(lateral) > 1,
        'rolling start': unlearnt[moving].mean() > 0.02,
    }
    return Coverage(frozenset(name for name in held if held[name]), float(right), float(left))
