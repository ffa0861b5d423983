"""Writes bags of every kind with `rosbags` alone, and drives with hidden faults."""

import cmath
import math
import random

from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

from ackermann_kinematics.bags.definitions import serialize, standard
from ackermann_kinematics.core import Settings
from ackermann_kinematics.sim import scenarios
from ackermann_kinematics.sim.instruments import Recorder
from ackermann_kinematics.wire import messages

from .cars import SECOND, columns

POSE = 'geometry_msgs/msg/PoseStamped'
FIX = 'sensor_msgs/msg/NavSatFix'
START = 1_700_000_000 * SECOND


def row(topic, kind, stamp, fields, frame='', stamped=True):
    """Return a message as `write` takes it."""
    top = {'header': messages.header(*divmod(stamp, SECOND), frame)} if stamped else {}
    return topic, kind, stamp, serialize(kind, top | fields)


def quaternion(yaw):
    return {'z': math.sin(yaw / 2), 'w': math.cos(yaw / 2)}


def transforms(topic, stamp, *links):
    """Each link is a parent, a child, x + iy and a quaternion."""
    listed = [
        {
            'header': messages.header(*divmod(stamp, SECOND), parent),
            'child_frame_id': child,
            'transform': {'translation': {'x': z.real, 'y': z.imag}, 'rotation': rotation},
        }
        for parent, child, z, rotation in links
    ]
    return row(topic, messages.TF, stamp, {'transforms': listed}, stamped=False)


def arc(topic='/joint_states', seconds=2, rate=50):
    for step in range(seconds * rate + 1):
        fields = dict(zip(('name', 'position', 'velocity'), columns(step / rate)))
        yield row(topic, messages.JOINT_STATE, START + step * SECOND // rate, fields)


def write(path, rows, storage='MCAP', compression='', store=None):
    """Write rows of topic, type, time and CDR. A name that ends in .bag gives ROS 1."""
    old, connections = path.suffix == '.bag', {}
    if old:
        writer, store = rosbag1.Writer(path), get_typestore(Stores.ROS1_NOETIC)
        if compression:
            writer.set_compression(writer.CompressionFormat[compression])
        writer.chunk_threshold = 4000
    else:
        writer = rosbag2.Writer(path, version=9, storage_plugin=rosbag2.StoragePlugin[storage])
        if compression:
            writer.set_compression(
                rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD
            )
    with writer:
        for topic, kind, stamp, data in rows:
            if topic not in connections:
                connections[topic] = writer.add_connection(
                    topic, kind, typestore=store or standard()
                )
            writer.write(
                connections[topic], stamp, standard().cdr_to_ros1(data, kind) if old else data
            )
    return path


def drive(
    car, faults, course='calibration', reference='pose', mount=(0, 0, 0, 0), noise=0.0, imu=True
):
    """Yield the rows of a simulated drive, with a 10 Hz reference mounted at x, y, yaw, time."""
    settings = Settings(car | {f'sim.{name}': value for name, value in faults.items()})
    record, gauss = Recorder(settings, serialize), random.Random(-1 - settings['sim.seed']).gauss
    legs = scenarios.legs(course, settings) if isinstance(course, str) else course
    for elapsed, simulated in scenarios.drive(settings, legs):
        stamp, data = START + elapsed, dict(record(simulated, START + elapsed))
        if imu:
            yield '/imu', messages.IMU, stamp, data['imu']
        yield '/joint_states', messages.JOINT_STATE, stamp, data['joint_states']
        if elapsed % (SECOND // 10) or not reference:
            continue
        x, y, yaw = simulated.pose
        z = complex(x + gauss(0, noise), y + gauss(0, noise)) + complex(*mount[:2]) * cmath.rect(
            1, yaw
        )
        yaw, own = yaw + mount[2] + gauss(0, noise / 5), stamp + round(mount[3] * SECOND)
        if reference == 'pose':
            pose = {'position': {'x': z.real, 'y': z.imag}, 'orientation': quaternion(yaw)}
            made = row('/reference', POSE, own, {'pose': pose})
        elif reference == 'fix':
            # These are the metres in a degree at 45° north.
            place = {'latitude': 45 + z.imag / 111131.78, 'longitude': 7 + z.real / 78846.84}
            made = row('/reference', FIX, own, place)
        else:
            links = (
                ('map', 'odom', 3 + 4j, quaternion(0.5)),
                ('odom', 'base_link', z, quaternion(yaw)),
            )
            made = transforms('/tf', own, *links)
        yield *made[:2], stamp, made[3]
