"""Turns travel that comes in steps into a speed, smoothed only as much as the steps need."""

_SMOOTHING = 3.2
"""Each of the two lags lasts as long as the car takes over this many of the rough steps."""

_LONGEST_LAG = 0.4
_MEMORY = 5.0


class Twist:
    """Coarse ticks, repeated values and bunched stamps all put the travel first ahead of a steady
    motion and then straight behind it. A real change of speed does only one, and passes at once.
    """

    __slots__ = ('_first', '_last', '_lever', '_roughness', '_still', '_surprise', 'value')

    def __init__(self, lever: float) -> None:
        self._lever = lever
        self._roughness = self._surprise = 0.0
        self.start(0.0, 0.0, 0.0)

    def start(self, speed: float, lateral_speed: float, yaw_rate: float) -> None:
        """Begin again from known velocities."""
        self.value = self._first = speed, lateral_speed, yaw_rate
        self._last, self._still = (speed, 1.0), 0.0

    def add(self, forward: float, sideways: float, turn: float, span: float) -> None:
        """Take the motion over `span` seconds. `value` is then the three velocities."""
        raw, (last, last_span) = forward / span, self._last
        self._last = raw, span
        surprise = (raw - last) * (span if span < last_span else last_span)
        before, self._surprise = self._surprise, surprise
        if forward:
            self._still = 0.0
            self._roughness *= _MEMORY / (_MEMORY + span)
        else:
            self._still += span
        if before * surprise < -self._roughness * self._roughness:
            self._roughness = max(min(abs(before), abs(surprise)), self._roughness)
        reach = _SMOOTHING * self._roughness
        # Where the travel is fine, or the next step is overdue, there is nothing to smooth.
        # A tricycle that turns on the spot travels only with its steered wheel.
        fine = 4 * reach <= abs(forward) or 4 * reach <= abs(turn) * self._lever
        if fine or self._still * (speed := abs(self.value[0])) > 0.75 * reach or self._still > 2:
            self.value = self._first = raw, sideways / span, turn / span
            return
        lag = min(reach / (max(speed, abs(self._first[0])) + 1e-9), _LONGEST_LAG)
        gain = span / (lag + span)
        moves = raw, sideways / span, turn / span
        a, b, c = (x + (move - x) * gain for x, move in zip(self._first, moves))
        x, y, z = self.value
        self._first, self.value = (
            (a, b, c),
            (x + (a - x) * gain, y + (b - y) * gain, z + (c - z) * gain),
        )
