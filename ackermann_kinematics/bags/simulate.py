"""Records the simulated car in a bag."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ..core import Settings
from ..core.units import SECOND
from ..files.progress import progress
from ..sim import scenarios
from ..sim.instruments import TOPICS, Recorder
from .bag import bag_writer
from .definitions import serialize

START = 1000 * SECOND
"""The first stamp. One of zero would mean that a message has none."""


class Moment(NamedTuple):
    """The car's true state: seconds, metres, radians, and the slide meter in rad·m."""

    time: float
    x: float
    y: float
    front_slip: float
    rear_slip: float
    slide: float


def simulate(settings: Settings, course: Sequence[scenarios.Leg], path: Path) -> list[Moment]:
    """Write the simulator's topics to a new bag, and return what happened, 20 times a second."""
    record, moments = Recorder(settings, serialize), list[Moment]()
    samples = round(sum(leg.duration for leg in course) * settings.sim.rate)
    with bag_writer(path, TOPICS) as write:
        for elapsed, car in progress(scenarios.drive(settings, course), 'driving', samples):
            for topic, data in record(car, START + elapsed):
                write(topic, START + elapsed, data)
            if elapsed >= len(moments) * SECOND // 20:
                slips = car.tyres.front_slip, car.slip_angle
                moments.append(Moment(elapsed / SECOND, *car.pose[:2], *slips, car.slide))
    return moments
