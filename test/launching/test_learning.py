import cmath
import math
import os
import random
from contextlib import suppress

import numpy as np
from ackermann_msgs.msg import AckermannDriveStamped
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import TransformStamped
from nav_msgs.msg import Odometry
from tf2_msgs.msg import TFMessage

from ackermann_kinematics.parameter_file import read_settings
from support.ros import drive, nanoseconds, pose_of

CAR = {'wheelbase': 0.2, 'track_width': 0.15, 'wheel_radius': 0.03}
FAULTS = {'speed_gain': 1.08, 'steering_gain': 0.8, 'steering_offset': 0.03, 'rate': 50}


class Driver:
    """Weaves, and corrects map to odom as a localiser does."""

    def __init__(self, ros, localises):
        self.odom, self.truth = (ros.listen(Odometry, x) for x in ('odom', 'ground_truth'))
        self._commands = ros.publisher(AckermannDriveStamped, 'ackermann_cmd')
        self._tf = ros.publisher(TFMessage, 'tf', wait=False) if localises else None
        self._ros, self._corrected = ros, 0

    def pairs(self, last):
        true = {nanoseconds(message): pose_of(message) for message in self.truth[-2 * last :]}
        return [(m, true[t]) for m in self.odom[-last:] if (t := nanoseconds(m)) in true]

    def step(self):
        draw = random.Random(len(self.truth) // 40)
        self._commands.publish(drive(draw.uniform(0.8, 1.6), draw.uniform(-0.4, 0.4)))
        if self._tf and len(self.odom) > self._corrected + 5 and (pairs := self.pairs(5)):
            self._corrected, (message, true) = len(self.odom), pairs[-1]
            ours = pose_of(message)
            turn = true[2] - ours[2]
            shift = complex(*true[:2]) - complex(*ours[:2]) * cmath.rect(1, turn)
            link = TransformStamped(child_frame_id='odom')
            link.header.frame_id, link.header.stamp = 'map', message.header.stamp
            place, rotation = link.transform.translation, link.transform.rotation
            place.x, place.y = shift.real, shift.imag
            rotation.z, rotation.w = math.sin(turn / 2), math.cos(turn / 2)
            self._tf.publish(TFMessage(transforms=[link]))

    def error(self):
        """Drive on, and return the error of the end as a share of the distance."""
        self._ros.after(self.odom, 150, self.step)
        ours, true = np.array([(pose_of(m), t) for m, t in self.pairs(120)]).transpose(1, 2, 0)
        a, b = (
            (z := x + 1j * y, (z[-1] - z[0]) * np.exp(-1j * yaw[0])) for x, y, yaw in (ours, true)
        )
        return abs(a[1] - b[1]) / abs(np.diff(b[0])).sum()


def test_a_car_gets_better_as_it_drives_and_starts_better_next_time(ros, tmp_path):
    file, home = tmp_path / 'car.yaml', {'ROS_HOME': str(tmp_path / 'home')}
    file.write_text(text := f'/**: {{ros__parameters: {CAR}}}')
    ros.start('simulator', CAR, **{f'sim.{name}': value for name, value in FAULTS.items()})
    words = {'params_file': file, 'namespace': ros.namespace, 'learn': 'map:base_link'}
    launch = ros.launch('bringup', home, **words)
    driver = Driver(ros, localises=False)
    assert driver.error() > 0.05
    statuses = ros.listen(DiagnosticArray, '/diagnostics')
    ros.until(lambda: any('from map to odom' in array.status[0].message for array in statuses))

    learner = launch.child('calibration_node')
    assert learner.nice() == min(os.nice(0) + 10, 19)
    # At its low priority, the other tests would starve it.
    with suppress(PermissionError):
        for thread in learner.threads():
            os.setpriority(os.PRIO_PROCESS, thread.id, os.nice(0))
    driver = Driver(ros, localises=True)
    ros.until(lambda: list(tmp_path.glob('home/**/*.car.yaml')), driver.step, patience=180)
    ros.until(lambda: driver.error() < 0.02, patience=180)
    steps = np.diff([complex(*pose_of(message)[:2]) for message in driver.odom])
    times = np.diff([nanoseconds(message) for message in driver.odom]) / 1e9
    assert max(abs(steps) - 2 * times) < 0.01

    learner.kill()
    assert driver.error() < 0.03
    assert launch.poll() is None
    launch.end()
    (learnt,) = tmp_path.glob('home/**/*.car.yaml')
    assert abs(read_settings(learnt)['speed_gain'] - FAULTS['speed_gain']) < 0.02
    assert file.read_text() == text

    ros.launch('bringup', home, **words)
    assert Driver(ros, localises=False).error() < 0.03
