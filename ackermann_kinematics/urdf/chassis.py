"""Picks out a robot's wheels and steering pivots by where they are and how they turn."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from ..core import AckermannError
from .description import Joint, Tyre, Vector

_ALIGNED = math.cos(math.radians(25))
"""Camber, caster and a tilted kingpin are all within this of a frame's axis."""


class Wheel(NamedTuple):
    """The joint that rolls it and the one that steers it. It has at least one."""

    rolls: Joint | None
    steers: Joint | None

    @property
    def joint(self) -> Joint:
        """The one nearest the tyre."""
        joint = self.rolls or self.steers
        assert joint
        return joint

    @property
    def tyre(self) -> Tyre | None:
        """Its shape, unless that is a mesh."""
        return self.joint.tyre

    @property
    def centre(self) -> Vector:
        """Of its tyre, or else its joint."""
        return self.tyre.centre if self.tyre else self.joint.at


class Axle(NamedTuple):
    """Its wheels, left first, and a joint in its middle that rolls or steers them both."""

    wheels: list[Wheel]
    drive: Joint | None
    steering: Joint | None

    @property
    def x(self) -> float:
        """How far it is ahead of the base frame."""
        return sum(wheel.joint.at.x for wheel in self.wheels) / len(self.wheels)

    @property
    def steers(self) -> bool:
        """Whether its wheels do."""
        return all(wheel.steers for wheel in self.wheels)


def axles(joints: Sequence[Joint], base: str) -> tuple[Axle, Axle]:
    """Return the rear axle and the front one. Raise AckermannError if the robot is no car."""
    wheels = _rolling_wheels(joints)
    if not wheels:
        sideways = [j.name for j in joints if abs(j.axis.x) > _ALIGNED and _endless(j)]
        if len(sideways) > 1:
            raise AckermannError(
                f'{sideways[0]} rolls sideways in {base}: either its axis is wrong, or that is a '
                'rotated base frame; give -p base_frame:=LINK, with x forward and z up'
            )
        raise AckermannError(f'no joint rolls about the y axis of {base}, so it has no wheels')
    span = max(math.dist(a.centre[:2], b.centre[:2]) for a in wheels for b in wheels)
    if not any(wheel.steers for wheel in wheels):
        wheels = _with_pivots(wheels, joints)
        span = max(math.dist(a.centre[:2], b.centre[:2]) for a in wheels for b in wheels)
    rows: list[list[Wheel]] = []
    for wheel in sorted(wheels, key=lambda wheel: wheel.joint.at.x):
        if not rows or wheel.joint.at.x - rows[-1][0].joint.at.x > 0.1 * span:
            rows.append([])
        rows[-1].append(wheel)
    if len(rows) != 2:
        names = ', '.join(row[0].joint.name for row in rows)
        raise AckermannError(
            f'its wheels are on {len(rows)} {"axles" if rows[1:] else "axle"} ({names}), and a '
            'car has two; trailers and tandem axles are not supported'
        )
    rear, front = (_axle(row, joints, span, base) for row in rows)
    return rear, front


def _endless(joint: Joint) -> bool:
    """CAD exporters write a wheel as revolute, with both limits at zero."""
    low, high = joint.limits or (0.0, 0.0)
    return joint.continuous or not 0 < high - low < 6


def _upright(joint: Joint | None) -> bool:
    return joint is not None and abs(joint.axis.z) > _ALIGNED


def _rolling_wheels(joints: Sequence[Joint]) -> list[Wheel]:
    rolling = [joint for joint in joints if abs(joint.axis.y) > _ALIGNED and _endless(joint)]
    carriers = {joint.above for joint in rolling}
    wheels = [Wheel(joint, _pivot(joint)) for joint in rolling if joint not in carriers]
    if any(wheel.steers and not _caster(wheel) for wheel in wheels):
        wheels = [wheel for wheel in wheels if not _caster(wheel)]
    if not wheels:
        return []
    # A lidar, a motor or an arm can turn the same way, but not near the ground.
    bottoms = [w.centre.z - w.tyre.radius for w in wheels if w.tyre]
    width = 2 * max(abs(wheel.centre.y) for wheel in wheels)
    ground, lowest = min(bottoms, default=0.0), min(wheel.centre.z for wheel in wheels)
    largest = max((w.tyre.radius for w in wheels if w.tyre), default=0.0)
    return [
        w
        for w in wheels
        if (w.tyre and w.centre.z - w.tyre.radius < ground + largest / 3)
        or w.centre.z <= lowest + max(0.02 if w.tyre else 0.2 * width, 0.0)
    ]


def _pivot(wheel: Joint) -> Joint | None:
    """Return the upright joint that carries a wheel, past any joints of its suspension."""
    joint = wheel.above
    while joint and not _upright(joint):
        joint = joint.above
    return joint


def _caster(wheel: Wheel) -> bool:
    pivot = wheel.steers
    if not pivot or pivot.limits or not wheel.tyre:
        return False
    return abs(wheel.joint.at.x - pivot.at.x) > 0.25 * wheel.tyre.radius


def _with_pivots(wheels: list[Wheel], joints: Sequence[Joint]) -> list[Wheel]:
    """Add wheels that steer but do not roll, or else say why nothing steers."""
    hub = wheels[0].centre
    reach = max([abs(w.centre.y) for w in wheels] + [w.tyre.radius for w in wheels if w.tyre]) / 2
    rolling = [wheel.joint.at for wheel in wheels]
    pivots = [
        Wheel(None, joint)
        for joint in joints
        if _upright(joint)
        and abs(joint.at.z - hub.z) < reach
        and all(abs(joint.at.x - at.x) > reach for at in rolling)
    ]
    if pivots and max(at.x for at in rolling) - min(at.x for at in rolling) < reach:
        return wheels + pivots
    for wheel in wheels:
        if carrier := wheel.joint.above:
            axis = ', '.join(f'{round(part, 2) + 0.0:g}' for part in carrier.axis)
            stuck = ', and its limits are both 0' if carrier.limits == (0, 0) else ''
            raise AckermannError(
                f'{carrier.name} carries {wheel.joint.name} but cannot steer it: its axis '
                f'points along ({axis}) where it should be upright{stuck}'
            )
    raise AckermannError(
        f'no upright joint steers any of {", ".join(wheel.joint.name for wheel in wheels)}; '
        'a robot that steers by the speeds of its wheels is not supported'
    )


def _axle(row: list[Wheel], joints: Sequence[Joint], span: float, base: str) -> Axle:
    row = sorted(row, key=lambda wheel: -wheel.centre.y)
    wheels = [row[0], row[-1]] if row[0].centre.y - row[-1].centre.y > 0.1 * span else row[:1]
    names = ' and '.join(wheel.joint.name for wheel in wheels)
    pivots = [wheel.steers for wheel in wheels if wheel.steers]
    middle = sum((wheel.steers or wheel.joint).at.y for wheel in wheels) / len(wheels)
    if abs(middle) > 0.03 * span:
        raise AckermannError(
            f'the middle of {names} is {middle:.3f} m to the left of {base}, which must be on the '
            'centre line; give -p base_frame:=LINK for a link that is'
        )
    if len(set(pivots)) not in (0, len(wheels)):
        raise AckermannError(
            f'{pivots[0].name} swings a whole axle or only one side of it; {names} each need '
            'their own pivot'
        )
    for pivot in pivots:
        if pivot.limits and pivot.limits[0] >= pivot.limits[1] and not pivot.continuous:
            raise AckermannError(f'{pivot.name} cannot steer: its limits leave it no room to turn')
    own = {joint for wheel in wheels for joint in wheel}
    x, heights = Axle(wheels, None, None).x, [joint.at.z for joint in own if joint]
    followed = {joint.mimics[0] for joint in own if joint and joint.mimics}
    central = [
        joint
        for joint in joints
        if joint not in own
        and len(wheels) == 2
        and (
            joint.name in followed
            or min(math.dist(joint.at, (x, 0, z)) for z in heights) < 0.15 * span
        )
    ]
    central.sort(key=lambda joint: joint.name not in followed)
    rolled = {w.rolls.mimics[0] for w in wheels if w.rolls and w.rolls.mimics}
    drives = [j for j in central if j.name in rolled or (abs(j.axis.y) > _ALIGNED and _endless(j))]
    servos = [j for j in central if _upright(j) and j not in drives] if pivots else []
    return Axle(wheels, next(iter(drives), None), next(iter(servos), None))
