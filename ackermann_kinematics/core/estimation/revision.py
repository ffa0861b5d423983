"""Takes back the error that a sensor made before it was left out, without a jump in the pose."""

import math
from collections import deque
from collections.abc import Sequence

from ..config.settings import Settings
from ..model.interval import Interval
from ..model.motion import MotionModel
from ..sensing.checking.cross_check import REMEMBERED
from ..vehicle.pose import Pose

_CATCH_UP = 0.75
"""Metres of position taken back for each metre driven, and radians for each wheelbase."""


class Revision:
    """The published pose is the best one plus `shift` and `turn`, which shrink with travel."""

    def __init__(self, start: Pose) -> None:
        self.shift, self.turn = 0j, 0.0
        self._poses = deque([start], maxlen=REMEMBERED + 1)

    def hear(self, pose: Pose, revised: Sequence[Interval], settings: Settings) -> Pose:
        """Take the best pose at the end of a hearing, and return it as it should have been."""
        poses, better = self._poses, pose
        poses.append(pose)
        if revised := revised[max(len(revised) - len(poses) + 1, 0) :]:
            model = MotionModel(settings.geometry, settings.calibration)
            offset = settings.dimensions.base_offset - settings.geometry.pivot
            for _ in revised:
                poses.pop()
            model(revised[0]._replace(duration=0.0))
            for interval in revised:
                speed, lateral_speed, yaw_rate, *_ = model(interval)
                rates = speed, lateral_speed + yaw_rate * offset, yaw_rate
                poses.append(poses[-1].moved(*(rate * interval.duration for rate in rates)))
            better = poses[-1]
            self.shift += complex(pose.x - better.x, pose.y - better.y)
            self.turn = math.remainder(self.turn + pose.yaw - better.yaw, math.tau)
        return better

    def drive(self, distance: float, wheelbase: float) -> None:
        """Take back as much as some travel allows."""
        reach, size = _CATCH_UP * abs(distance), abs(self.shift)
        self.shift *= 1 - reach / size if size > reach else 0.0
        self.turn = math.copysign(max(abs(self.turn) - reach / wheelbase, 0.0), self.turn)
