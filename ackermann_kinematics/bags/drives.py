"""Reads a bag as a drive to calibrate on."""

from typing import Any

import numpy as np

from ..calibration.drive import Drive
from ..core import Settings
from ..core.model.interval import CENTRE, Interval
from ..core.sensing.sensors import Sensors
from ..tracks.track import Samples, seconds
from .bag import Bag
from .feeding import Topics, check_heard, feed
from .reference import Reference


def record(bag: Bag, settings: Settings, reference_name: str, topics: Topics) -> Drive:
    """Read a bag through the node's own sensor handling, short of applying any calibration."""
    samples = Samples()

    def keep(interval: Interval) -> None:
        stamp, duration, speed, steering, place, (rate, unlearnt, share) = interval[:6]
        samples.add(stamp, bag.arrival, duration, speed, steering, rate, unlearnt, share, *place)

    sensors = Sensors(settings, keep, bag.report)
    reference = Reference(bag, reference_name) if reference_name else None
    bag.play(feed(bag, settings, sensors, topics) + (reference.takers if reference else []))
    check_heard(bag, sensors)
    stamps, arrivals, (duration, speed, steering, rate, unlearnt, share, *place) = (
        samples.longest_run()
    )
    where: Any = tuple(place) if np.any(place) else CENTRE
    readings = Interval(
        seconds(stamps, stamps[0]), duration, speed, steering, where, (rate, unlearnt, share)
    )
    return (
        Drive(settings.geometry, readings, *reference.track(stamps, arrivals))
        if reference
        else Drive(settings.geometry, readings)
    )
