"""Several nodes in one loop."""

import cmath
import itertools
import math

import pytest
import yaml
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from pytest import approx
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool
from tf2_msgs.msg import TFMessage

from ackermann_kinematics.core import Pose
from support.cars import ROOT
from support.ros import clock, nanoseconds, pose_of, twist

SMALL = {'wheelbase': 0.33, 'track_width': 0.25, 'wheel_radius': 0.05}


def parking_legs():
    """Pull alongside, then reverse through an S into the space. Points are 2 cm apart."""
    pose, legs = Pose(), []
    for direction, arcs in ((1, [(1.2, 0)]), (-1, [(0.6, -1.25), (0.6, 1.25), (0.5, 0)])):
        points = []
        for length, curvature in arcs:
            for _ in range(round(length / 0.02)):
                pose = pose.advance(0.02 * direction, curvature)
                points.append(complex(pose.x, pose.y))
        legs.append((direction, points))
    return legs, pose


def pursue(pose, direction, points):
    """Return pure pursuit's speed and yaw rate, or None at the end of the leg."""
    here, heading = complex(*pose[:2]), cmath.rect(1, pose[2])
    onwards = (points[-1] - points[-2]) / 0.02
    if ((points[-1] - here) / onwards).real < 0.01:
        return None
    index = min(range(len(points)), key=lambda i: abs(points[i] - here)) + 10
    goal = points[min(index, len(points) - 1)] + onwards * 0.02 * max(index - len(points) + 1, 0)
    local = (goal - here) / heading
    speed = direction * min(0.4, 0.08 + abs(points[-1] - here))
    return speed, speed * 2 * local.imag / abs(local) ** 2


@pytest.mark.parametrize('kind', [Twist, TwistStamped])
def test_a_follower_parks_the_car(ros, kind):
    for name in ('command', 'odometry', 'simulator'):
        ros.start(name, SMALL, use_sim_time=True)
    odom, truth = ros.listen(Odometry, 'odom'), ros.listen(Odometry, 'ground_truth')
    wheels, transforms = ros.listen(JointState, 'joint_commands'), ros.listen(TFMessage, 'tf')
    commands, ticks = ros.publisher(kind, 'cmd_vel'), ros.publisher(Clock, 'clock')
    times = (clock(step / 20) for step in itertools.count(1))
    ros.until(lambda: odom and truth and wheels and transforms, lambda: ticks.publish(next(times)))

    def send(speed, yaw_rate):
        """Time waits for every node, so a busy machine drives as well as an idle one."""
        commands.publish(twist(speed, yaw_rate, kind))
        now = next(times)
        ros.until(
            lambda: all(heard[-1].header.stamp == now.clock for heard in (odom, truth, wheels)),
            lambda: ticks.publish(now),
        )

    legs, goal = parking_legs()
    for leg in legs:
        ros.until(
            lambda leg=leg: not pursue(pose_of(odom[-1]), *leg),
            lambda leg=leg: send(*pursue(pose_of(odom[-1]), *leg)),
            period=0,
        )
    ros.until(lambda: truth[-1].twist.twist.linear.x == 0, lambda: send(0, 0))
    assert pose_of(truth[-1]) == approx(tuple(goal), abs=0.08)
    assert max(pose_of(message)[0] for message in truth) > 1.15


def test_a_car_with_no_sensors_stops_counting_at_the_timeout(ros):
    limits = {'max_acceleration': 1000, 'max_deceleration': 1000}
    for name in ('command', 'odometry'):
        ros.start(name, file=ROOT / 'config/no_sensors.yaml', feedback_timeout=60, **limits)
    odom, commands = ros.listen(Odometry, 'odom'), ros.commander(Twist)
    assert pose_of(ros.after(odom, 20, lambda: commands.publish(twist(0, 0.1)))[-1]) == (0, 0, 0)
    commands.publish(twist(1, 0))
    ros.until(lambda: pose_of(odom[-1])[0] and not odom[-1].twist.twist.linear.x)
    tick = max(nanoseconds(b) - nanoseconds(a) for a, b in zip(odom, odom[1:])) / 1e9
    assert pose_of(ros.after(odom, 30)[-1]) == approx((0.5, 0, 0), abs=tick)


def test_the_simulator_slides_with_the_handbrake(ros):
    ros.start('command', driven_wheels='front')
    ros.start('simulator', tyre_model='grip')
    truth, commands = ros.listen(Odometry, 'ground_truth'), ros.publisher(Twist, 'cmd_vel')
    ros.publisher(Bool, 'handbrake').publish(Bool(data=True))

    def slip():
        velocity = truth[-1].twist.twist.linear
        return math.degrees(math.atan2(-velocity.y, velocity.x))

    ros.until(
        lambda: truth and slip() == approx(28.03, abs=0.2), lambda: commands.publish(twist(25, 10))
    )
    assert truth[-1].twist.twist.linear.x == approx(25)


def test_a_calibrated_file_loads_as_a_whole_into_running_nodes(ros):
    terms = {'speed_gain': 1.25, 'use_imu': True, 'correct_commands': True}
    terms['steering_curve'] = [-0.5, -0.45, 0.0, 0.0, 0.5, 0.55]
    file = ros.folder / 'calibrated.yaml'
    file.write_text(yaml.safe_dump({'/**': {'ros__parameters': SMALL | terms}}))
    for role in ('command', 'odometry'):
        ros.start(role, SMALL)
        name = f'{ros.namespace}/ackermann_{role}'
        assert ros.set(name, speed_gain=1.0).successful
        load = ros.run('ros2', 'param', 'load', '--no-daemon', '--spin-time', '5', name, file)
        assert load.wait(60) == 0, load.output
        assert load.output.count('successful') == len(SMALL | terms), load.output
    ros.until(lambda: ros.node.count_subscribers('imu'))
    heard, publisher = ros.listen(JointState, 'joint_commands'), ros.commander(Twist)
    ros.until(
        lambda: heard and heard[-1].velocity[2] == approx(1 / 1.25 / 0.05),
        lambda: publisher.publish(twist(1, 0)),
    )
