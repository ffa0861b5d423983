"""Routes the numbers in JointState messages to a tracker for each joint and quantity."""

from collections.abc import Callable

from ..config.settings import Settings
from ..errors import Report
from ..units import SECOND
from .timeline import Stream, Timeline
from .trackers.angle import Angle
from .trackers.base import Rolling, Tracker
from .trackers.counter import Counter
from .trackers.speed import Speed

MOST_JOINTS = 1000
_MOST_LAYOUTS = 256
_MOST_PUBLISHERS = 64
_MOST_UNKNOWN = 20

Values = tuple[float, ...]


class Publisher:
    """The messages that share a set of joints, which stands in for who sent them."""

    __slots__ = ('angles', 'blanks', 'counters', 'last', 'shadowed', 'speeds', 'stream')

    def __init__(self) -> None:
        self.angles: dict[str, Angle] = {}
        self.counters: dict[str, Counter] = {}
        self.speeds: dict[str, Speed] = {}
        self.stream: Stream | None = None
        """Only one that reports travel has a stream."""
        self.last: Values = ()
        self.blanks = self.shadowed = 0

    def is_blank(self, positions: Values) -> bool:
        """Return whether to pass over a message of sudden zeros, as a second publisher's."""
        if any(positions):
            if self.blanks:
                self.shadowed += self.blanks < 3
            self.last, self.blanks = positions, 0
            return False
        # One wheel that wraps does pass through zero.
        if any(abs(x) > 13 for x in self.last) or sum(abs(x) > 0.02 for x in self.last) > 2:
            self.blanks += 1
        return 0 < self.blanks <= (50 if self.shadowed > 1 else 2)


class Layout:
    """Where a publisher's trackers find their numbers, in messages with one order of names."""

    __slots__ = ('angles', 'publisher', 'wheels')

    def __init__(self, publisher: Publisher, names: tuple[str, ...]) -> None:
        self.publisher = publisher
        self.angles = [(angle, names.index(name)) for name, angle in publisher.angles.items()]
        self.wheels = [
            (publisher.counters.get(name), publisher.speeds.get(name), names.index(name))
            for name in publisher.counters | publisher.speeds
        ]

    def feed(self, time: int, positions: Values, velocities: Values) -> None:
        """Give each tracker its number."""
        for angle, index in self.angles:
            angle.add(time, positions[index])
        for counter, speed, index in self.wheels:
            reported = None
            if speed:
                speed.add(time, velocities[index])
                if speed.moved and speed.time == time:
                    reported = speed.speed
            if counter:
                counter.add(time, positions[index], reported)


Sample = tuple[Layout, Values, Values, bool]
"""A layout, positions, velocities, and whether the message had a stamp."""


class Joints:
    """Learns each layout of message once. `deliver` hears the samples that report travel."""

    def __init__(
        self,
        settings: Settings,
        timeline: Timeline,
        deliver: Callable[[int, int, Sample], None],
        report: Report,
    ) -> None:
        self.unknown_names: dict[str, None] = {}
        self.trackers: list[Tracker] = []
        self.publishers: dict[tuple[frozenset[str], bool, bool], Publisher] = {}
        self.layouts: dict[tuple[tuple[str, ...], int, int], Layout | None] = {}
        self._settings, self._timeline = settings, timeline
        self._deliver, self._report = deliver, report
        steers = not settings.steering_input.topic
        rolls = not (settings.speed_input.topic or settings.distance_input.topic)
        self._mounts = {
            m.name: m for m in settings.mounts.values() if (steers if m.steers else rolls)
        }

    @property
    def angles(self) -> list[Angle]:
        """Every steering sensor that has given a reading."""
        return [t for t in self.trackers if isinstance(t, Angle) and t.samples]

    @property
    def wheels(self) -> list[Rolling]:
        """Every sensor of travel that has given a reading."""
        return [t for t in self.trackers if isinstance(t, Rolling) and t.samples]

    @property
    def with_positions(self) -> list[Angle | Counter]:
        """Every sensor that has given a joint's position."""
        return [t for t in self.trackers if isinstance(t, Angle | Counter) and t.samples]

    @property
    def conflicts(self) -> list[str]:
        """The joints whose position comes from two publishers."""
        since = (self._timeline.now or 0) - self._settings.sensing.feedback_timeout * SECOND
        names = [
            name
            for p in self.publishers.values()
            for name, tracker in (*p.angles.items(), *p.counters.items()) * (1 + (p.shadowed > 1))
            if tracker.time >= since
        ]
        return sorted({name for name in names if names.count(name) > 1})

    def learn(self, names: tuple[str, ...], positions: int, velocities: int) -> Layout | None:
        """Return the layout of a new kind of message, unless it is bad or has no joint of ours."""
        fault = ''
        if len(names) > MOST_JOINTS:
            fault = f'{len(names)} joints; the limit is {MOST_JOINTS}'
        elif {positions, velocities} - {0, len(names)}:
            fault = (
                f'{len(names)} names, {positions} positions and {velocities} velocities; '
                'each array must be empty or as long as the names'
            )
        elif twice := [name for name in self._mounts if names.count(name) > 1]:
            fault = f'{twice[0]} in it twice'
        if fault:
            self._report('bad message', f'ignored a JointState with {fault}')
            return None
        ours = {mount.name for mount in self._settings.mounts.values()}
        for name in names:
            if name not in ours and len(self.unknown_names) < _MOST_UNKNOWN:
                self.unknown_names[name[:80]] = None
        layout = None
        if self._mounts.keys() & names:
            layout = Layout(self._publisher(names, positions > 0, velocities > 0), names)
        if len(self.layouts) >= _MOST_LAYOUTS:
            self.layouts.clear()
        self.layouts[names, positions, velocities] = layout
        return layout

    def _publisher(self, names: tuple[str, ...], positions: bool, velocities: bool) -> Publisher:
        identity, settings, report = (
            (frozenset(names), positions, velocities),
            self._settings,
            self._report,
        )
        if identity not in self.publishers:
            if len(self.publishers) >= _MOST_PUBLISHERS:
                del self.publishers[next(reversed(self.publishers))]
                self.layouts.clear()
            publisher = self.publishers[identity] = Publisher()
            timeout = round(settings.sensing.feedback_timeout * SECOND)
            for name, mount in self._mounts.items():
                if name in names and positions and mount.steers:
                    publisher.angles[name] = Angle(name, mount, settings.geometry, report)
                if name in names and positions and not mount.steers:
                    publisher.counters[name] = Counter(f'the position of {name}', mount, report)
                if name in names and velocities and not mount.steers:
                    publisher.speeds[name] = Speed(
                        f'the velocity of {name}', mount, timeout, report
                    )
            if publisher.counters or publisher.speeds:
                publisher.stream = Stream(self._timeline, self._deliver)
            self.trackers = [
                tracker
                for p in self.publishers.values()
                for tracker in (*p.angles.values(), *p.counters.values(), *p.speeds.values())
            ]
        return self.publishers[identity]
