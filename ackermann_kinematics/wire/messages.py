"""The messages that both a node and a bag tool write. Each function returns a writer of bytes."""

import math
import re
from collections.abc import Callable, Sequence

from ..core import Estimate, Settings
from ..core.units import SECOND
from .template import Fields, Serialize, template

ODOMETRY = 'nav_msgs/msg/Odometry'
TF = 'tf2_msgs/msg/TFMessage'
JOINT_STATE = 'sensor_msgs/msg/JointState'
IMU = 'sensor_msgs/msg/Imu'
DRIVE = 'ackermann_msgs/msg/AckermannDriveStamped'
TWIST, TWIST_STAMPED = 'geometry_msgs/msg/Twist', 'geometry_msgs/msg/TwistStamped'
CLOCK = 'rosgraph_msgs/msg/Clock'
FLOAT, FLOATS = 'std_msgs/msg/Float64', 'std_msgs/msg/Float64MultiArray'

_OUT_OF_PLANE = 0.01
"""The variance of z, roll and pitch: the car is taken to stay near its plane."""


def command_topic(joint: str) -> str:
    """Return the topic of one joint's Float64 command. Joint names allow more than topics do."""
    return 'commands/' + re.sub(
        r'^(?=\d)', 'joint_', re.sub(r'[\W_]+', '_', joint, flags=re.ASCII)
    )


def header(seconds: int, nanoseconds: int, frame: str = '') -> Fields:
    """Return a Header's fields."""
    return {'stamp': {'sec': seconds, 'nanosec': nanoseconds}, 'frame_id': frame}


def _covariance(xx: float, xy: float, xa: float, yy: float, ya: float, aa: float) -> list[float]:
    matrix = [0.0] * 36
    matrix[0:2], matrix[5:8], matrix[11] = (xx, xy), (xa, xy, yy), ya
    matrix[30:32], matrix[35] = (xa, ya), aa
    matrix[14] = matrix[21] = matrix[28] = _OUT_OF_PLANE
    return matrix


def odometry_writer(serialize: Serialize, settings: Settings) -> Callable[[Estimate], bytes]:
    """Return a writer of Odometry."""

    def fields(seconds: int, nanoseconds: int, *numbers: float) -> Fields:
        x, y, z, w, speed, lateral_speed, yaw_rate, forward, sideways, turning, *spread = numbers
        pose = {'position': {'x': x, 'y': y}, 'orientation': {'z': z, 'w': w}}
        twist = {'linear': {'x': speed, 'y': lateral_speed}, 'angular': {'z': yaw_rate}}
        twist_covariance = _covariance(forward, 0.0, 0.0, sideways, 0.0, turning)
        return {
            'header': header(seconds, nanoseconds, settings.odom_frame),
            'child_frame_id': settings.base_frame,
            'pose': {'pose': pose, 'covariance': _covariance(*spread)},
            'twist': {'twist': twist, 'covariance': twist_covariance},
        }

    write = template(serialize, ODOMETRY, fields, 'iI' + 'd' * 16)

    def writer(estimate: Estimate) -> bytes:
        stamp, x, y, yaw, speed, lateral_speed, yaw_rate, _, covariance, variances = estimate
        return write(
            stamp // SECOND, stamp % SECOND, x, y, math.sin(yaw / 2), math.cos(yaw / 2),
            speed, lateral_speed, yaw_rate, *variances, *covariance,
        )  # fmt: skip

    return writer


def transform_writer(serialize: Serialize, settings: Settings) -> Callable[[Estimate], bytes]:
    """Return a writer of the TFMessage from `odom_frame` to `base_frame`."""

    def fields(seconds: int, nanoseconds: int, x: float, y: float, z: float, w: float) -> Fields:
        transform = {
            'header': header(seconds, nanoseconds, settings.odom_frame),
            'child_frame_id': settings.base_frame,
            'transform': {'translation': {'x': x, 'y': y}, 'rotation': {'z': z, 'w': w}},
        }
        return {'transforms': [transform]}

    write = template(serialize, TF, fields, 'iIdddd')

    def writer(estimate: Estimate) -> bytes:
        stamp, x, y, yaw = estimate[:4]
        return write(stamp // SECOND, stamp % SECOND, x, y, math.sin(yaw / 2), math.cos(yaw / 2))

    return writer


def joint_state_writer(
    serialize: Serialize, names: Sequence[str], frame: str = ''
) -> Callable[..., bytes]:
    """Return a writer of seconds, nanoseconds, every position and every velocity."""

    def fields(seconds: int, nanoseconds: int, *values: float) -> Fields:
        return {
            'header': header(seconds, nanoseconds, frame),
            'name': list(names),
            'position': list(values[: len(names)]),
            'velocity': list(values[len(names) :]),
        }

    return template(serialize, JOINT_STATE, fields, 'iI' + 'dd' * len(names))


def imu_writer(serialize: Serialize, frame: str) -> Callable[..., bytes]:
    """Return a writer of seconds, nanoseconds, yaw rate and acceleration in x, y and z."""

    def fields(seconds: int, nanoseconds: int, yaw_rate: float, *acceleration: float) -> Fields:
        return {
            'header': header(seconds, nanoseconds, frame),
            'orientation': {'w': 1.0},
            'orientation_covariance': [-1.0] + [0.0] * 8,
            'angular_velocity': {'z': yaw_rate},
            'linear_acceleration': dict(zip('xyz', acceleration)),
        }

    return template(serialize, IMU, fields, 'iIdddd')


def float_writer(serialize: Serialize) -> Callable[[float], bytes]:
    """Return a writer of Float64."""
    return template(serialize, FLOAT, lambda value: {'data': value}, 'd')
