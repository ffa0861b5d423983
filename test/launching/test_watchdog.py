import signal

import pytest
from ackermann_msgs.msg import AckermannDriveStamped
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Twist
from pytest import approx
from std_msgs.msg import Bool, Float64MultiArray

from support.cars import D_ANGLES, REFERENCE_FILE, D
from support.ros import twist


def bring_up(ros, **arguments):
    car = {'wheelbase': 1, 'track_width': 0.6, 'wheel_radius': 0.1}
    return ros.launch(
        'bringup', params_file=REFERENCE_FILE, namespace=ros.namespace, **car, **arguments
    )


@pytest.mark.parametrize('ending', [signal.SIGKILL, signal.SIGSTOP])
def test_a_killed_or_frozen_node_ends_in_zero_speed_with_the_steering_held(ros, ending):
    launch = bring_up(ros, outputs='[ros2_control, drive]', max_deceleration=0.01)
    steering, wheels = (
        ros.listen(Float64MultiArray, f'{x}_controller/commands') for x in ('steering', 'wheel')
    )
    limited, commands = (
        ros.listen(AckermannDriveStamped, 'limited_cmd'),
        ros.publisher(Twist, 'cmd_vel'),
    )
    topics = 'limited_cmd', 'wheel_controller/commands'
    ros.until(lambda: all(ros.node.count_publishers(topic) == 2 for topic in topics))
    ros.until(lambda: wheels and wheels[-1].data[0], lambda: commands.publish(twist(1, 0.5)))
    ros.after(wheels, 20, lambda: commands.publish(twist(1, 0.5)))
    node = launch.child('command_node')
    node.send_signal(ending)
    ros.until(lambda: not any(wheels[-1].data) and not limited[-1].drive.speed)
    assert (*steering[-1].data, limited[-1].drive.steering_angle) == approx(
        (*D_ANGLES, D), abs=1e-5
    )
    if ending == signal.SIGKILL:
        assert launch.wait(60)
        assert 'was killed by SIGKILL' in launch.output
    else:
        # Going on with its slow braking would start the car again.
        node.resume()
        # It may have been frozen on the point of publishing.
        assert sum(any(message.data) for message in ros.after(wheels, 50)) <= 1


def test_a_stop_outlasts_a_launch_that_another_node_brought_down(ros):
    first = bring_up(ros)
    bumper = ros.publisher(Bool, 'stop')
    ros.logs(first, 'tightest turn')
    heard = ros.listen(DiagnosticArray, '/diagnostics')

    def stopped():
        return any(
            a.status[0].message.startswith('stopped') and ros.namespace[1:] in a.status[0].name
            for a in heard
        )

    ros.until(stopped, lambda: bumper.publish(Bool(data=True)))
    first.child('odometry_node').kill()
    ros.until(lambda: first.poll() is not None)
    second = bring_up(ros)
    ros.logs(second, 'tightest turn')
    heard.clear()
    ros.until(stopped)
