"""Distance travelled, from the readings of one or two rolling joints."""

import math

from ..errors import Report
from ..model.interval import Place
from ..units import CLOCK_JUMP, FASTEST, SECOND
from .encoder import Encoder

Sample = tuple[int, float]
"""A stamp and a reading."""


def resumes(stamp: int, left: int) -> bool:
    """Return whether time is back where it `left` off, so that the jump was one stray message."""
    return 0 < stamp - left <= CLOCK_JUMP


class Channel:
    """One joint's position or velocity, as one publisher reports it."""

    __slots__ = (
        'heard', 'is_position', 'key', 'limit', 'moved', 'name', 'previous', 'rate', 'sample',
        'scale',
    )  # fmt: skip

    def __init__(self, key: str, name: str, scale: float, is_position: bool) -> None:
        self.key, self.name, self.scale, self.is_position = key, name, scale, is_position
        self.limit = FASTEST / abs(scale)
        if is_position:
            self.limit = math.pi / 2 if key.endswith('steering') else 1e15
        self.sample: Sample | None = None
        self.previous: Sample | None = None
        self.heard = 0
        self.moved = 0
        """2 once it has moved, or 1 for a steering angle that is constant but not zero."""
        self.rate: Channel | None = None
        """For a wheel's position, the velocity that comes with it."""


class Wheel:
    """A rolling joint in use. It gathers `distance` in metres, and keeps its last `speed`."""

    __slots__ = ('_left', '_since', '_timeout', 'channel', 'distance', 'encoder', 'seen', 'speed')

    def __init__(self, channel: Channel, since: int | None, timeout: int, report: Report) -> None:
        """Start counting at the stamp `since`, up to which other wheels have counted."""
        self.channel = channel
        self.encoder = Encoder(channel.name, channel.scale, timeout / SECOND, report)
        self.seen = None if since is None else channel.previous
        self.distance = self.speed = 0.0
        self._since, self._timeout = since, timeout
        self._left: Sample | None = None

    def update(self) -> None:
        """Count the channel's newest reading."""
        channel, seen, sample = self.channel, self.seen, self.channel.sample
        if sample is seen or sample is None:
            return
        self.seen = stamp, value = sample
        if self._left and resumes(stamp, self._left[0]):
            seen = self._left
        elapsed = stamp - seen[0] if seen else 0
        self._left = seen if elapsed < 0 else None
        if seen is None or elapsed <= 0 or (elapsed > self._timeout and not channel.is_position):
            rate = channel.rate if channel.is_position else channel
            self.speed = rate.sample[1] * channel.scale if rate and rate.sample else 0.0
            self.distance, self._since = 0.0, None
            return
        duration = elapsed / SECOND
        if channel.is_position:
            rate, reported = channel.rate, None
            if rate and rate.moved and rate.previous and rate.sample and rate.sample[0] == stamp:
                reported = (rate.previous[1] + rate.sample[1]) * 0.5
            step = self.encoder.step(seen[1], value, duration, reported) * channel.scale
        else:
            step = (seen[1] + value) * 0.5 * duration * channel.scale
        self.speed = step / duration
        if self._since is not None:
            step *= min(max((stamp - self._since) / elapsed, 0.0), 1.0)
            self._since = None
        self.distance += step


class Axle:
    """The wheels whose mean measures travel, and where they are."""

    __slots__ = ('counts', 'left', 'place', 'right')

    def __init__(self, wheels: list[Wheel], place: Place) -> None:
        self.left, self.right, self.place = wheels[0], wheels[-1], place
        self.counts = all(wheel.channel.is_position for wheel in wheels)
        """Whether the wheels report positions, and so miss nothing during a gap."""

    def collect(self, after: int | None) -> float | None:
        """Return the distance since the last call, once each wheel has a new reading.

        A reading is not new if its stamp is `after`, which has already been accounted for.
        """
        left, right = self.left, self.right
        left.update()
        right.update()
        if not left.seen or not right.seen:
            return None
        if after is not None and (
            0 <= after - left.seen[0] <= CLOCK_JUMP or 0 <= after - right.seen[0] <= CLOCK_JUMP
        ):
            return None
        distance = (left.distance + right.distance) * 0.5
        left.distance = right.distance = 0.0
        return distance

    @property
    def speed(self) -> float:
        """The wheels' mean speed at their last readings, in m/s."""
        return (self.left.speed + self.right.speed) * 0.5
