import runpy

import pytest
from nav_msgs.msg import Odometry
from pytest import approx

from support import manual
from support.cars import ROOT

LAUNCH = 'ros2', 'launch', 'ackermann_kinematics'


def test_every_documented_launch_argument_exists():
    found = [words for page in manual.PAGES for words in manual.commands(page, *LAUNCH)]
    assert len(found) > 5
    pytest.importorskip('rosbags')
    for _, _, _, name, *arguments in found:
        description = runpy.run_path(str(ROOT / 'launch' / name))['generate_launch_description']()
        declared = {argument.name for argument in description.get_launch_arguments()}
        assert {argument.partition(':=')[0] for argument in arguments} <= declared


def test_the_readmes_first_drive_and_the_list_of_topics(ros):
    manual.write_files(ros.folder)
    # `ros2 topic echo` is left out, since it starts a daemon that would outlive the test.
    for start in (LAUNCH, ('ros2', 'run'), ('ros2', 'topic', 'pub')):
        ros.run(*manual.commands(ROOT / 'README.md', *start)[0])
    heard = ros.listen(Odometry, '/odom')
    ros.until(lambda: heard and heard[-1].twist.twist.angular.z == approx(0.1))
    assert ros.after(heard)[-1].pose.pose.position.x > 0

    listed = (ROOT / 'docs/parameters.md').read_text('utf-8')
    for node in ('ackermann_command', 'ackermann_odometry'):
        ros.until(lambda node=node: node in ros.node.get_node_names())
        topics = ros.node.get_publisher_names_and_types_by_node(node, '/')
        for topic, _ in topics + ros.node.get_subscriber_names_and_types_by_node(node, '/'):
            name = topic.rpartition('/')[2]
            assert f'{name}`' in listed or name in ('rosout', 'parameter_events')
