"""Calibrates on a real log's first half, and measures on its second."""

import contextlib
import io
import runpy

import numpy as np
from scipy.optimize import minimize

from ackermann_kinematics.bags.bag import Bag
from ackermann_kinematics.bags.feeding import Topics, feed
from ackermann_kinematics.bags.replay import replay
from ackermann_kinematics.cli.main import main
from ackermann_kinematics.core import Odometry
from ackermann_kinematics.core.sensing.sensors import Sensors
from ackermann_kinematics.parameter_file import read_settings

from . import logs
from .trials import inside_ellipse


def quietly(*words):
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        assert main([str(word) for word in words]) == 0


class Calibrated:
    """One log, put through the same two commands as every other."""

    def __init__(self, name, folder):
        self.source, self.log = logs.FOLDER / name, logs.load(name)
        self.file, self._start = folder / f'{name}.yaml', self.log.about['start_time']
        fit = self.source / 'fit', '--params', self.source / 'vehicle.yaml'
        quietly('calibrate', *fit, '--reference', '/reference', '-o', self.file)
        self.settings = read_settings(self.file)
        self.track = self.replayed(self.file, self.source / 'drive')
        self.error, self.peer = self.log.score(self.track), self.log.about['ros2_controllers']

    def replayed(self, file, *words):
        track = self.file.with_suffix('.tum')
        quietly('replay', *words, '--params', file, '--tum', track, '--force')
        return runpy.run_path(str(logs.FOLDER / 'score.py'))['read_track'](track, self._start)

    def slip_error(self):
        """Return the RMS error of the rear slip angle over the second half, in degrees."""
        estimates = []
        with Bag(self.source / 'drive') as bag:
            replay(bag, self.settings, [estimates.append])
        time = np.array([estimate.stamp - self._start * 10**9 for estimate in estimates]) / 1e9
        speed, slip = np.array([(e.speed, e.slip_angle) for e in estimates]).T
        truth = np.genfromtxt(self.source / 'reference.csv', delimiter=',', names=True)
        yaw_rate = np.gradient(np.unwrap(truth['yaw']), truth['t'])
        lateral = truth['vy'] - self.log.about['reference_point'][0] * yaw_rate
        error = np.interp(truth['t'], time, slip) + np.arctan(
            lateral / np.interp(truth['t'], time, speed)
        )
        return np.degrees(
            np.sqrt(np.mean(error[truth['t'] >= self.log.about['score']['split_time']] ** 2))
        )

    def mount(self, track):
        """Return where the scorer takes the reference sensor to be, from a track's first half."""
        log = self.log
        unit = minimize(
            lambda unit: log.first.error(track, log.mount_guess + unit * log.mount_range),
            np.zeros(4), method='L-BFGS-B', bounds=[(-1, 1)] * 4,
        ).x  # fmt: skip
        return log.mount_guess + unit * log.mount_range

    def coverage(self, every=1):
        """Return whether each sub-path's ellipse holds its true end, restarting at its start."""
        half = self.log.second
        x, y, turned, late = self.mount(self.track)
        yaw, times = half.yaw - turned, half.t + late
        axle = half.z - complex(x, y) * np.exp(1j * yaw)
        ends = {}
        for first, last in half.pairs:
            for i, j in zip(first[::every], last[::every]):
                ends.setdefault(i, []).append(j)

        calls = self._sensor_calls()
        stamps = np.maximum.accumulate(
            [(call[1][0] - self._start * 10**9) / 1e9 for call in calls]
        )
        held = []
        for i, lasts in ends.items():
            odometry = Odometry(self.settings)
            # A run-up fills the model's lags, as they would be at a set_pose on the road.
            done = np.searchsorted(stamps, times[i] - 2)
            for j in (i, *sorted(lasts)):
                until = np.searchsorted(stamps, times[j])
                for name, arguments in calls[done:until]:
                    getattr(odometry.sensors, name)(*arguments)
                done, last = until, odometry.estimate
                ahead = times[j] - (last.stamp - self._start * 10**9) / 1e9
                step = last.speed * ahead, last.lateral_speed * ahead, last.yaw_rate * ahead
                if j == i:
                    odometry.set_pose()
                    origin = odometry.pose.moved(*step)
                    continue
                true = (axle[j] - axle[i]) * np.exp(1j * (origin.yaw - yaw[i])) + complex(
                    *origin[:2]
                )
                held.append(
                    inside_ellipse(
                        complex(*odometry.pose.moved(*step)[:2]) - true, last.covariance
                    )
                )
        return held

    def _sensor_calls(self):
        calls, sensors = [], Sensors(self.settings, lambda interval: None)
        for name in ('add_joints', 'add_gyro'):
            setattr(sensors, name, lambda *arguments, name=name: calls.append((name, arguments)))
        with Bag(self.source / 'drive') as bag:
            bag.play(feed(bag, self.settings, sensors, Topics()))
        return calls
