import os
import re

import pytest
from ackermann_msgs.msg import AckermannDriveStamped
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from pytest import approx
from sensor_msgs.msg import JointState
from tf2_msgs.msg import TFMessage

from support import gazebo
from support.cars import ARC_END, REFERENCE, REFERENCE_FILE, ROOT
from support.ros import LATCHED, drive, pose_of, twist


def test_the_demo(ros):
    demo = ros.launch('demo', namespace=ros.namespace, plot='1e3: #x.png')
    assert demo.wait(180) == 0
    distance, error = re.search(r'After (\S+) m, odometry ends (\S+) mm', demo.output).groups()
    assert float(distance) > 40
    assert float(error) < 10
    assert (ros.folder / '1e3: #x.png').read_bytes().startswith(b'\x89PNG')
    assert 'ERROR' not in demo.output


def test_three_cars_do_not_hear_each_other(ros):
    """Two share /tf by frame prefixes, and the third keeps its own as Nav2 does."""
    cars = {'a': ('a/', 1.0), 'b': ('no/', -2.0), 'c': ('', 3.0)}
    odom, commands = {}, {}
    for name, (prefix, _) in cars.items():
        namespace = f'{ros.namespace}/{name}'
        extra = {'frame_prefix': prefix} if prefix else {}
        ros.launch('bringup', params_file=REFERENCE_FILE, namespace=namespace, **extra)
        ros.start('simulator', REFERENCE | {'sim.rate': 20}, [f'__ns:={namespace}'])
        odom[name] = ros.listen(Odometry, f'{name}/odom')
        commands[name] = ros.publisher(Twist, f'{name}/cmd_vel', wait=False)
    shared, own = ros.listen(TFMessage, '/tf'), ros.listen(TFMessage, 'c/tf')

    def push():
        for name, (_, speed) in cars.items():
            commands[name].publish(twist(speed, 0))

    ros.until(
        lambda: all(odom[n] and pose_of(odom[n][-1])[0] / v > 1 for n, (_, v) in cars.items()),
        push,
    )
    for name, (prefix, speed) in cars.items():
        assert {message.child_frame_id for message in odom[name]} == {f'{prefix}base_link'}
        shares = [message.twist.twist.linear.x / speed for message in odom[name]]
        assert (min(shares) > -0.001, max(shares)) == (True, approx(1, abs=0.001))

    def links(heard):
        return {(t.header.frame_id, t.child_frame_id) for m in heard for t in m.transforms}

    ros.until(lambda: own and len(links(shared)) >= 2)
    assert links(own) == {('odom', 'base_link')}
    assert links(shared) == {('a/odom', 'a/base_link'), ('no/odom', 'no/base_link')}


def test_the_vesc_command_in_its_file_goes_through_the_mux(ros):
    file = ROOT / 'config/f1tenth_vesc.yaml'
    remaps = dict(re.findall(r'(\w+_topic):=(\w+)', file.read_text()))
    ros.launch('bringup', params_file=file, namespace=ros.namespace, **remaps)
    heard = ros.listen(AckermannDriveStamped, 'drive')
    commands = ros.publisher(AckermannDriveStamped, 'auto_cmd')
    ros.until(lambda: heard and heard[-1].drive.speed == 1, lambda: commands.publish(drive(1, -1)))
    assert heard[-1].drive.steering_angle == approx(-0.263)
    assert not ros.node.count_publishers('ackermann_cmd')


def test_a_missing_file_or_a_failed_node_ends_the_launch(ros):
    absent = ros.launch('bringup', params_file='absent.yaml')
    assert absent.wait(60)
    assert 'absent.yaml does not exist' in absent.output
    (ros.folder / 'car.yaml').write_text('/**: {ros__parameters: {wheelbase: 1}}')
    incomplete = ros.launch('bringup', params_file='car.yaml', namespace=ros.namespace)
    assert incomplete.wait(60)
    assert 'track_width is required' in incomplete.output


@pytest.mark.parametrize(('name', 'program'), [('replay', 'ros2'), ('gazebo', 'gz')])
def test_a_failed_player_or_simulator_fails_the_launch(ros, name, program):
    (ros.folder / program).write_text('#!/bin/sh\nexit 3\n')
    (ros.folder / program).chmod(0o755)
    environment = {'PATH': f'{ros.folder}:{os.environ["PATH"]}'}
    arguments = {'params_file': REFERENCE_FILE}
    if name == 'replay':
        pytest.importorskip('rosbags')
        from support import bags

        bags.write(ros.folder / 'bag', bags.arc())
        arguments['bag'] = 'bag'
    elif gazebo.missing():
        pytest.skip(gazebo.missing())
    else:
        environment |= gazebo.bridge_environment(ros.folder / 'prefix')
        arguments['namespace'] = ros.namespace
    launch = ros.launch(name, environment, **arguments)
    assert launch.wait(60)
    assert re.search(rf'{program}-\d+ failed', launch.output)


def test_replay_plays_no_commands_and_replaces_only_the_odom_transform(ros):
    pytest.importorskip('rosbags')
    from ackermann_kinematics.wire import messages
    from support import bags

    level = bags.quaternion(0)
    rows = [bags.transforms('/tf_static', bags.START, ('base_link', 'laser', 1, level))]
    for joints in bags.arc(rate=10):
        links = ('odom', 'base_link', 99, level), ('base_link', 'arm', 5, level)
        rows += [
            joints,
            ('/joint_commands', *joints[1:]),
            bags.transforms('/tf', joints[2], *links),
        ]
        rows += [
            bags.row(t, k, joints[2], {})
            for t, k in (('/ackermann_cmd', messages.DRIVE), ('/odom', messages.ODOMETRY))
        ]
    # Every distro's player reads what this writes.
    from ackermann_kinematics.bags.bag import bag_writer

    with bag_writer(ros.folder / 'my bag', {row[0][1:]: row[1] for row in rows}) as write:
        for topic, _, stamp, data in rows:
            write(topic[1:], stamp, data)
    (ros.folder / 'car.yaml').write_text(
        '/**: {ros__parameters: {wheelbase: 1, track_width: 0.6, wheel_radius: 0.1}}'
    )
    environment = gazebo.player_environment(ros.folder)
    real = not environment
    odom, transforms = ros.listen(Odometry, '/odom'), ros.listen(TFMessage, '/tf')
    static = ros.listen(TFMessage, '/tf_static', *([] if real else [LATCHED]))
    unsafe = [
        ros.listen(AckermannDriveStamped, '/ackermann_cmd'),
        ros.listen(JointState, '/joint_commands'),
    ]
    launch = ros.launch('replay', environment, bag='my bag', params_file='car.yaml')
    ros.until(lambda: launch.poll() is not None)
    assert launch.returncode == 0, launch.output
    assert {message.child_frame_id for message in odom} == {'base_link'}, launch.output
    assert pose_of(odom[-1]) == approx(ARC_END, abs=1e-6)
    places = {
        t.child_frame_id: t.transform.translation.x
        for m in transforms + static
        for t in m.transforms
    }
    assert places == approx({'base_link': ARC_END[0], 'arm': 5, 'laser': 1}, abs=1e-6)
    assert not any(t.transform.translation.x == 99 for m in transforms for t in m.transforms)
    assert not any(unsafe)
