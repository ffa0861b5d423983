"""Recognises joints that are wired wrongly, and names the setting. It changes nothing."""

from collections.abc import Collection, Iterator

from ..trackers.angle import Angle
from ..trackers.base import Rolling, Tracker
from .hearing import Testimony, Turn
from .turning import GRIP, telling

_REVERSE = 'add it to reversed_joints, or take it out if it is there'


def mistakes(said: Testimony, left_out: Collection[Tracker]) -> Iterator[tuple[str, str]]:
    """Yield a fixed label and a sentence for each mistake that a hearing suggests."""
    wheels = {
        w.mount.name: w
        for w in reversed(said.travel)
        if w.moved and abs(said.travel[w]) > 3 * w.tick
    }
    if found := list(_reversed_wheels(said, list(wheels.values()))):
        yield from found
        return
    angles = [angle for angle, turn in said.steered.items() if angle.moved and telling(said, turn)]
    seen = [
        turn for turn in (said.gyro, said.difference) if turn and abs(turn.angle) > 2 * turn.blur
    ]
    lefts = [angle for angle in angles if said.steered[angle].angle > 0]
    if (
        lefts
        and len(lefts) < len(angles)
        and said.changed.issuperset(a for a in angles if a in left_out)
    ):
        odd = [a for a in angles if all(turn.angle * said.steered[a].angle < 0 for turn in seen)]
        names = ' or '.join(angle.label for angle in odd or angles)
        yield 'one steering joint', f'{names} seems to steer the wrong way; {_REVERSE}'
    elif angles := [angle for angle in angles if angle not in left_out]:
        yield from _whole_steering(said, angles, said.steered[angles[0]])


def _reversed_wheels(said: Testimony, wheels: list[Rolling]) -> Iterator[tuple[str, str]]:
    sizes = [abs(said.travel[wheel]) for wheel in wheels]
    forward = [wheel for wheel in wheels if said.travel[wheel] > 0]
    backward = [wheel for wheel in wheels if said.travel[wheel] < 0]
    if not (forward and backward and max(sizes) < 3 * min(sizes)):
        return
    # The majority tells which way the car goes, or else the gyro. Mostly it goes forward.
    vote = len(forward) - len(backward) or (said.gyro.angle * said.curvature if said.gyro else 0)
    odd, rest = (forward, backward) if vote < 0 else (backward, forward)
    names = ' and '.join(wheel.mount.name for wheel in odd)
    yield 'wheels', f'{names} rolls against {rest[0].mount.name}; one belongs in reversed_joints'


def _whole_steering(said: Testimony, angles: list[Angle], turn: Turn) -> Iterator[tuple[str, str]]:
    def opposed(other: Turn | None) -> bool:
        least = max(abs(turn.angle) / 4, 2 * other.blur) if other else 0.0
        return other is not None and other.angle * turn.angle < 0 and abs(other.angle) > least

    names = ' and '.join(angle.label for angle in angles)
    if opposed(said.difference) and (
        said.lateral(turn) < GRIP or not said.gyro or opposed(said.gyro)
    ):
        pair = ' and '.join(wheel.mount.name for wheel in said.hearing.choice.pair)
        steering = (
            f'the car turns against {names}; check reversed_joints, or the sign of the scale'
        )
        exchanged = f'{pair} may have left and right exchanged in joints.*'
        if not said.gyro:
            yield 'direction', f'{steering}; or else {exchanged}'
        else:
            yield 'direction', steering if opposed(said.gyro) else exchanged
    sides = [
        angle for angle in angles if angle.mount.side and angle.mount.axle == angles[0].mount.axle
    ]
    if len(sides) == 2:
        left, right = (said.hearing.slopes[a] for a in sorted(sides, key=lambda a: -a.mount.side))
        # Their cotangents are equal if all is well, and half this far apart if parallel.
        exchanged_gap = 4 * sides[0].mount.axle.half / said.lever
        if (
            min(abs(left), abs(right)) > 0.1
            and 0.75 < (1 / left - 1 / right) / exchanged_gap < 1.25
        ):
            yield (
                'sides',
                (
                    f'the outer wheel steers further than the inner: {names} may have left and '
                    'right exchanged in joints.*, or ackermann_factor is wrong'
                ),
            )
