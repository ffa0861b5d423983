"""The demo's driver: it steers the simulated car, then compares odom with the ground truth."""

import time
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np

from ..core import AckermannError
from ..core.units import SECOND
from ..core.vehicle.pose import yaw_of
from ..files.outputs import new_output
from ..plotting import plots
from ..sim import scenarios
from ..tracks.track import Track
from ..wire import messages
from ..wire.fields import stamp_of
from .base import BaseNode
from .serializing import build

_PATIENCE = 60.0


class DemoNode(BaseNode):
    """Its own parameter, `plot`, names the picture to save."""

    def __init__(self) -> None:
        super().__init__('ackermann_demo', own_parameters={'plot': 'demo.png'})
        self._legs = scenarios.legs('demo', self.settings)
        self._ends = list(accumulate(leg.duration for leg in self._legs))
        self._commands = self.output(messages.DRIVE, 'ackermann_cmd').publisher
        self._poses: dict[str, dict[int, tuple[float, ...]]] = {'odom': {}, 'ground_truth': {}}
        for topic, poses in self._poses.items():
            takers = {messages.ODOMETRY: lambda message, poses=poses: _keep(poses, message)}
            self.listen(topic, takers, raw=False)
        self._created = time.monotonic()
        self._began: float | None = None
        self._timer = self.timer(0.02, self._drive)

    def _drive(self) -> None:
        now = time.monotonic()
        if self._began is None:
            if self._commands.get_subscription_count() and all(self._poses.values()):
                self._began = now
                print(
                    f'Driving a figure-eight, then reversing: {self._ends[-1]:.0f} s', flush=True
                )
            elif now - self._created > _PATIENCE:
                raise AckermannError('the other nodes did not start; see their messages above')
            return
        leg = next(
            (leg for leg, end in zip(self._legs, self._ends) if now - self._began < end), None
        )
        if leg is None:
            self._timer.cancel()
            self._conclude()
            self.end()
            return
        steering, speed, steering_rate, acceleration = scenarios.command(leg, self.settings)
        drive = {
            'steering_angle': steering,
            'speed': speed,
            'steering_angle_velocity': steering_rate,
            'acceleration': acceleration,
        }
        self._commands.publish(build(messages.DRIVE, {'drive': drive}))

    def _conclude(self) -> None:
        stamps = sorted(self._poses['odom'].keys() & self._poses['ground_truth'].keys())
        times = (np.array(stamps) - stamps[0]) / SECOND
        odom, truth = (
            Track.from_columns(times, *np.array([poses[stamp] for stamp in stamps]).T)
            for poses in self._poses.values()
        )
        path = Path(self.get_parameter('plot').value).resolve()
        error = 1000 * abs(odom.position[-1] - truth.position[-1])
        print(f'After {truth.length:.1f} m, odometry ends {error:.3f} mm from the ground truth')
        with new_output(path, force=True) as draft:
            plots.save(plots.odometry(odom, truth, 'ground truth'), draft)
        print(f'Saved {path}', flush=True)


def _keep(poses: dict[int, tuple[float, ...]], message: Any) -> None:
    position, q = message.pose.pose.position, message.pose.pose.orientation
    poses[stamp_of(message) or 0] = position.x, position.y, yaw_of(q.x, q.y, q.z, q.w)
