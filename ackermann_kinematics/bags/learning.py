"""Lets a learner work on a bag as it plays, using only the past."""

from collections.abc import Callable
from typing import Any

from ..core import Settings
from ..learning.corrections import Corrections
from ..learning.learner import Learner
from ..wire import messages, references
from ..wire.fields import stamp_of
from .bag import Bag, Taker
from .feeding import Topics, feed


class Schooling:
    """Give `takers` to `bag.play`, and `attend` often. `reference` is the node's `learn`."""

    def __init__(self, bag: Bag, settings: Settings, reference: str, topics: Topics) -> None:
        self.learner = Learner(settings, lambda: bag.arrival, by_gyro=reference == 'imu')
        self.takers: list[tuple[str, Taker]] = feed(
            bag, settings.changed(use_imu=True), self.learner.sensors, topics
        )
        self._bag = bag
        if ':' in reference:
            corrections = Corrections(reference, settings.odom_frame)
            self._listen(bag.topics_of([messages.TF]), corrections.take)
        elif reference != 'imu':
            topic = bag.find(reference, references.TYPES)
            self._listen([topic], lambda m: (stamp_of(m), references.values_of(m)))

    def attend(self, ending: bool = False) -> Settings | None:
        """Study if it is time, and return the settings if they have changed."""
        learner = self.learner
        lesson = learner.lesson(ending)
        return learner.settings if lesson and learner.conclude(learner.study(lesson)) else None

    def _listen(
        self, topics: list[str], read: Callable[[Any], tuple[int | None, tuple[float, ...]] | None]
    ) -> None:
        def take(message: Any) -> None:
            stamp, values = read(message) or (None, ())
            if values:
                self.learner.memory.see(stamp or self._bag.arrival, self._bag.arrival, *values)

        self.takers += [(topic, self._bag.decoded(topic, take)) for topic in topics]
