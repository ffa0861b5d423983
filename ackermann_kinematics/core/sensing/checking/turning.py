"""The rules about how far the car turned."""

import math
from collections.abc import Mapping

from ..trackers.angle import Angle
from ..trackers.base import Tracker
from .hearing import Testimony, Turn
from .record import Findings, Record

_AT_ONCE, _LAG, _SLIDE = 0.7, 1.5, 3.0
"""Seconds that each kind of disagreement may last on a sound car."""

GRIP = 3.0
"""Above this lateral acceleration, in m/s², the steering need not tell how the car turns."""

_SERVO_LAG = 0.7
"""Seconds for which the car may still be answering the steering's last change."""

_PLAY = 0.03
"""Radians of slack in a linkage, and of error in a sensor's zero."""


def judge(
    said: Testimony,
    difference: Turn | None,
    records: Mapping[Tracker, Record],
    found: Findings,
) -> None:
    """Add to `found`. `difference` is the wheels' own account of the turn, if it can be used."""
    # A joint that has never moved is a placeholder, unless its twin has, or none has.
    moved = {bool(angle.mount.side) for angle in said.steered if angle.moved}
    heard = [a for a in said.steered if not moved or bool(a.mount.side) in moved]
    believed = [angle for angle in heard if not records[angle].verdict]
    gyro = said.gyro if said.gyro_sensor and not records[said.gyro_sensor].verdict else None
    # These see the car itself turn, where the steering only predicts it.
    seen = {
        name: t for name, t in (('the gyro', gyro), ("the wheels' difference", difference)) if t
    }
    for angle in heard:
        twins = [other for other in believed if other is not angle]
        if angle not in said.changed:
            _frozen_steering(said, angle, twins, seen, records[angle], found)
        _outvoted_steering(said, angle, twins, seen, records[angle], found)
    if said.gyro and said.gyro_sensor:
        sound = [
            said.steered[a] for a in believed if not (records[a].against or a in found.charges)
        ]
        steered = Turn(*(sum(x) / len(sound) for x in zip(*sound))) if sound else None
        _gyro(
            said,
            said.gyro_sensor,
            said.gyro,
            steered,
            difference,
            records[said.gyro_sensor],
            found,
        )


def agree(one: Turn, other: Turn, share: float, slack: float = 0.0) -> bool:
    """Return whether two turns are within a `share` of the larger, and their blur and `slack`."""
    allowed = share * max(abs(one.angle), abs(other.angle)) + one.blur + other.blur + slack
    return abs(one.angle - other.angle) <= allowed


def telling(said: Testimony, turn: Turn) -> bool:
    """Return whether a turn is too large to be noise or an offset."""
    return abs(turn.angle) > 2 * turn.blur + 2 * _PLAY * abs(said.distance) / said.lever


def _frozen_steering(
    said: Testimony,
    angle: Angle,
    twins: list[Angle],
    seen: Mapping[str, Turn],
    record: Record,
    found: Findings,
) -> None:
    """It keeps one value while the others show that the wheels have been steered."""
    least = 3 * min(angle.finest, _PLAY / 3) + (0.005 if record.noisy else _PLAY)
    for twin in twins:
        if record.span(twin, math.atan(said.hearing.slopes[twin]), 0.0) > least:
            found.charge(angle, f'it is stuck while {twin.label} moves', _AT_ONCE)
    if abs(said.distance) < 0.02 * said.lever or record.frozen_for < _SERVO_LAG:
        return
    scale = said.lever / said.distance
    moved = [
        name
        for name, turn in seen.items()
        if (record.noisy or said.lateral(turn) < GRIP)
        and record.span(name, turn.angle * scale, turn.blur * abs(scale)) > least + _PLAY
    ]
    if record.noisy:
        own, play = said.steered[angle], _PLAY * abs(said.distance) / said.lever
        others = {**seen, **{twin.label: said.steered[twin] for twin in twins}}
        moved += [name for name, turn in others.items() if not agree(own, turn, 0.3, play)]
    # A command that is held has no noise, so it takes two witnesses to doubt one.
    if len(moved) >= (1 if record.noisy else 2):
        found.charge(angle, f'it is stuck while {moved[0]} shows the car turning', _LAG)


def _outvoted_steering(
    said: Testimony,
    angle: Angle,
    twins: list[Angle],
    seen: Mapping[str, Turn],
    record: Record,
    found: Findings,
) -> None:
    own, play = said.steered[angle], _PLAY * abs(said.distance) / said.lever
    # A linkage that is parallel, not Ackermann, sets the two sides apart in a tight turn.
    linkage = 0.1 + 2 * abs(angle.mount.axle.half * said.curvature)
    against = [
        twin for twin in twins if not agree(own, said.steered[twin], min(linkage, 0.6), play)
    ]
    if against and len(against) == len(twins):
        other = said.steered[against[0]]
        thirds = [*seen.values(), *(said.steered[twin] for twin in against[1:])]
        apart = abs(own.angle - other.angle)
        if thirds and all(
            abs(t.angle - other.angle) < apart / 3 + t.blur / 2 < abs(t.angle - own.angle)
            for t in thirds
        ):
            found.charge(angle, f'it contradicts {against[0].label} and the other sensors', _SLIDE)
        elif not thirds:
            names = ' and '.join(sorted([angle.label, against[0].label]))
            found.disputes[names] = f'{names} disagree, and nothing tells which is right'
        return
    witnesses = [said.steered[twin] for twin in twins if twin in said.changed] or [*seen.values()]
    alive = angle in said.changed
    borne_out = any(telling(said, turn) and agree(own, turn, 0.3) for turn in witnesses)
    if (borne_out and (alive or not record.verdict)) or (alive and not (twins or seen)):
        found.cleared.add(angle)
    # One that has never agreed is not broken, but wants calibrating.
    if len(seen) == 2 and not twins and record.proven and angle not in found.cleared:
        gyro, difference = seen.values()
        gripping = said.lateral(gyro) < GRIP and agree(gyro, difference, 0.15)
        if gripping and not any(agree(own, turn, 0.6, 2 * play) for turn in (gyro, difference)):
            found.charge(angle, 'it contradicts the gyro and the wheels', _SLIDE)


def _gyro(
    said: Testimony,
    sensor: Tracker,
    own: Turn,
    steered: Turn | None,
    difference: Turn | None,
    record: Record,
    found: Findings,
) -> None:
    witnesses = [turn for turn in (steered, difference) if turn]
    if sensor not in said.changed:
        # Fine noise never repeats, though a driver may round a small rate to zero.
        if record.noisy and sensor.value and sensor.finest < 1e-4:
            found.charge(sensor, 'it is frozen', _LAG)
        least = 3 * min(sensor.finest, 0.02) + (0.02 if record.noisy else 0.1)
        for index, (angle, blur) in enumerate(witnesses):
            apart = record.noisy and not agree(own, Turn(angle, blur), 0.3, least * said.duration)
            if record.span(index, angle / said.duration, blur / said.duration) > least or apart:
                found.charge(sensor, 'it is frozen while the car turns', _AT_ONCE)
    if not witnesses:
        if sensor in said.changed:
            found.cleared.add(sensor)
        return
    strong = [turn for turn in witnesses if abs(turn.angle) > 2 * (turn.blur + own.blur)]
    if any(agree(own, turn, 0.3) for turn in strong) and (
        sensor in said.changed or not record.verdict
    ):
        found.cleared.add(sensor)
    elif all(
        abs(own.angle) > 15 * (abs(t.angle) + t.blur) + 0.5 * said.duration for t in witnesses
    ):
        found.charge(sensor, 'it turns far too fast; if that is degrees, it must be radians', _LAG)
    elif steered and _wrong_way(said, own, steered, difference, record.proven):
        reason = 'it turns against the steering; check imu_up_axis and its static transform'
        found.charge(
            sensor,
            reason + ('' if difference else ', or reversed_joints'),
            _LAG if difference else _SLIDE,
        )
    if steered and difference:
        gripping = said.lateral(steered) < GRIP and agree(steered, difference, 0.1)
        # A wrong wheel_radius misleads both of the others alike, and wants calibrating.
        share = 0.3 if record.proven or own.angle * steered.angle < 0 else 0.85
        if gripping and not any(agree(own, turn, share, difference.blur) for turn in witnesses):
            found.charge(sensor, 'it contradicts the steering and the wheels', _SLIDE)


def _wrong_way(
    said: Testimony, own: Turn, steered: Turn, difference: Turn | None, proven: bool
) -> bool:
    """Steering against a slide looks the same, but only at speed, and not to the wheels."""
    clear = telling(said, steered) and abs(own.angle) > max(2 * own.blur, abs(steered.angle) / 3)
    confirmed = difference.angle * own.angle < 0 if difference else said.lateral(own) < GRIP
    # Once it has been seen to work, a slipped steering sensor is as likely, unless it mirrors.
    mirrors = agree(Turn(-own.angle, own.blur), steered, 0.25)
    return clear and (mirrors or not proven) and steered.angle * own.angle < 0 and confirmed
