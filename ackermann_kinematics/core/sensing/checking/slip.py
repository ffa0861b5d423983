"""Notices slip, as disagreement between sensors that are all believed."""

from collections.abc import Collection
from typing import NamedTuple

from ..trackers.base import Tracker
from .hearing import Testimony


class Slip(NamedTuple):
    """What disagrees, if anything, and by how much the speed and the yaw rate are in doubt."""

    cause: str = ''
    speed_doubt: float = 0.0
    yaw_rate_doubt: float = 0.0


def slip(said: Testimony, left_out: Collection[Tracker], gyro_weight: float) -> Slip:
    """Return what one hearing shows."""
    choice, duration = said.hearing.choice, said.duration
    speed = said.distance / duration
    yaw_rate = steered = speed * said.curvature
    if said.gyro and choice.gyro:
        yaw_rate = said.gyro.angle / duration
    tolerance, found = 0.05 + 0.1 * abs(speed), Slip()
    if said.difference and not choice.blind:
        track = 2 * choice.pair[0].mount.axle.half
        sides = (abs(said.difference.angle) - said.difference.blur) / duration
        # A solid axle shows no difference at all, so only an excess counts.
        if (spin := (sides - abs(yaw_rate)) * track) > 2 * tolerance:
            found = Slip('one wheel spins or locks', spin / 2)
    axle = choice.wheels[0].mount.axle if choice.wheels else None
    others = [w for w in said.travel if w.mount.axle != axle and w.moved and w not in left_out]
    if others:
        apart = abs(sum(said.travel[wheel] for wheel in others) / len(others) - said.distance)
        if (apart := (apart - others[0].tick / 2) / duration) > tolerance:
            found = Slip('front and rear wheels disagree', apart)
    if (apart := abs(yaw_rate - steered)) > 0.1 + 0.25 * abs(yaw_rate) and not choice.blind:
        # The gyro still knows the heading, but not which way the car is sliding.
        slide = max(found.speed_doubt, abs(speed) * min(apart / 4, 0.5))
        found = Slip('gyro and steering disagree', slide, apart * max(1 - gyro_weight, 0.05))
    return found
