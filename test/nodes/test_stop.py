import signal

import pytest
from ackermann_msgs.msg import AckermannDrive
from geometry_msgs.msg import Twist
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool

from support.cars import D_ANGLES, D
from support.ros import BEST_EFFORT, LATCHED, RELIABLE, drive, reaches, twist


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


def test_a_live_false_does_not_release_another_publishers_latched_true(ros):
    ros.publisher(Bool, 'stop', LATCHED, wait=False).publish(Bool(data=True))
    other = ros.publisher(Bool, 'stop', LATCHED, wait=False)
    ros.start('command')
    heard, commands = ros.listen(JointState, 'joint_commands'), ros.publisher(Twist, 'cmd_vel')
    ros.until(lambda: other.get_subscription_count() == 3)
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


class Driven:
    """A command node that is asked to drive whenever the test waits."""

    def __init__(self, ros):
        self.ros, self.commands = ros, ros.publisher(Twist, 'cmd_vel', wait=False)
        self.start('joint_commands')

    def start(self, topic):
        # With so long a timeout, a stall of the test cannot pass for a stop.
        remaps = [f'joint_commands:={topic}']
        self.node = self.ros.start('command', remaps=remaps, command_timeout=60)
        self.heard = self.ros.listen(JointState, topic)

    def push(self):
        self.commands.publish(twist(1, 0))

    def drives(self, also=lambda: None):
        reaches(self.ros, self.heard, (0, 0, 10, 10), lambda: (also(), self.push()))

    def stands(self):
        self.ros.until(lambda: self.heard and not self.heard[-1].velocity[2], self.push)
        return not any(m.velocity[2] for m in self.ros.after(self.heard, 60, self.push))


def test_a_reliable_true_is_heard_while_other_publishers_come_and_go(ros):
    car = Driven(ros)
    button = ros.publisher(Bool, 'stop')
    for outputs in (3, 13):
        car.drives(lambda: button.publish(Bool(data=False)))
        bumper = ros.publisher(Bool, 'stop', BEST_EFFORT, wait=False)
        ros.after(car.heard, outputs, car.push)
        button.publish(Bool(data=True))
        assert car.stands()
        ros.node.destroy_publisher(bumper)


@pytest.mark.parametrize('qos', [RELIABLE, BEST_EFFORT])
def test_a_crash_forgets_no_stop_but_ctrl_c_does(ros, qos):
    car = Driven(ros)
    car.drives()
    bumper = ros.publisher(Bool, 'stop', qos)
    ros.says('stopped', lambda: bumper.publish(Bool(data=True)))
    ros.node.destroy_publisher(bumper)
    car.node.kill()
    car.start('second')
    assert car.stands()
    ros.says('stopped')
    car.node.send_signal(signal.SIGINT)
    car.node.wait(60)
    car.start('third')
    car.drives()


def test_only_a_latching_publishers_last_word_counts_and_a_false_ends_it_once_it_has_left(ros):
    deep = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    button, bumper = (ros.publisher(Bool, 'stop', deep, wait=False) for _ in range(2))
    for publisher, word in ((button, True), (bumper, False), (button, False)):
        publisher.publish(Bool(data=word))
    car = Driven(ros)
    car.drives()
    button.publish(Bool(data=True))
    ros.says('stopped', car.push)
    bumper.publish(Bool(data=False))
    assert car.stands()
    ros.node.destroy_publisher(button)
    assert car.stands()
    car.drives(lambda: bumper.publish(Bool(data=False)))


def test_no_subscription_is_one_that_a_plain_publisher_would_warn_of(ros):
    publisher = ros.publisher(Bool, 'stop', wait=False)
    ros.start('command')
    heard, seen = ros.listen(JointState, 'joint_commands'), set()

    def look():
        found = ros.node.get_subscriptions_info_by_topic(publisher.topic_name)
        seen.update(info.qos_profile.durability for info in found)

    ros.after(heard, 50, look)
    assert seen == {DurabilityPolicy.VOLATILE}
