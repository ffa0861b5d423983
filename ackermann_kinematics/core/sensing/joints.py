"""Keeps the latest readings of the known joints, and picks one source for each quantity."""

from collections.abc import Sequence

from ..config.groups import FRONT_WHEELS, JOINTS, REAR_WHEELS, STEERING_JOINTS
from ..config.settings import Settings
from ..errors import Report
from ..model.interval import CENTRE
from ..units import CLOCK_JUMP, SECOND
from .travel import Axle, Channel, Wheel

MOST_JOINTS = 1000
_MOST_LAYOUTS = 256
_MOST_STREAMS = 64
_REVIEW_PERIOD = SECOND // 4


class Stream:
    """The messages that share a set of joints, which stands in for one publisher."""

    __slots__ = ('channels', 'heard', 'shadowed', 'stamp')

    def __init__(self, heard: int) -> None:
        self.channels: dict[tuple[str, bool], Channel] = {}
        self.stamp: int | None = None
        self.heard = heard
        self.shadowed = False


Layout = tuple[Stream | None, list[tuple[Channel, int]]]


class Joints:
    """Reads JointState values into channels, and chooses among them.

    `steering` lists the channels that give the steering angle. `axle` measures travel, and
    `witness` is the other axle, if it reports too.
    """

    def __init__(self, settings: Settings, report: Report) -> None:
        self.steering: list[Channel] = []
        self.axle: Axle | None = None
        self.witness: Axle | None = None
        self.counted_until: int | None = None
        """Set by the caller: the stamp up to which travel has been accounted for."""
        self.unknown_names: dict[str, None] = {}
        self.conflicts: list[str] = []
        self.streams: dict[tuple[frozenset[str], bool, bool], Stream] = {}
        self._settings, self._report = settings, report
        self._keys = {settings.joint(key): key for key in JOINTS}
        self._timeout = round(settings.sensing.feedback_timeout * SECOND)
        self._layouts: dict[tuple[tuple[str, ...], int, int], Layout] = {}
        self._wheels: dict[Channel, Wheel] = {}
        # Publishers may stamp by different clocks, so ages use a timeline that each advances.
        self._now = self._review_at = 0

    def read(
        self,
        stamp: int,
        names: tuple[str, ...],
        positions: tuple[float, ...],
        velocities: tuple[float, ...],
    ) -> bool:
        """Take one message, and return whether it held anything new."""
        key = names, len(positions), len(velocities)
        layout = self._layouts.get(key) or self._learn(*key)
        stream, slots = layout
        if stream is None:
            return False
        elapsed = 0 if stream.stamp is None else stamp - stream.stamp
        if stream.shadowed and elapsed <= self._timeout and not any(positions):
            return False
        if elapsed <= 0 and stream.stamp is not None:
            if elapsed >= -CLOCK_JUMP:
                return False
            elapsed = 0
        stream.stamp = stamp
        now = stream.heard + elapsed
        if now < self._now:
            now = self._now
        stream.heard = self._now = now

        values = positions + velocities
        for channel, index in slots:
            value = values[index]
            if -channel.limit < value < channel.limit:
                channel.previous, channel.sample = channel.sample, (stamp, value)
                channel.heard = now
                if channel.moved < 2:
                    self._watch(channel, value)
            elif value == value or channel.sample:
                # NaN from a joint that has never had a value is only padding.
                quantity = 'position' if channel.is_position else 'velocity'
                self._report(
                    'bad reading', f'ignored a {quantity} of {value:g} for {channel.name}'
                )
        if now >= self._review_at:
            self._review()
        return True

    def _watch(self, channel: Channel, value: float) -> None:
        """Note a channel's first value and its first movement, which may change the choice."""
        resting = channel.previous[1] if channel.previous else value
        if value != (resting if channel.is_position else 0):
            channel.moved = 2
        elif value and channel.key.endswith('steering'):
            channel.moved = 1
        if channel.moved == 2 or channel.previous is None:
            self._review_at = 0

    def _learn(self, names: tuple[str, ...], positions: int, velocities: int) -> Layout:
        fault = ''
        if len(names) > MOST_JOINTS:
            fault = f'{len(names)} joints; the limit is {MOST_JOINTS}'
        elif {positions, velocities} - {0, len(names)}:
            fault = (
                f'{len(names)} names, {positions} positions and {velocities} velocities; '
                'each array must be empty or as long as the names'
            )
        elif twice := [name for name in self._keys if names.count(name) > 1]:
            fault = f'{twice[0]} in it twice'
        if fault:
            self._report('bad message', f'ignored a JointState with {fault}')
            return None, []

        for name in names:
            if name not in self._keys and len(self.unknown_names) < 20:
                self.unknown_names[name[:80]] = None
        stream, slots = None, []
        for index, name in enumerate(names):
            if key := self._keys.get(name):
                stream = stream or self._stream(names, positions > 0, velocities > 0)
                for is_position, start in ((True, 0), (False, positions)):
                    if channel := stream.channels.get((key, is_position)):
                        slots.append((channel, start + index))
        if len(self._layouts) >= _MOST_LAYOUTS:
            self._layouts.clear()
        self._layouts[names, positions, velocities] = stream, slots
        return stream, slots

    def _stream(self, names: tuple[str, ...], positions: bool, velocities: bool) -> Stream:
        identity = frozenset(names), positions, velocities
        if identity not in self.streams:
            if len(self.streams) >= _MOST_STREAMS:
                del self.streams[min(self.streams, key=lambda old: self.streams[old].heard)]
                self._layouts.clear()
            channels = self.streams.setdefault(identity, Stream(self._now)).channels
            for name in names:
                if key := self._keys.get(name):
                    scale = self._settings.joint_scale(key)
                    if velocities and not key.endswith('steering'):
                        channels[key, False] = Channel(key, name, scale, False)
                    if positions:
                        channels[key, True] = Channel(key, name, scale, True)
                        channels[key, True].rate = channels.get((key, False))
        return self.streams[identity]

    def _merit(self, channel: Channel) -> tuple[bool, bool, int]:
        return channel.moved > 0, self._now - channel.heard <= self._timeout, channel.moved

    def _review(self) -> None:
        """Choose the sources again. Ties go to the source in use."""
        self._review_at = self._now + _REVIEW_PERIOD
        offers: dict[str, list[Channel]] = {}
        senders: dict[str, set[Stream]] = {}
        conflicts = set()
        for stream in self.streams.values():
            for channel in stream.channels.values():
                if channel.sample:
                    offers.setdefault(channel.key, []).append(channel)
                    if channel.is_position and self._now - channel.heard <= self._timeout:
                        senders.setdefault(channel.name, set()).add(stream)
                wheel = self._wheels.get(channel)
                if wheel and wheel.encoder.shadowed:
                    stream.shadowed = True
                    conflicts.add(channel.name)
        self.conflicts = sorted(conflicts.union(n for n, s in senders.items() if len(s) > 1))

        in_use = {*self.steering, *self._wheels}
        best = {
            key: max(channels, key=lambda c: (self._merit(c), c.is_position, c in in_use))
            for key, channels in offers.items()
        }
        self.steering = self._choose(best, (STEERING_JOINTS, ('steering',)))
        axles = [
            self._choose(best, (REAR_WHEELS, ('drive',))),
            self._choose(best, (FRONT_WHEELS,)),
        ]
        if self._settings.sensing.use_front_wheels:
            axles.reverse()
        axles = sorted(filter(None, axles), key=lambda a: self._merit(a[0]), reverse=True)
        axles = axles[:1] + [other for other in axles[1:] if all(self._merit(other[0]))]
        self._wheels = {
            channel: self._wheels.get(channel)
            or Wheel(channel, self.counted_until, self._timeout, self._report)
            for axle in axles
            for channel in axle
        }
        self.axle, self.witness, *_ = (*map(self._axle, axles), None, None)

    def _choose(self, best: dict[str, Channel], groups: Sequence[Sequence[str]]) -> list[Channel]:
        """Return the members of the first group that are as good as any on offer."""
        offered = [[best[key] for key in group if key in best] for group in groups]
        top = max((self._merit(c) for group in offered for c in group), default=None)
        chosen = ([c for c in group if self._merit(c) == top] for group in offered)
        return next(filter(None, chosen), [])

    def _axle(self, channels: list[Channel]) -> Axle:
        geometry, key = self._settings.geometry, channels[0].key
        front = key in FRONT_WHEELS
        half = (geometry.front_track if front else geometry.track_width) / 2
        sides = [half if 'left' in channel.key else -half for channel in channels]
        place = geometry.wheelbase * front, sides[0], sides[-1]
        centred = key == 'drive' or (not front and len(channels) == 2)
        return Axle([self._wheels[c] for c in channels], CENTRE if centred else place)
