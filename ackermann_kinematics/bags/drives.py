"""Reads a bag as a drive to calibrate on."""

import numpy as np

from ..calibration.drive import ALL_AT_ONCE, Drive
from ..calibration.recording import Recording
from ..core import Settings
from ..core.model.motion import rolling_ratio
from ..core.sensing.sensors import Sensors
from .bag import Bag
from .commands import Commands
from .feeding import Topics, check_heard, feed
from .reference import Reference


def record(bag: Bag, settings: Settings, reference_name: str, topics: Topics) -> Drive:
    """Read a bag through the node's own sensor handling, short of applying any calibration."""
    recording, commands = Recording(), Commands(bag, settings)
    sensors = Sensors(
        settings, lambda interval: recording.add(interval, bag.arrival), bag.report, recording.hear
    )
    reference = Reference(bag, reference_name) if reference_name else None
    takers = feed(bag, settings, sensors, topics) + commands.takers
    bag.play(takers + (reference.takers if reference else []))
    check_heard(bag, sensors)
    stamps, arrivals, readings = recording.readings()
    track, ahead = reference.track(stamps, arrivals) if reference else (None, 0.0)
    curvature = np.tan(np.clip(readings.steering, -1.57, 1.57)) / settings.geometry.lever
    speed = readings.speed / rolling_ratio(curvature, readings.place, ALL_AT_ONCE)
    followed = commands.followed(arrivals, speed, readings.steering)
    return Drive(settings.geometry, readings, track, ahead, followed)
