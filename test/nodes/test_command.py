import math
from math import degrees, radians

import pytest
from ackermann_msgs.msg import AckermannDrive, AckermannDriveStamped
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
from support.ros import BEST_EFFORT, LATCHED, RELIABLE, clock, drive, nanoseconds, twist


def state(message):
    return (*message.position[:2], *message.velocity[2:])


def reaches(ros, heard, expected, repeat=None):
    """Wait for a new output with these angles and wheel rates."""
    heard.clear()
    ros.until(lambda: any(state(m) == approx(expected, abs=1e-5) for m in heard[-5:]), repeat)


@pytest.mark.parametrize('track', [1, 1.6])
def test_reference_values(ros, track):
    node = ros.start('command', REFERENCE, track_width=track, wheelbase=2, command_timeout=60)
    heard = ros.listen(JointState, 'joint_commands')
    first = ros.after(heard)[0]
    assert (tuple(first.name), list(first.velocity[2:])) == (NAMES, [0, 0])
    assert all(map(math.isnan, [*first.position, *first.velocity[:2]]))
    assert f'tightest turn: {2 / math.tan(radians(50)) + track / 2:.3f} m' in node.output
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
    for _ in range(200):
        twists.publish(twist(1, 6))
    reaches(ros, heard, (*LOCK_ANGLES, 7.36634, 12.63366))
    assert node.output.count('saturated') == 1
    assert node.poll() is None


def test_stop_and_a_latched_stop_after_a_restart(ros):
    stop = ros.publisher(Bool, 'stop', LATCHED, wait=False)
    commands = ros.publisher(AckermannDrive, 'ackermann_cmd', wait=False)
    heard = ros.listen(JointState, 'joint_commands')

    def push():
        commands.publish(drive(1, D).drive)

    first = ros.start('command')
    reaches(ros, heard, (*D_ANGLES, 8.5, 11.5), push)
    stop.publish(Bool(data=True))
    ros.says('stopped', push)
    reaches(ros, heard, (*D_ANGLES, 0, 0), push)
    first.kill()
    ros.start('command', remaps=['joint_commands:=respawned'])
    heard = ros.listen(JointState, 'respawned')
    ros.after(heard, 100, push)
    assert not any(message.velocity[2] for message in heard)
    stop.publish(Bool(data=False))
    reaches(ros, heard, (*D_ANGLES, 8.5, 11.5), push)


@pytest.mark.parametrize('stopping', [0, 1])
def test_a_kept_false_does_not_release_another_publishers_stop(ros, stopping):
    stops = [ros.publisher(Bool, 'stop', LATCHED, wait=False) for _ in range(2)]
    stops[1 - stopping].publish(Bool(data=False))
    stops[stopping].publish(Bool(data=True))
    ros.start('command')
    heard, commands = ros.listen(JointState, 'joint_commands'), ros.publisher(Twist, 'cmd_vel')
    ros.says('stopped', lambda: commands.publish(twist(1, 0)))
    assert not any(message.velocity[2] for message in heard)

    def release():
        stops[stopping].publish(Bool(data=False))
        commands.publish(twist(1, 0))

    reaches(ros, heard, (0, 0, 10, 10), release)


def test_a_latching_publishers_first_false_is_taken_as_old_though_heard_live(ros):
    ros.publisher(Bool, 'stop', LATCHED, wait=False).publish(Bool(data=True))
    other = ros.publisher(Bool, 'stop', LATCHED, wait=False)
    ros.start('command')
    heard, commands = ros.listen(JointState, 'joint_commands'), ros.publisher(Twist, 'cmd_vel')
    ros.until(lambda: other.get_subscription_count() == 2)
    ros.after(heard, 25)
    other.publish(Bool(data=False))
    ros.after(heard, 75, lambda: commands.publish(twist(1, 0)))
    assert not any(message.velocity[2] for message in heard)
    ros.says('stopped')


def test_a_latching_publisher_that_has_said_nothing_does_not_block_the_car(ros):
    ros.publisher(Bool, 'stop', LATCHED, wait=False)
    ros.start('command')
    heard = ros.listen(JointState, 'joint_commands')
    ros.says('yet to be heard')
    commands = ros.publisher(Twist, 'cmd_vel')
    reaches(ros, heard, (0, 0, 10, 10), lambda: commands.publish(twist(1, 0)))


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


def test_commands_and_the_clock_never_wait_for_a_lost_message_but_stop_does(ros):
    Stepped(ros)
    ros.publisher(Twist, 'cmd_vel')
    ros.publisher(Bool, 'stop')
    expected = dict.fromkeys(('ackermann_cmd', 'cmd_vel', 'clock'), BEST_EFFORT) | {
        'stop': RELIABLE
    }
    for topic, qos in expected.items():
        found = ros.node.get_subscriptions_info_by_topic(f'{ros.namespace}/{topic}')
        assert {info.qos_profile.reliability for info in found} == {qos.reliability}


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
