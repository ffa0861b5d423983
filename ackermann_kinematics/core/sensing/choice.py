"""Which sensors the odometry goes by, of those that it may believe."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import TypeVar

from ..config.settings import Settings
from ..model.interval import CENTRE, Place, place_of
from .trackers.angle import Angle
from .trackers.base import Rolling, Tracker
from .trackers.counter import Counter

T = TypeVar('T', Angle, Rolling)
Merit = Callable[[Tracker], tuple[bool, bool, bool, int]]


@dataclass(frozen=True, slots=True)
class Choice:
    """The sensors whose means give the steering and the travel, and where those wheels are."""

    angles: tuple[Angle, ...] = ()
    wheels: tuple[Rolling, ...] = ()
    place: Place = CENTRE
    gyro: bool = False
    blind: bool = False
    """Whether the steering cannot be believed, and something else can turn the car."""
    pair: tuple[Rolling, ...] = ()
    """The left and right wheels on the pivot line, whose difference shows the turn."""


def choose(
    settings: Settings,
    angles: Sequence[Angle],
    wheels: Sequence[Rolling],
    gyro: Tracker | None,
    *,
    fresh: Collection[Tracker],
    left_out: Collection[Tracker],
    differential: bool,
    current: Choice,
) -> Choice:
    """Return the best choice. Ties go to the `current` one.

    `gyro` is None unless it is in use, and `differential` says that the pair has shown a turn.
    """

    def merit(tracker: Tracker) -> tuple[bool, bool, bool, int]:
        return tracker.moved > 0, tracker in fresh, tracker not in left_out, tracker.moved

    geometry, in_use = settings.geometry, {*current.angles, *current.wheels}
    steering = _best(angles, merit, in_use)
    chosen_angles = _first([[a for a in steering if a.mount.side], steering], merit)

    rolling = _best(wheels, merit, in_use)
    # Near a right angle, only a tricycle's steered wheel still measures the motion.
    axles = [geometry.rear, geometry.front]
    if (
        settings.sensing.use_front_wheels
        or geometry.lever == geometry.front.x * geometry.tricycle
        or (geometry.steered is geometry.rear and not geometry.tricycle)
    ):
        axles.reverse()
    groups = [
        [w for w in rolling if w.mount.axle == axle and bool(w.mount.side) == sided][: 1 + sided]
        for axle in axles
        for sided in (True, False)
    ]
    chosen = _first([*groups, rolling[:1]], merit)
    place = CENTRE
    if chosen:
        place = place_of(chosen[0].mount.axle, sum(wheel.mount.side for wheel in chosen))

    pair = [w for w in rolling if w.mount.side and not w.mount.axle.x and all(merit(w)[1:3])]
    pair = sorted(pair, key=lambda wheel: -wheel.mount.side) if len(pair) == 2 else []
    turns = gyro is not None and gyro not in left_out
    believed = any(all(merit(angle)[1:3]) for angle in chosen_angles)
    stand_in = (turns and gyro in fresh) or (bool(pair) and (differential or not angles))
    return Choice(chosen_angles, chosen, place, turns, stand_in and not believed, tuple(pair))


def _best(trackers: Sequence[T], merit: Merit, in_use: Collection[Tracker]) -> list[T]:
    """Return one tracker for each joint. A position misses nothing, so it beats a velocity."""
    joints: dict[str, list[T]] = {}
    for tracker in trackers:
        joints.setdefault(tracker.mount.name, []).append(tracker)
    return [
        max(own, key=lambda t: (merit(t), isinstance(t, Counter), t in in_use))
        for own in joints.values()
    ]


def _first(groups: Sequence[Sequence[T]], merit: Merit) -> tuple[T, ...]:
    """Return the members of the first group that are as good as any on offer."""
    top = max((merit(tracker) for group in groups for tracker in group), default=None)
    return next(filter(None, (tuple(t for t in group if merit(t) == top) for group in groups)), ())
