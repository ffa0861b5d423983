"""A sampled quantity that is averaged over intervals set by another sensor."""

from collections import deque

from .base import NEVER


class Signal:
    """Straight lines between samples, and the last value held."""

    __slots__ = ('_samples',)

    def __init__(self) -> None:
        self._samples: deque[tuple[int, float]] = deque([(NEVER, 0.0)], maxlen=4000)

    def add(self, time: int | None, value: float) -> None:
        """Take a sample. One with no time stands for all the time not yet averaged."""
        samples = self._samples
        if time is None:
            time = NEVER
        while samples and not NEVER < samples[-1][0] < time:
            samples.pop()
        samples.append((time, value))

    def mean(self, start: int, end: int) -> float:
        """Return the mean between two times, and forget what is older."""
        samples = self._samples
        if len(samples) == 2 and samples[1][0] == end > start == samples[0][0]:
            return (samples.popleft()[1] + samples[0][1]) * 0.5
        while len(samples) > 1 and samples[1][0] <= start:
            samples.popleft()
        if len(samples) == 1:
            return samples[0][1]
        first_time, first_value = samples[0]
        if start == end:
            return first_value

        reached = min(max(first_time, start), end)
        total = (reached - start) * first_value
        for time, value in samples:
            if time > reached and reached < end:
                until = min(time, end)
                share = (reached + until - 2 * first_time) / (2 * (time - first_time))
                total += (until - reached) * (first_value + share * (value - first_value))
                reached = until
            first_time, first_value = time, value
            if reached == end:
                break
        return (total + (end - reached) * first_value) / (end - start)
