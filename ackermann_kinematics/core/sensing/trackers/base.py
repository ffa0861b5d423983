"""What the cross-check can ask of any sensor."""

import math

from ...config.mounts import Mount
from ...model.interval import place_of

NEVER = -(2**80)


class Tracker:
    """Follows one quantity of one sensor. Times are nanoseconds on the timeline."""

    __slots__ = (
        '_last_change', 'changes', 'finest', 'label', 'moved', 'reversals',
        'samples', 'time', 'total', 'value',
    )  # fmt: skip

    def __init__(self, label: str) -> None:
        self.label = label
        self.time = NEVER
        self.value = 0.0
        """The last reading, as it came."""
        self.total = 0.0
        """The running sum of what it measures. Only differences mean anything."""
        self.moved = 0
        """2 once it has moved, or 1 for an angle that is constant but not zero."""
        self.samples = self.changes = self.reversals = 0
        self.finest = math.inf
        """The smallest change so far, which no step of its scale can exceed."""
        self._last_change = 0.0

    def _count(self, change: float) -> None:
        """Note that the reading has changed."""
        self.changes += 1
        if change * self._last_change < 0:
            self.reversals += 1
        self._last_change = change
        if -self.finest < change < self.finest and abs(change) > 1e-9:
            self.finest = abs(change)


class Rolling(Tracker):
    """A sensor of travel. `total` is in metres, and `speed` in m/s at the last reading."""

    __slots__ = ('_scale', 'irregular', 'mount', 'place', 'speed')

    def __init__(self, label: str, mount: Mount) -> None:
        super().__init__(label)
        self.mount, self._scale, self.speed = mount, mount.scale, 0.0
        self.place = place_of(mount.axle, mount.side)
        self.irregular = NEVER
        """The last time at which it added travel that does not show the speed."""

    @property
    def tick(self) -> float:
        """The metres by which `total` may be off for want of resolution."""
        return 0.0
