"""Our odometry and Gazebo's own, on the same car and course in real Gazebo."""

import math
from xml.etree import ElementTree

import yaml
from geometry_msgs.msg import Twist

from ackermann_kinematics.launching.gazebo import write_world
from ackermann_kinematics.parameter_file import read_settings
from support import gazebo as course
from support.cars import ROOT
from support.ros import Ros, twist


def ackermann_steering(ros):
    """Swap our joint controllers for Gazebo's AckermannSteering system, and drive the course."""
    (ros.folder / 'car.yaml').write_text(course.SMALL_CAR)
    settings = read_settings(ros.folder / 'car.yaml')
    world = write_world(settings, ROOT / 'gazebo/world.sdf', ros.folder)
    car = ElementTree.parse(ros.folder / 'car.urdf')
    for parent in car.findall('gazebo'):
        for plugin in parent.findall('plugin'):
            if plugin.get('name').endswith('Controller'):
                parent.remove(plugin)
    plugin = ElementTree.SubElement(parent, 'plugin', name='gz::sim::systems::AckermannSteering')
    plugin.set('filename', 'gz-sim-ackermann-steering-system')
    for tag, value in {
        'left_joint': 'rear_left_wheel_joint',
        'right_joint': 'rear_right_wheel_joint',
        'left_steering_joint': 'front_left_steering_joint',
        'right_steering_joint': 'front_right_steering_joint',
        'wheel_base': settings['wheelbase'],
        'wheel_separation': settings['track_width'],
        'kingpin_width': settings['front_track_width'],
        'wheel_radius': settings['wheel_radius'],
        'steering_limit': settings['max_wheel_angle'],
        'max_acceleration': settings['max_acceleration'],
        'min_acceleration': -settings['max_deceleration'],
        'steer_p_gain': 20,
        'topic': '/cmd_vel',
        'odom_topic': '/odom',
    }.items():
        ElementTree.SubElement(plugin, tag).text = str(value)
    car.write(ros.folder / 'car.urdf')
    ros.run('gz', 'sim', '-r', '-s', world)

    routes = yaml.safe_load((ROOT / 'gazebo/bridge.yaml').read_text())
    truth = next(route for route in routes if route['ros_topic_name'] == 'ground_truth')
    command = {
        'ros_topic_name': 'cmd_vel',
        'gz_topic_name': '/cmd_vel',
        'ros_type_name': 'geometry_msgs/msg/Twist',
        'gz_type_name': 'gz.msgs.Twist',
        'direction': 'ROS_TO_GZ',
    }
    routes = [truth, truth | {'ros_topic_name': 'odom', 'gz_topic_name': '/odom'}, command]
    (ros.folder / 'bridge.yaml').write_text(yaml.dump(routes))
    prefix = course.bridge_environment(ros.folder / 'peer')
    words = ros.arguments({'config_file': 'bridge.yaml'})
    ros.run('ros2', 'run', 'ros_gz_bridge', 'parameter_bridge', *words, env=prefix)
    commands = ros.publisher(Twist, 'cmd_vel')
    return course.figure_eight(ros, lambda *values: commands.publish(twist(*values)))


def gazebo(folder):
    """A 0.33 m car on a figure-eight of 1 m radius at 1 m/s: the worst errors, and true radii."""
    if reason := course.missing():
        yield [f'skipped: {reason}']
        return
    yield 'Odometry', 'Position, of distance', 'Heading', 'Radius, left and right'
    for name, run in (('ours', course.ours), ('AckermannSteering', ackermann_steering)):
        with Ros(folder) as ros:
            drift, heading, radii = run(ros)
        circles = ' and '.join(f'{radius:.4f} m' for radius in radii)
        yield name, f'{drift:.3%}', f'{math.degrees(heading):.2f}°', circles
