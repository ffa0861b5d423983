import math
import time
from math import degrees, radians

import numpy as np
import pytest
from ackermann_msgs.msg import AckermannDriveStamped
from geometry_msgs.msg import Twist, TwistStamped
from pytest import approx
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, Float64, Float64MultiArray, String

from support.cars import (
    D_ANGLES,
    FRONT,
    LOCK_ANGLES,
    NAMES,
    REAR,
    REFERENCE,
    REFERENCE_ROWS,
    STEERING,
    D,
)
from support.ros import (
    BEST_EFFORT,
    LATCHED,
    RELIABLE,
    clock,
    drive,
    nanoseconds,
    reaches,
    state,
    twist,
)


@pytest.mark.parametrize('track', [1, 1.6])
def test_reference_values(ros, track):
    node = ros.start('command', REFERENCE, track_width=track, wheelbase=2, command_timeout=60)
    heard = ros.listen(JointState, 'joint_commands')
    first = ros.after(heard)[0]
    assert (tuple(first.name), list(first.velocity[2:])) == (NAMES, [0, 0])
    assert all(map(math.isnan, [*first.position, *first.velocity[:2]]))
    ros.logs(node, f'tightest turn: {2 / math.tan(radians(50)) + track / 2:.3f} m')
    commands = ros.publisher(AckermannDriveStamped, 'ackermann_cmd')
    for _, steering, speed, *expected in (row for row in REFERENCE_ROWS if row[0] == track):
        wanted = (*map(radians, expected[:2]), expected[3] / 0.3, expected[4] / 0.3)
        reaches(ros, heard, wanted, lambda m=drive(speed, radians(steering)): commands.publish(m))  # noqa: B008
        assert [degrees(angle) for angle in heard[-1].position[:2]] == approx(
            expected[:2], abs=1e-5
        )
        assert all(map(math.isnan, [*heard[-1].position[2:], *heard[-1].velocity[:2]]))


def test_it_follows_publishers_that_come_back_with_another_type_or_qos(ros):
    ros.start('command', command_timeout=0.3)
    heard = ros.listen(JointState, 'joint_commands')
    ros.says('waiting: no publisher on')
    for topic, message, qos, speed in [
        ('cmd_vel', twist(1, 0.5), RELIABLE, 1),
        ('cmd_vel', twist(2, 1, TwistStamped), RELIABLE, 2),
        ('cmd_vel', twist(3, 1.5), BEST_EFFORT, 3),
        ('ackermann_cmd', drive(-1, D).drive, BEST_EFFORT, -1),
        ('ackermann_cmd', drive(4, D), RELIABLE, 4),
    ]:
        publisher = ros.publisher(type(message), topic, qos, wait=False)
        reaches(
            ros,
            heard,
            (*D_ANGLES, 8.5 * speed, 11.5 * speed),
            lambda p=publisher, m=message: p.publish(m),
        )
        ros.node.destroy_publisher(publisher)
        reaches(ros, heard, (*D_ANGLES, 0, 0))
    ros.publisher(String, 'cmd_vel', wait=False)
    assert 'std_msgs/msg/String' in ros.says('wrong type').message


def test_every_output(ros):
    outputs = ['joint_state', 'drive', 'ros2_control', 'gazebo']
    ros.start(
        'command',
        outputs=outputs,
        driven_wheels='all',
        reversed_joints=[*STEERING, REAR[1]],
        command_timeout=60,
    )
    joints, limited = (
        ros.listen(JointState, 'joint_commands'),
        ros.listen(AckermannDriveStamped, 'limited_cmd'),
    )
    steering, wheels = (
        ros.listen(Float64MultiArray, f'{x}_controller/commands') for x in ('steering', 'wheel')
    )
    single = [ros.listen(Float64, f'commands/{name}') for name in NAMES + FRONT]
    ros.until(lambda: joints and limited and wheels and all(single[2:]))
    assert not (steering or single[0] or single[1])
    ros.commander().publish(drive(1, D))
    ros.until(lambda: steering and all(single))
    for heard in (joints, limited, wheels, *single):
        ros.after(heard, 3)
    expected = approx((-0.531724, -0.410127, 8.5, -11.5, 9.86154, 12.53994), abs=1e-5)
    assert state(joints[-1]) == expected
    assert (*steering[-1].data, *wheels[-1].data) == expected
    assert tuple(heard[-1].data for heard in single) == expected
    assert (limited[-1].drive.speed, limited[-1].drive.steering_angle) == approx((1, D))


def test_bad_commands_are_reported_once_and_the_node_lives(ros):
    node = ros.start('command', command_timeout=60)
    heard = ros.listen(JointState, 'joint_commands')
    twists = ros.publisher(Twist, 'cmd_vel')
    sideways = twist(1, 0)
    sideways.linear.y = math.nan
    ros.says('non-finite', lambda: (twists.publish(twist(math.nan, 0)), twists.publish(sideways)))
    assert {tuple(message.velocity[2:]) for message in heard} == {(0, 0)}
    reaches(ros, heard, (*D_ANGLES, 8.5, 11.5), lambda: twists.publish(twist(1, 0.5)))
    ros.says('infeasible', lambda: twists.publish(twist(0, 0.5)))
    reaches(ros, heard, (*D_ANGLES, 0, 0))
    began = time.monotonic()
    for _ in range(200):
        twists.publish(twist(1, 6))
    reaches(ros, heard, (*LOCK_ANGLES, 7.36634, 12.63366))
    ros.logs(node, 'saturated')
    assert node.output.count('saturated') <= 1 + (time.monotonic() - began) / 5
    assert node.poll() is None


def test_a_lost_joystick_brakes_though_nav2_still_drives(ros):
    ros.start('command', command_timeout=1.5)
    heard = ros.listen(JointState, 'joint_commands')
    nav2, joystick = (
        ros.publisher(Twist, 'cmd_vel'),
        ros.publisher(AckermannDriveStamped, 'ackermann_cmd'),
    )

    def navigate():
        nav2.publish(twist(2, 0))

    reaches(ros, heard, (0, 0, 20, 20), navigate)
    reaches(
        ros, heard, (*D_ANGLES, 8.5, 11.5), lambda: (navigate(), joystick.publish(drive(1, D)))
    )
    reaches(ros, heard, (*D_ANGLES, 0, 0), navigate)
    assert not any(message.velocity[2] for message in ros.after(heard, 20, navigate))
    reaches(ros, heard, (0, 0, 20, 20), lambda: (nav2.publish(twist(0, 0)), navigate()))


class Stepped:
    """A command node under a clock that the test advances."""

    def __init__(self, ros, **values):
        self.ros, self.now = ros, 100
        ros.start('command', use_sim_time=True, **values)
        self.heard = ros.listen(JointState, 'joint_commands')
        self.clock = ros.publisher(Clock, 'clock')
        self.commands = ros.publisher(AckermannDriveStamped, 'ackermann_cmd')
        # With no clock yet the node repeats itself. From here on it says each thing once.
        ros.after(self.heard)
        self.jump(100)

    def jump(self, milliseconds):
        self.now = milliseconds
        self.heard.clear()
        self.ros.until(self.caught_up, lambda: self.clock.publish(clock(self.now / 1000)))

    def caught_up(self):
        return self.heard and nanoseconds(self.heard[-1]) == self.now * 10**6

    def send(self, message, check):
        self.ros.commander().publish(message)
        self.ros.until(lambda: check(self.heard[-1]))

    def advance(self, ticks):
        for _ in range(ticks):
            for _ in range(20):
                self.now += 1
                self.clock.publish(clock(self.now / 1000))
            self.ros.until(self.caught_up, lambda: self.clock.publish(clock(self.now / 1000)))


def test_rates_and_the_timeout_follow_a_fast_simulated_clock(ros):
    car = Stepped(ros, command_timeout=8, max_deceleration=4)
    assert ros.says('waiting').values
    car.send(
        drive(2, 0.4, acceleration=1, steering_angle_velocity=0.5), lambda m: m.position[0] == 0
    )
    car.heard.clear()
    car.advance(25)
    slope = math.tan(0.25)
    assert car.heard[-1].position[0] == approx(math.atan2(slope, 1 - 0.3 * slope))
    assert sum(car.heard[-1].velocity[2:]) / 20 == approx(0.5)
    car.advance(475)
    assert len(car.heard) == approx(500, abs=5)
    speeds = {nanoseconds(m) // 10**6 - 100: sum(m.velocity[2:]) / 20 for m in car.heard}
    assert [speeds[time] for time in (8000, 8200, 8500)] == approx([2, 1.2, 0])


def test_commands_and_the_clock_never_wait_for_a_lost_message(ros):
    Stepped(ros)
    ros.publisher(Twist, 'cmd_vel')
    for topic in ('ackermann_cmd', 'cmd_vel', 'clock'):
        found = ros.node.get_subscriptions_info_by_topic(f'{ros.namespace}/{topic}')
        assert {info.qos_profile.reliability for info in found} == {BEST_EFFORT.reliability}


@pytest.mark.parametrize('fault', ['stalls', 'jumps back', 'jumps forward'])
def test_a_broken_clock_ends_the_command(ros, fault):
    car = Stepped(ros, command_timeout=2 if fault == 'stalls' else 30)
    ros.until(
        lambda: car.heard[-1].velocity[2],
        lambda: (car.commands.publish(drive(1, D)), car.jump(car.now + 20)),
    )
    if fault == 'stalls':
        reaches(ros, car.heard, (*D_ANGLES, 0, 0), lambda: car.commands.publish(drive(1, D)))
        ros.says('stale clock')
    else:
        car.jump(50 if fault == 'jumps back' else 1_000_000)
        assert state(car.heard[-1]) == approx((*D_ANGLES, 0, 0), abs=1e-5)


def test_limits_change_at_run_time_as_a_whole(ros):
    ros.start('command', command_timeout=60)
    heard = ros.listen(JointState, 'joint_commands')
    commands = ros.publisher(AckermannDriveStamped, 'ackermann_cmd')
    refused = ros.set('ackermann_command', max_speed=0.5, max_wheel_angle=50)
    assert (refused.successful, 'degrees' in refused.reason) == (False, True)
    for fixed in ({'wheelbase': 3.0}, {'outputs': ['drive']}, {'use_sim_time': True}):
        assert not ros.set('ackermann_command', **fixed).successful
    reaches(ros, heard, (0, 0, 20, 20), lambda: commands.publish(drive(2)))
    assert ros.set('ackermann_command', max_speed=1).successful
    reaches(ros, heard, (0, 0, 10, 10))


@pytest.mark.parametrize(('output', 'kind'), [('twist', Twist), ('twist_stamped', TwistStamped)])
def test_a_twist_output_carries_the_limits(ros, output, kind):
    ros.start('command', outputs=[output], max_speed=0.5, max_steering_right=D)
    heard, commands = ros.listen(kind, 'limited_cmd_vel'), ros.publisher(Twist, 'cmd_vel')

    def last():
        body = getattr(heard[-1], 'twist', heard[-1])
        return body.linear.x, body.angular.z

    ros.until(
        lambda: heard and last() == approx((-0.5, 0.25)), lambda: commands.publish(twist(-2, 9))
    )
    ros.until(lambda: last() == (0, 0))


def test_it_says_when_nobody_hears_it_and_when_another_node_commands_the_motors(ros):
    ros.start('command')
    commands = ros.publisher(Twist, 'cmd_vel')
    status = ros.says('commands reach no motor', lambda: commands.publish(twist(1, 0)))
    assert 'joint_commands' in status.message
    ros.listen(JointState, 'joint_commands')
    ros.says('driving', lambda: commands.publish(twist(1, 0)))
    ros.publisher(JointState, 'joint_commands', wait=False)
    ros.says('joint_commands is also published by test')


def test_twists_are_heard_beside_a_publisher_of_the_other_type(ros):
    ros.start('command', command_timeout=60)
    heard = ros.listen(JointState, 'joint_commands')
    keyboard = ros.commander(Twist)
    topic, kind = f'{ros.namespace}/cmd_vel', 'geometry_msgs/msg/TwistStamped'
    ros.run('ros2', 'topic', 'pub', '-r', '0.5', topic, kind, '{twist: {linear: {x: 9}}}')
    for speed in (1, 2):
        reaches(ros, heard, (0, 0, 90, 90))
        keyboard.publish(twist(speed, 0))
        reaches(ros, heard, (0, 0, 10 * speed, 10 * speed))


def test_the_outputs_go_on_at_their_rate_after_quick_commands(ros):
    ros.start('command', command_timeout=60)
    heard, commands = ros.listen(JointState, 'joint_commands'), ros.commander()
    ros.until(lambda: len(heard) > 200, lambda: commands.publish(drive(1)), period=0.005)
    stamps = [nanoseconds(message) for message in ros.after(heard, 100)]
    assert np.median(np.diff(stamps[-50:])) / 1e9 == approx(0.02, abs=0.005)


def test_a_node_at_steady_work_still_notices_a_new_kind_of_publisher_and_a_kept_stop(ros):
    ros.start('command', command_timeout=60)
    heard, keyboard = ros.listen(JointState, 'joint_commands'), ros.commander(Twist)
    keyboard.publish(twist(1, 0))
    ros.after(heard, 200)
    ros.node.destroy_publisher(keyboard)
    nav2 = ros.publisher(TwistStamped, 'cmd_vel', wait=False)
    reaches(ros, heard, (0, 0, 20, 20), lambda: nav2.publish(twist(2, 0, TwistStamped)))
    ros.after(heard, 200)
    ros.publisher(Bool, 'stop', LATCHED, wait=False).publish(Bool(data=True))
    reaches(ros, heard, (0, 0, 0, 0))
