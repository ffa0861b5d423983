"""Drives a figure-eight in real Gazebo, and measures odometry against the true pose."""

import math
import os
import shutil
import sys
from pathlib import Path

import numpy as np
from ament_index_python import get_packages_with_prefixes
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry

from ackermann_kinematics.tracks.track import Track

from .ros import nanoseconds, pose_of, twist

SMALL_CAR = '/**: {ros__parameters: {wheelbase: 0.33, track_width: 0.25, wheel_radius: 0.05, max_acceleration: 2, max_deceleration: 2, max_steering_rate: 3}}'  # noqa: E501


def missing():
    """Return why Gazebo cannot run here, if it cannot."""
    if not shutil.which('gz'):
        return 'gz is not on PATH'
    if 'ros_gz_bridge' not in get_packages_with_prefixes() and not shutil.which('gz-python'):
        return 'neither ros_gz_bridge nor gz-python is installed'
    return ''


def script(path, name):
    """Write an executable that runs one of the scripts in this folder."""
    path.parent.mkdir(parents=True, exist_ok=True)
    target = str(Path(__file__).with_name(name))
    path.write_text(
        f'#!{sys.executable}\nimport runpy\nrunpy.run_path({target!r}, run_name="__main__")\n'
    )
    path.chmod(0o755)
    return path


def bridge_environment(folder):
    """Return what makes the stand-in bridge findable, unless the real one is installed."""
    if 'ros_gz_bridge' in get_packages_with_prefixes():
        return {}
    script(folder / 'lib/ros_gz_bridge/parameter_bridge', 'bridge.py')
    index = folder / 'share/ament_index/resource_index/packages'
    index.mkdir(parents=True)
    (index / 'ros_gz_bridge').touch()
    return {'AMENT_PREFIX_PATH': f'{folder}:{os.environ["AMENT_PREFIX_PATH"]}'}


def player_environment(folder):
    """Return what makes a stand-in play bags, unless `ros2 bag` is installed."""
    if 'ros2bag' in get_packages_with_prefixes():
        return {}
    return {'PATH': f'{script(folder / "bin/ros2", "player.py").parent}:{os.environ["PATH"]}'}


def figure_eight(ros, send):
    """Drive 1 m circles at 1 m/s with `send(speed, yaw_rate)`, changing sides by the true heading.

    Return the worst position error ÷ distance, the worst heading error, and both true radii.
    """
    odom, truth = ros.listen(Odometry, 'odom'), ros.listen(Odometry, 'ground_truth')
    ros.until(lambda: len(odom) > 10 and len(truth) > 10, lambda: send(0, 0), patience=180)

    def track(heard):
        return Track.from_columns(
            *np.array([(nanoseconds(m) / 1e9, *pose_of(m)) for m in heard]).T
        )

    for side in (1, -1):
        for quarter in (1, 2, 3, 4):
            goal = side * quarter * math.pi / 2
            ros.until(
                lambda goal=goal, side=side: (
                    0 < side * math.remainder(pose_of(truth[-1])[2] - goal, math.tau) < 1.5
                ),
                lambda side=side: send(1, side),
                period=0.05,
            )
    ros.after(truth, 50, lambda: send(0, 0))
    ours, true = track(odom), track(truth)
    true = true[(true.time >= ours.time[0]) & (true.time <= ours.time[-1])]
    ours, turning, radii = ours.at(true.time), np.argmax(true.yaw), []
    for part in (true[:turning], true[turning:]):
        z = part.position[(part.yaw > 1.5) & (part.yaw < 5)]
        circle = np.linalg.lstsq(
            np.c_[2 * z.real, 2 * z.imag, np.ones(len(z))], abs(z) ** 2, rcond=None
        )[0]
        radii.append(math.sqrt(circle[2] + circle[0] ** 2 + circle[1] ** 2))
    return (
        abs(ours.position - true.position).max() / true.length,
        abs(ours.yaw - true.yaw).max(),
        radii,
    )


def ours(ros):
    """Run the figure-eight through gazebo.launch.py and both nodes."""
    (ros.folder / 'car.yaml').write_text(SMALL_CAR)
    environment = bridge_environment(ros.folder / 'prefix')
    ros.launch('gazebo', environment, params_file='car.yaml', gui='false', namespace=ros.namespace)
    commands = ros.publisher(Twist, 'cmd_vel')
    return figure_eight(ros, lambda speed, yaw_rate: commands.publish(twist(speed, yaw_rate)))
