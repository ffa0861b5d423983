"""Starting with a bad set-up, and stopping."""

import os
import pty
import signal
import sys
import termios
import time

import pytest
from ackermann_msgs.msg import AckermannDriveStamped
from pytest import approx
from sensor_msgs.msg import JointState

from support import faults
from support.cars import CAR, LOCK_ANGLES, D
from support.ros import drive, executable, nanoseconds, reaches


@pytest.mark.parametrize(
    ('name', 'options', 'message'),
    [
        ('odometry', {'car': {'wheelbase': 1, 'track_width': 1}}, 'wheel_radius is required'),
        ('command', {'wheel_base': 1}, "did you mean 'wheelbase'"),
        ('command', {'remaps': ['cmd_vel:=ackermann_cmd']}, 'give each its own name'),
        (
            'command',
            {'remaps': ['limited_cmd:=ackermann_cmd'], 'outputs': ['drive']},
            'both an output',
        ),
        (
            'odometry',
            {'speed_input.topic': 'a b', 'speed_input.field': 'data'},
            'not a valid topic',
        ),
        ('odometry', {'file': 'absent.yaml'}, 'cannot read absent.yaml'),
    ],
)
def test_a_bad_set_up_gets_one_line(ros, name, options, message):
    node = ros.start(name, **options)
    assert node.wait(60) == 1
    assert message in node.output.splitlines()[-1]
    assert 'Traceback' not in node.output


@pytest.mark.parametrize(
    ('name', 'text'), [('command', 'max_speed'), ('odometry', 'use_imu'), ('watchdog', 'zero')]
)
def test_help_says_what_a_node_does_and_starts_nothing(ros, name, text):
    node = ros.run(executable(f'{name}_node'), '--help')
    assert node.wait(60) == 0
    assert node.output.startswith('usage:') and text in node.output


def test_a_parameter_file_as_windows_saves_it(ros):
    text = (
        '/**:\n  ros__parameters:\n    wheelbase: 2\n    track_width: 1\n    reversed_joints: []\n'
    )
    text += '    other_node_rate: 5\n'
    text += '/**/ackermann_command:\n  ros__parameters:\n    wheel_radius: 5e-2\n'
    (ros.folder / 'car.yaml').write_bytes(text.replace('\n', '\r\n').encode('utf-8-sig'))
    node = ros.start('command', file='car.yaml')
    heard = ros.listen(JointState, 'joint_commands')
    commands = ros.publisher(AckermannDriveStamped, 'ackermann_cmd')
    ros.until(
        lambda: heard and heard[-1].velocity[2] == approx(20), lambda: commands.publish(drive(1))
    )
    ros.logs(node, 'other_node_rate')


@pytest.mark.parametrize('number', [signal.SIGINT, signal.SIGTERM])
def test_a_signal_under_traffic_delivers_zero(ros, number):
    assert faults.stop_under_traffic(ros, number) == ''


def test_braking_on_exit_holds_the_steering_and_takes_at_most_three_seconds(ros):
    node = ros.start('command', max_deceleration=0.5, command_timeout=60)
    heard = ros.listen(JointState, 'joint_commands')
    ros.commander().publish(drive(10, D))
    ros.until(lambda: heard and heard[-1].velocity[2])
    node.send_signal(signal.SIGINT)
    ros.until(lambda: heard[-1].velocity[2] == 0, lambda: node.send_signal(signal.SIGTERM))
    ramp = [message for message in heard if 0 < message.velocity[2] < 84.99]
    assert len(ramp) > 20
    assert (nanoseconds(ramp[-1]) - nanoseconds(ramp[0])) / 1e9 < 3.1
    assert ramp[-1].velocity[2] >= 8.5 * 8.5 - 0.01
    assert heard[-1].position[:2] == ramp[0].position[:2]
    assert node.wait(60) == 0


def test_an_unexpected_exception_also_delivers_zero(ros):
    code = (
        'from ackermann_kinematics.nodes import command, main\n'
        'health = command.CommandNode.health\n'
        "command.CommandNode.health = lambda n: 1 / 0 if health(n)[2]['speed'] else health(n)\n"
        'main.command()'
    )
    node = ros.run(sys.executable, '-c', code, *ros.arguments(CAR | {'command_timeout': 60}))
    heard = ros.listen(JointState, 'joint_commands')
    ros.after(heard)
    ros.commander().publish(drive(1))
    ros.until(lambda: any(message.velocity[2] for message in heard) and not heard[-1].velocity[2])
    assert node.wait(60) == 1
    assert 'ZeroDivisionError' in node.output


@pytest.mark.parametrize('name', ['command', 'odometry'])
def test_a_flood_of_bad_input_leaves_memory_flat_and_the_log_short(ros, name):
    growth, lines, seconds = faults.flood(ros, name, 6000)
    assert growth < 3
    assert lines <= 4 + 3 * (1 + seconds / 5)


def test_it_brakes_when_the_network_parts_and_passes_on_no_old_command_after(ros):
    if reason := faults.cannot_partition():
        pytest.skip(reason)
    gaps, oldest = faults.partition(ros, 1)
    # The benchmark holds these to a tick or so; a test may share its cores.
    assert 0.45 < gaps[0] < 2
    assert oldest < 75


def test_a_terminal_that_takes_no_output_does_not_keep_the_car_from_braking(ros):
    terminal, stream = pty.openpty()
    ros.callback(os.close, terminal)
    node = ros.run(
        'sh',
        '-c',
        'exec "$@" >"$0" 2>&1',
        os.ttyname(stream),
        executable('command_node'),
        *ros.arguments(CAR),
    )
    heard, commands = ros.listen(JointState, 'joint_commands'), ros.commander()
    termios.tcflow(stream, termios.TCOOFF)
    # Saturating and then timing out are both logged.
    reaches(ros, heard, (*LOCK_ANGLES, 7.36634, 12.63366), lambda: commands.publish(drive(1, 1.5)))
    reaches(ros, heard, (*LOCK_ANGLES, 0, 0))
    node.send_signal(signal.SIGINT)
    assert node.wait(60) == 0
    os.close(stream)


def test_commands_that_queued_during_a_stall_are_dropped_and_the_reviews_go_on(ros):
    node = ros.start('command')
    heard, commands = ros.listen(JointState, 'joint_commands'), ros.commander()
    node.send_signal(signal.SIGSTOP)
    for _ in range(10):
        commands.publish(drive(1))
    time.sleep(1)
    node.send_signal(signal.SIGCONT)
    ros.says('dropped the queued commands')
    ros.after(heard, 30)
    assert not any(message.velocity[2] for message in heard)
