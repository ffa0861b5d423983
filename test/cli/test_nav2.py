import json
import math
import os
import re
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
import yaml
from pytest import approx

from ackermann_kinematics.parameter_file import flatten, sections
from support.cars import CAR, overrides

DISTROS = ['humble', 'jazzy', 'lyrical']
BASE = """
# A robot of ours.
controller_server:
  ros__parameters:
    controller_plugins: [Drive]
    Drive:
      plugin: "dwb_core::DWBLocalPlanner"
      max_vel_x: 0.26
    Drive.acc_lim_x: 2.5
    controller_frequency: 15.0  # tuned
local_costmap:
  local_costmap:
    ros__parameters: {robot_radius: 0.22, width: 30, inflation_layer: {inflation_radius: 0.5}}
behavior_server:
  ros__parameters:
    behavior_plugins: [twirl, wait]
    twirl: {plugin: "nav2_behaviors::Spin"}
"""


@pytest.fixture
def nav2(ackermann):
    def run(distro, *words, **values):
        ackermann(
            'nav2', *overrides(CAR | values), '--distro', distro, '-o', 'out', '--force', *words
        )
        document = yaml.safe_load(Path('out/nav2_params.yaml').read_text())
        return {name.rpartition('/')[2]: dict(flatten(own)) for name, own in sections(document)}

    return run


@pytest.mark.parametrize('distro', DISTROS)
def test_a_car_gets_its_radius_limits_and_no_spin(nav2, distro):
    Path('base.yaml').write_text(BASE)
    servers = nav2(
        distro,
        '--base',
        'base.yaml',
        '--controller',
        'rpp',
        max_speed=2,
        max_steering_right=0.4636476,
    )
    planner, controller = servers['planner_server'], servers['controller_server']
    assert planner['GridBased.minimum_turning_radius'] == approx(2 * 1.3)
    assert planner['GridBased.motion_model_for_search'] == 'REEDS_SHEPP'
    assert (controller['Drive.use_rotate_to_heading'], controller['Drive.allow_reversing']) == (
        False,
        True,
    )
    assert not {'Drive.max_vel_x', 'Drive.acc_lim_x'} & set(controller)
    assert servers['velocity_smoother']['max_velocity'] == approx([2, 0, 1], abs=1e-3)
    assert {
        servers[x]['odom_topic']
        for x in ('controller_server', 'bt_navigator', 'velocity_smoother')
    } == {'odom'}
    costmap = servers['local_costmap']
    assert [corner[0] for corner in json.loads(costmap['footprint'])] == [1.12, 1.12, -0.12, -0.12]
    assert ('robot_radius' not in costmap, costmap['width']) == (True, 30)
    assert costmap['inflation_layer.inflation_radius'] > 1.2
    assert servers['behavior_server']['behavior_plugins'] == ['wait', 'backup']
    text = Path('out/nav2_params.yaml').read_text()
    assert '# tuned' in text and 'spin' not in text.replace(str(Path.cwd()), '').lower()
    for kind in ('to_pose', 'through_poses'):
        tree = ElementTree.parse(servers['bt_navigator'][f'default_nav_{kind}_bt_xml'])
        assert tree.find('.//Spin') is None
        assert tree.find('.//FollowPath').get('controller_id') == 'Drive'


def test_what_the_base_knows_and_the_car_leaves_open_is_kept(nav2):
    body = '[[1.6, 0.6], [1.6, -0.6], [-0.5, -0.6], [-0.5, 0.6]]'
    servers = {
        'controller_server': {'odom_topic': 'filtered'},
        'local_costmap': {'footprint': body, 'inflation_layer': {'inflation_radius': '$(var x)'}},
        'velocity_smoother': {'max_velocity': [0.2, 0, 1], 'min_velocity': [0, 0, -1]},
        'behavior_server': None,
    }
    base = {name: {'ros__parameters': values} for name, values in servers.items()}
    base['local_costmap'] = {'local_costmap': base['local_costmap']}
    Path('base.yaml').write_text(yaml.dump({'robot1': base}))
    merged = nav2('jazzy', '--base', 'base.yaml', max_acceleration=0.7)
    assert list(yaml.safe_load(Path('out/nav2_params.yaml').read_text())) == ['robot1']
    assert merged['global_costmap']['footprint'] == merged['local_costmap']['footprint'] == body
    assert merged['local_costmap']['inflation_layer.inflation_radius'] == '$(var x)'
    assert merged['bt_navigator']['odom_topic'] == 'filtered'
    limits = [merged['controller_server'][f'FollowPath.{x}'] for x in ('vx_max', 'vx_min')]
    assert limits == [0.2, 0]
    assert merged['velocity_smoother']['max_accel'][0] == 0.7


@pytest.mark.parametrize('speed', [0.4, 1.5, 6])
def test_the_controllers_are_scaled_to_the_car(nav2, speed):
    car = {
        'max_speed': speed,
        'max_reverse_speed': 0.3,
        'max_acceleration': 1,
        'max_deceleration': 3,
    }
    servers = nav2('jazzy', **car)
    mppi = {k.removeprefix('FollowPath.'): x for k, x in servers['controller_server'].items()}
    assert (mppi['ax_max'], mppi['ax_min'], mppi['vx_min']) == (3, -3, -0.3)
    assert mppi['prune_distance'] > 56 * 0.05 * speed
    assert 5 * 0.05 * mppi['vx_std'] ** 2 / 0.015 > 1.5 * speed
    radius = mppi['AckermannConstraints.min_turning_r']
    assert mppi['GoalCritic.threshold_to_consider'] > radius
    smoother = servers['velocity_smoother']
    assert smoother['min_velocity'] == [-x for x in smoother['max_velocity']]

    servers = nav2('jazzy', '--controller', 'rpp', **car)
    approach = servers['controller_server']['FollowPath.approach_velocity_scaling_dist']
    assert speed**2 / (2 * 3) < approach < servers['local_costmap']['width'] / 2


@pytest.mark.parametrize('wheelbase', [0.2, 0.5, 3])
def test_turning_is_scaled_to_the_tightest_radius(nav2, wheelbase):
    car = {
        'wheelbase': wheelbase,
        'track_width': wheelbase / 2,
        'max_steering_left': math.atan(0.5),
    }
    car |= {'max_speed': 2, 'max_lateral_acceleration': 1, 'max_steering_rate': 0.5}
    tightest, servers = 2 * wheelbase, nav2('jazzy', **car)
    planner, mppi = servers['planner_server'], servers['controller_server']
    radius = planner['GridBased.minimum_turning_radius']
    assert tightest < mppi['FollowPath.AckermannConstraints.min_turning_r'] < 0.8 * radius
    assert mppi['FollowPath.wz_std'] * tightest < 0.36
    # The last stretch of a plan may go backwards for free, so it must not hold a whole U-turn.
    assert planner['GridBased.analytic_expansion_max_length'] < math.pi * radius
    # The smoother clips yaw rate alone, so no curve that the car can drive may reach its limit.
    assert servers['velocity_smoother']['max_velocity'][2] == approx(2 / tightest, abs=1e-3)

    rpp = nav2('jazzy', '--controller', 'rpp', **car)['controller_server']
    in_a_turn = 2 * radius / rpp['FollowPath.regulated_linear_scaling_min_radius']
    assert in_a_turn * rpp['FollowPath.lookahead_time'] < 0.41 * radius
    assert rpp['FollowPath.lookahead_time'] > 0.4636 / 0.5


def test_a_car_with_weak_brakes_sees_far_enough_and_must_have_stopped(nav2):
    layer = {'scan': {'obstacle_max_range': 2.5, 'raytrace_max_range': 30.0}}
    checker = {'plugin': 'nav2_controller::SimpleGoalChecker', 'stateful': True}
    base = {
        'controller_server': {'ros__parameters': {'goal': checker}},
        'local_costmap': {'local_costmap': {'ros__parameters': {'obstacles': layer}}},
    }
    Path('base.yaml').write_text(yaml.dump(base))
    servers = nav2('jazzy', '--base', 'base.yaml', max_speed=3, max_deceleration=0.5)
    costmap, controller = servers['local_costmap'], servers['controller_server']
    braking = 3**2 / (2 * 0.5)
    assert braking + 1.12 < costmap['obstacles.scan.obstacle_max_range'] <= costmap['width'] / 2
    assert costmap['obstacles.scan.raytrace_max_range'] == 30
    assert controller['FollowPath.GoalCritic.threshold_to_consider'] > braking
    assert controller['FollowPath.temperature'] < 0.1
    assert 'Stopped' in controller['goal.plugin'] and controller['goal.stateful'] is False
    one_way = nav2('jazzy', '--base', 'base.yaml', max_reverse_speed=0)
    assert one_way['controller_server']['goal.stateful'] is True


def test_a_plan_is_kept_while_it_is_valid_and_made_afresh_after_a_recovery(nav2):
    nav2('jazzy')
    drive, recovery = ElementTree.parse('out/car_to_pose.xml').find('.//RecoveryNode')
    assert recovery[-1].find('ComputePathToPose') is not None
    assert drive.find('.//Fallback/Sequence/IsPathValid') is not None


def test_a_base_keeps_what_is_enough_for_the_car(nav2):
    follower = {
        'plugin': 'nav2_mppi_controller::MPPIController',
        'vx_std': 0.9,
        'prune_distance': 1,
    }
    inflation = {'inflation_layer': {'cost_scaling_factor': 10.0}}
    base = {
        'controller_server': {'ros__parameters': {'FollowPath': follower}},
        'global_costmap': {'global_costmap': {'ros__parameters': inflation}},
    }
    Path('base.yaml').write_text(yaml.dump(base))
    servers = nav2('jazzy', '--base', 'base.yaml', max_speed=1.5)
    own = [servers['controller_server'][f'FollowPath.{x}'] for x in ('vx_std', 'prune_distance')]
    assert own == [0.9, 5.04]
    assert 1.5 < servers['global_costmap']['inflation_layer.cost_scaling_factor'] < 2.5


def test_recoveries_go_round_again_on_lyrical(nav2):
    nav2('lyrical')
    assert (
        ElementTree.parse('out/car_to_pose.xml').find('.//RoundRobin').get('wrap_around') == 'true'
    )


def test_a_car_that_cannot_reverse(nav2):
    servers = nav2('jazzy', max_reverse_speed=0, frame_prefix='a&b: "c"/')
    assert servers['planner_server']['GridBased.motion_model_for_search'] == 'DUBIN'
    assert servers['controller_server']['FollowPath.vx_min'] == 0
    assert servers['bt_navigator']['robot_base_frame'] == 'a&b: "c"/base_link'
    tree = ElementTree.parse('out/car_through_poses.xml')
    assert tree.find('.//BackUp') is None
    assert tree.find('.//RemovePassedGoals').get('robot_base_frame') == 'a&b: "c"/base_link'


def test_the_installed_stock_file_is_the_default_base(nav2, tmp_path, monkeypatch):
    stock = tmp_path / 'share/nav2_bringup/params/nav2_params.yaml'
    stock.parent.mkdir(parents=True)
    stock.write_text(BASE)
    monkeypatch.setenv('AMENT_PREFIX_PATH', str(tmp_path))
    monkeypatch.setenv('ROS_DISTRO', 'jazzy')
    assert nav2('jazzy')['controller_server']['controller_frequency'] == 15


@pytest.mark.parametrize(
    ('text', 'cause'), [('a: [', 'base.yaml'), ('a: 1', 'not for Nav2'), ('', 'not a parameter')]
)
def test_a_bad_base(ackermann, text, cause):
    Path('base.yaml').write_text(text)
    assert cause in ackermann(
        'nav2', *overrides(CAR), '--base', 'base.yaml', '-o', 'out', fails=True
    )
    assert not Path('out').exists()


PACKAGES = {
    'amcl': 'nav2_amcl',
    'bt_navigator': 'nav2_bt_navigator nav2_behavior_tree',
    'controller_server': 'nav2_controller nav2_dwb_controller/nav_2d_utils',
    'planner_server': 'nav2_planner nav2_smac_planner',
    'local_costmap': 'nav2_costmap_2d',
    'global_costmap': 'nav2_costmap_2d',
    'behavior_server': 'nav2_behaviors',
    'velocity_smoother': 'nav2_velocity_smoother',
    'collision_monitor': 'nav2_collision_monitor',
    'docking_server': 'nav2_docking',
    'following_server': 'nav2_following',
}


@pytest.mark.skipif(
    'NAV2_SOURCE' not in os.environ, reason='set NAV2_SOURCE to a clone of navigation2'
)
@pytest.mark.parametrize('distro', DISTROS)
@pytest.mark.parametrize('controller', ['mppi', 'rpp'])
def test_every_name_is_in_nav2s_source(nav2, distro, controller):
    def git(*words):
        return subprocess.run(
            ['git', '-C', os.environ['NAV2_SOURCE'], *words], capture_output=True, text=True
        ).stdout

    branch = git('for-each-ref', '--format=%(refname)', f'refs/**/{distro}').split()[0]

    def source(packages, *kinds):
        paths = [f'{package}/*.{kind}' for package in packages.split() for kind in kinds]
        return git('grep', '-h', '', branch, '--', *paths, ':!*/test/*')

    follower = {'mppi': 'nav2_mppi_controller', 'rpp': 'nav2_regulated_pure_pursuit_controller'}[
        controller
    ]
    ours = nav2(distro, '--controller', controller)
    for server, values in ours.items():
        packages = PACKAGES[server] + f' {follower}' * (server == 'controller_server')
        code, plugins = source(packages, 'cpp', 'hpp'), source(packages, 'xml')
        for name, value in values.items():
            *groups, last = name.split('.')
            if last == 'plugin':
                assert re.search(f'class (name|type)="{value}"', plugins), value
            else:
                assert re.search(rf'"\.?{last}"', code), f'{server} {name}'
            for word in [*groups[1:], *(value if last == 'critics' else ())]:
                assert word in code + plugins or word == values.get('FollowPath.motion_model'), (
                    word
                )
            if last in ('motion_model_for_search', 'motion_model') and distro != 'lyrical':
                assert f'"{value}"' in code

    nodes = source('nav2_behavior_tree', 'cpp', 'hpp')
    for element in (
        e
        for file in Path('out').glob('*.xml')
        for e in ElementTree.parse(file).find('BehaviorTree')[0].iter()
    ):
        if element.tag not in (
            'Sequence',
            'Fallback',
            'Inverter',
            'ForceSuccess',
            'ReactiveFallback',
        ):
            snake = re.sub('(?<!^)(?=[A-Z])', '_', element.tag).lower().replace('entire_', '')
            snake = snake.replace('global_', 'globally_')
            headers = [f'nav2_behavior_tree/include/*/{x}*.hpp' for x in (snake, 'bt_action_node')]
            own = git('grep', '-h', '', branch, '--', *headers)
            assert f'"{element.tag}"' in nodes
            assert all(f'"{port}"' in own or port == 'service_name' for port in element.attrib), (
                element.attrib
            )

    Path('stock.yaml').write_text(git('show', f'{branch}:nav2_bringup/params/nav2_params.yaml'))
    stock = {
        n.rpartition('/')[2]: dict(flatten(v))
        for n, v in sections(yaml.safe_load(Path('stock.yaml').read_text()))
    }
    for server, values in nav2(distro, '--controller', controller, '--base', 'stock.yaml').items():
        assert all(type(v) is type(stock[server].get(k, v)) for k, v in values.items())
        assert 'base_footprint' not in values.values() or server == 'loopback_simulator'
