"""Tells whether recorded feedback follows the commands, as `correct_commands` needs."""

import numpy as np

from ..tracks.track import Array
from .stretches import line

_LATEST = 0.5
"""Seconds by which a servo or a motor may answer late."""


def follows(
    times: Array, feedback: Array, sent_times: Array, sent: Array, slack: float
) -> bool | None:
    """Return whether feedback is what was sent, within 5% and `slack`, or None if unshown."""
    during = np.flatnonzero((times > sent_times[0] + _LATEST) & (times < sent_times[-1]))
    during = during[:: len(during) // 5000 + 1]
    if len(during) < 20:
        return None
    held = [
        sent[np.searchsorted(sent_times, times[during] - lag, side='right') - 1]
        for lag in np.arange(0, _LATEST, 0.02)
    ]
    nearest = min(held, key=lambda values: np.std(feedback[during] - values))
    if np.ptp(nearest) < 5 * slack:
        return None
    slope, offset, explained = line(nearest, feedback[during])
    return abs(slope - 1) < 0.05 and abs(offset) < slack and explained > 0.7
