"""A sampled quantity that is averaged over intervals set by another sensor."""

from collections import deque

from ..units import CLOCK_JUMP
from .travel import Sample


class Signal:
    """Straight lines between samples, and the last value held. `age` counts silent seconds."""

    __slots__ = ('_samples', 'age')

    def __init__(self) -> None:
        self.age = float('inf')
        self._samples: deque[Sample] = deque([(-(2**80), 0.0)], maxlen=2000)

    def add(self, stamp: int | None, value: float) -> None:
        """Take a sample. One with no stamp stands for all the time not yet averaged."""
        samples = self._samples
        since = -CLOCK_JUMP - 1 if stamp is None else stamp - samples[-1][0]
        if since <= 0 or since > 2**70:
            if since == 0:
                samples.pop()
            elif -CLOCK_JUMP <= since < 0:
                return
            else:
                samples.clear()
        samples.append((-(2**80) if stamp is None else stamp, value))
        self.age = 0.0

    def mean(self, start: int, end: int) -> float:
        """Return the mean between two stamps, and forget what is older."""
        samples = self._samples
        while len(samples) > 1:
            stamp, value = samples[1]
            if stamp > start:
                break
            samples.popleft()
        else:
            return samples[0][1]
        first_stamp, first_value = samples[0]
        if stamp == end and first_stamp == start:
            return (first_value + value) * 0.5
        if first_stamp > end + CLOCK_JUMP:
            # The two sensors stamp by different clocks, so only the order of arrival is known.
            return samples[-1][1]
        if start == end:
            return first_value

        reached = min(max(first_stamp, start), end)
        total = (reached - start) * first_value
        for stamp, value in samples:
            if stamp > reached and reached < end:
                until = min(stamp, end)
                share = (reached + until - 2 * first_stamp) / (2 * (stamp - first_stamp))
                total += (until - reached) * (first_value + share * (value - first_value))
                reached = until
            first_stamp, first_value = stamp, value
            if reached == end:
                break
        return (total + (end - reached) * first_value) / (end - start)
