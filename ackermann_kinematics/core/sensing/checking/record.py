"""The evidence for and against one sensor, and when it is enough."""

from collections.abc import Hashable
from typing import NamedTuple

from ..trackers.base import Tracker

_READMISSION = 2.0
"""Seconds of agreement after which a sensor is believed again."""

_FORGETTING = 0.1
"""The share of a hearing that says nothing either way, by which suspicion fades."""

_WEIGHTIEST = 0.8
"""The most seconds that one hearing counts for, so that a verdict rests on several."""

_NOISY = 0.3
"""The share of samples that turn back on the last. White noise gives two thirds."""


class Charge(NamedTuple):
    """What is wrong, and for how many seconds that must last before slip cannot explain it."""

    reason: str
    patience: float


class Record:
    """`since` counts the hearings back to when it was last known to be sound."""

    def __init__(self, tracker: Tracker) -> None:
        self.verdict = ''
        """Why it is left out, if it is."""
        self.against = self.favour = 0.0
        self.since = 0
        self.proven = False
        """Whether it has ever agreed with the others about a real motion."""
        self.frozen_for, self.frozen_hearings = 0.0, 0
        self.noisy = False
        """Whether its readings jittered before they last changed."""
        self._tracker = tracker
        self._counts, self._jitter = (tracker.samples, tracker.reversals), (0.0, 0.0)
        self._spans: dict[Hashable, tuple[float, float]] = {}

    def observe(self, changed: bool, duration: float) -> None:
        """Begin a hearing."""
        counts = self._tracker.samples, self._tracker.reversals
        self.since += 1
        if changed:
            self.frozen_for, self.frozen_hearings = 0.0, 0
            self._spans.clear()
            # The hearing in which it froze is mostly repeats, so judge by those before it.
            self.noisy = self._jitter[1] > _NOISY * self._jitter[0] > 3
            self._jitter = (
                0.8 * self._jitter[0] + counts[0] - self._counts[0],
                0.8 * self._jitter[1] + counts[1] - self._counts[1],
            )
        else:
            self.frozen_for += duration
            self.frozen_hearings += 1
        self._counts = counts

    def span(self, witness: Hashable, value: float, blur: float) -> float:
        """Return how far a witness has surely moved since this sensor froze."""
        low, high = self._spans.get(witness, (value + blur, value - blur))
        self._spans[witness] = low, high = min(low, value + blur), max(high, value - blur)
        return high - low

    def weigh(self, charge: Charge | None, cleared: bool, duration: float) -> None:
        """End a hearing, in which it was charged, cleared or neither."""
        if charge:
            self.against, self.favour = self.against + min(duration, _WEIGHTIEST), 0.0
            if self.against >= charge.patience:
                self.verdict = self.verdict or charge.reason
        elif cleared:
            self.against, self.since, self.proven = 0.0, 0, True
            self.favour += duration
            if self.favour >= _READMISSION:
                self.verdict = ''
        else:
            self.against = max(self.against - _FORGETTING * duration, 0.0)


class Findings:
    """What the rules make of one hearing."""

    def __init__(self) -> None:
        self.charges: dict[Tracker, Charge] = {}
        self.cleared: set[Tracker] = set()
        self.disputes: dict[str, str] = {}
        """Disagreements with no third witness to settle them, each under a fixed label."""

    def charge(self, tracker: Tracker, reason: str, patience: float) -> None:
        """Add a charge. The one that is quickest to prove stands."""
        if tracker not in self.charges or patience < self.charges[tracker].patience:
            self.charges[tracker] = Charge(reason, patience)
