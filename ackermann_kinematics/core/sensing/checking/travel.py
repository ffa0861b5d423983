"""The rules about how far the car went."""

from collections.abc import Mapping

from ..trackers.base import Rolling, Tracker
from ..trackers.counter import Counter
from .hearing import Testimony
from .record import Findings, Record

_AT_ONCE, _LOCK, _SPIN = 1.0, 2.5, 6.0
"""Seconds that each kind of disagreement may last on a sound car: a late reading, one wheel
locked or lifted, and wheelspin or a locked axle."""

_AGREE, _DISAGREE = 0.1, 0.25
_BIASED_SPEED = 0.5
"""A joint's velocity below this, in rad/s, may be only its sensor's bias."""


def judge(said: Testimony, records: Mapping[Tracker, Record], found: Findings) -> None:
    """Add what the wheels say of one another to `found`."""
    if _all_is_well(said, records):
        found.cleared.update(said.travel)
        return
    # A sensor that has never moved is a placeholder, unless its twin shows that it should have.
    moved = {(type(w), w.mount.axle, bool(w.mount.side)) for w in said.travel if w.moved}
    heard = [w for w in said.travel if (type(w), w.mount.axle, bool(w.mount.side)) in moved]
    believed = [wheel for wheel in heard if wheel.moved and not records[wheel].verdict]
    for wheel in heard:
        twins = [w for w in believed if w.mount.name == wheel.mount.name and w is not wheel]
        others = [w for w in believed if w.mount.name != wheel.mount.name]
        agreeing = [w for w in twins + others if _within(said, wheel, w, _AGREE)]
        if len(agreeing) < len(twins + others) or wheel not in said.changed:
            if twins and twins[0] not in agreeing:
                _against_itself(said, wheel, twins[0], others, found)
            _frozen(said, wheel, others, records, found)
            if twins == agreeing[: len(twins)]:
                _outvoted(said, wheel, others, found)
        apart = any(w in agreeing for w in others) or (not others and len(agreeing) == len(twins))
        if apart and _rolls(said, wheel) and (wheel in said.changed or not records[wheel].verdict):
            found.cleared.add(wheel)


def _all_is_well(said: Testimony, records: Mapping[Tracker, Record]) -> bool:
    """Return whether two or more joints roll, and every sensor is believed, alive and agrees."""
    travel = said.travel
    if len({wheel.mount.name for wheel in travel}) < 2 or not said.changed.issuperset(travel):
        return False
    low, high = min(travel.values()), max(travel.values())
    return high - low <= _AGREE * min(abs(low), abs(high)) and all(
        _rolls(said, wheel) and not records[wheel].verdict for wheel in travel
    )


def _rolls(said: Testimony, wheel: Rolling) -> bool:
    least = 0.0 if isinstance(wheel, Counter) else _BIASED_SPEED * min(abs(wheel.mount.scale), 0.1)
    return abs(said.hearing.rolled[wheel]) > least * said.duration + 3 * wheel.tick


def _within(said: Testimony, one: Rolling, other: Rolling, share: float) -> bool:
    a, b = said.travel[one], said.travel[other]
    return (
        abs(a - b)
        <= share * max(abs(a), abs(b)) + 1.5 * (one.tick + other.tick) + 0.002 * said.lever
    )


def _against_itself(
    said: Testimony, wheel: Rolling, twin: Rolling, others: list[Rolling], found: Findings
) -> None:
    """One joint's position and velocity disagree, which no slip explains."""
    if _within(said, wheel, twin, _DISAGREE) or not (_rolls(said, wheel) or _rolls(said, twin)):
        return
    mine, theirs = (
        sum(
            _within(said, w, o, _DISAGREE)
            for o in others
            if o in said.changed or not said.travel[o]
        )
        for w in (wheel, twin)
    )
    if wheel not in said.changed and twin in said.changed:
        found.charge(wheel, f'it is stuck while {twin.label} changes', _AT_ONCE)
    elif twin not in said.changed and wheel in said.changed:
        return
    elif mine < theirs:
        found.charge(wheel, f'it contradicts {twin.label} and another wheel', _LOCK)
    elif mine == theirs and isinstance(wheel, Counter):
        found.disputes[wheel.label] = (
            f'{wheel.label} contradicts its velocity, and the odometry believes the position'
        )


def _frozen(
    said: Testimony,
    wheel: Rolling,
    others: list[Rolling],
    records: Mapping[Tracker, Record],
    found: Findings,
) -> None:
    """It shows no travel, or one speed to the last digit, while the others go on."""
    record = records[wheel]
    if wheel in said.changed:
        return
    live = [w for w in others if w in said.changed or not (records[w].against or records[w].noisy)]
    if not said.travel[wheel]:
        if rolling := [
            w for w in live if _rolls(said, w) and abs(said.travel[w]) > 3 * wheel.tick
        ]:
            alone = all(said.travel[w] for w in others)
            found.charge(
                wheel, f'it stands while {rolling[0].label} rolls', _LOCK if alone else _SPIN
            )
        return
    for other in live:
        speed = said.travel[other] / said.duration
        span = record.span(other, speed, other.tick / said.duration)
        if span > 3 * min(wheel.finest, 0.1) + (0.02 if record.noisy else _DISAGREE) * abs(
            wheel.speed
        ):
            found.charge(
                wheel,
                f'it is frozen while {other.label} changes',
                _AT_ONCE if record.noisy else _LOCK,
            )


def _outvoted(said: Testimony, wheel: Rolling, others: list[Rolling], found: Findings) -> None:
    """Two other joints agree against it, or one does and so do the gyro and the steering."""
    if not others or any(_within(said, wheel, other, _DISAGREE) for other in others):
        return
    first, *rest = {other.mount.name: other for other in others}.values()
    if rest:
        # One axle against the other is wheelspin, so its own twin must be among them.
        agreed = all(_within(said, first, other, _AGREE) for other in rest)
    else:
        turn = said.curvature * said.travel[first]
        gyro = said.gyro
        agreed = (
            gyro is not None and abs(gyro.angle - turn) + 2 * gyro.blur < _AGREE * abs(turn) * 2
        )
    if agreed and _rolls(said, first):
        found.charge(wheel, f'it contradicts {first.label} and the other sensors', _SPIN)
