import shutil

import pytest
from diagnostic_msgs.msg import DiagnosticArray
from nav_msgs.msg import Odometry
from pytest import approx

from support import gazebo, manual
from support.cars import ROOT

LAUNCH = 'ros2', 'launch', 'ackermann_kinematics'


def documented(*start):
    every = {tuple(x) for page in manual.PAGES for x in manual.commands(page, *start)}
    return sorted(every)


def test_every_ros2_command_in_the_manual_is_of_a_kind_that_is_run():
    # test_nav2_servers.py runs Nav2's own launch file.
    kinds = (
        *((*LAUNCH, f'{name}.launch.py') for name in ('bringup', 'replay', 'gazebo')),
        ('ros2', 'launch', 'nav2_bringup'),
        ('ros2', 'run', 'ackermann_kinematics', 'simulator_node'),
        ('ros2', 'topic', 'pub'),
        ('ros2', 'topic', 'echo'),
    )
    assert sorted(x for kind in kinds for x in documented(*kind)) == documented('ros2')


@pytest.mark.parametrize('words', documented(*LAUNCH, 'bringup.launch.py'), ids=lambda x: x[-1])
def test_each_documented_bringup_starts_its_nodes(ros, words):
    manual.write_files(ros.folder)
    heard = ros.listen(DiagnosticArray, '/diagnostics')
    launch = ros.run(*words, env={'ROS_HOME': str(ros.folder)})
    count = 2 + any(word.startswith('learn:=') for word in words)
    ros.until(lambda: len({array.status[0].name for array in heard}) == count)
    assert launch.poll() is None


@pytest.mark.parametrize('page', ['docs/learning.md', 'docs/bringup.md'])
def test_the_documented_drives_of_the_simulator(ros, page):
    manual.write_files(ros.folder)
    ros.run(*manual.commands(ROOT / 'README.md', *LAUNCH)[0])
    ros.run(*documented('ros2', 'run')[-1])
    ros.run(*manual.commands(ROOT / page, 'ros2', 'topic', 'pub')[0])
    heard = ros.listen(Odometry, '/ground_truth')
    assert ros.until(lambda: heard and heard[-1].twist.twist.angular.z > 0.09)


def test_the_documented_replay(ros, ackermann):
    pytest.importorskip('rosbags')
    manual.write_files(ros.folder)
    ackermann('simulate', '--params', 'car.yaml', '-o', 'drive')
    shutil.copy('car.yaml', 'calibrated.yaml')
    heard = ros.listen(Odometry, '/odom')
    (words,) = documented(*LAUNCH, 'replay.launch.py')
    ros.run(shutil.which('ros2'), *words[1:], env=gazebo.player_environment(ros.folder))
    assert ros.until(lambda: heard and heard[-1].pose.pose.position.x > 0.2)


@pytest.mark.skipif(bool(gazebo.missing()), reason=gazebo.missing())
def test_the_documented_gazebo_drive(ros):
    manual.write_files(ros.folder)
    launch, publish = manual.commands(ROOT / 'docs/gazebo.md', 'ros2')
    ros.run(*launch, 'gui:=false', env=gazebo.bridge_environment(ros.folder / 'prefix'))
    ros.run(*publish)
    heard = ros.listen(Odometry, '/gazebo/ground_truth')
    assert ros.until(lambda: heard and heard[-1].pose.pose.position.y > 0.1, patience=180)


def test_the_readmes_first_drive_and_the_list_of_topics(ros):
    manual.write_files(ros.folder)
    for start in (LAUNCH, ('ros2', 'run'), ('ros2', 'topic', 'pub')):
        ros.run(*manual.commands(ROOT / 'README.md', *start)[0])
    heard = ros.listen(Odometry, '/odom')
    ros.until(lambda: heard and heard[-1].twist.twist.angular.z == approx(0.1))
    assert ros.after(heard)[-1].pose.pose.position.x > 0
    for words in documented('ros2', 'topic', 'echo'):
        # Its daemon would outlive the test.
        echo = ros.run(*words, '--no-daemon', '--spin-time', '5', env={'PYTHONUNBUFFERED': '1'})
        ros.logs(echo, '---')

    listed = (ROOT / 'docs/parameters.md').read_text('utf-8')
    for node in ('ackermann_command', 'ackermann_odometry'):
        ros.until(lambda node=node: node in ros.node.get_node_names())
        topics = ros.node.get_publisher_names_and_types_by_node(node, '/')
        for topic, _ in topics + ros.node.get_subscriber_names_and_types_by_node(node, '/'):
            name = topic.rpartition('/')[2]
            assert f'{name}`' in listed or name in ('rosout', 'parameter_events')
