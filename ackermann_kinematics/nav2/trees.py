"""Behaviour trees that recover without spinning."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from .changes import Changes

TREES = {
    'default_nav_to_pose_bt_xml': 'car_to_pose',
    'default_nav_through_poses_bt_xml': 'car_through_poses',
}


def tree(name: str, changes: Changes, planner: str, controller: str) -> bytes:
    """Return one of TREES as XML."""
    distro, length = changes.distro, changes.settings.dimensions.wheelbase

    def action(parent: Element, tag: str, errors: str, **ports: str) -> None:
        if distro != 'humble':
            ports['error_code_id'] = f'{{{errors}_error_code}}'
        if distro == 'lyrical':
            ports['error_msg'] = f'{{{errors}_error_msg}}'
        SubElement(parent, tag, ports)

    def plan(parent: Element) -> None:
        tag, port = ('ToPose', 'goal') if name == 'car_to_pose' else ('ThroughPoses', 'goals')
        ports = {port: f'{{{port}}}', 'path': '{path}', 'planner_id': planner}
        action(parent, f'ComputePath{tag}', 'compute_path', **ports)

    root = Element('root', main_tree_to_execute=name)
    if distro != 'humble':
        root.set('BTCPP_format', '4')
    attempts = SubElement(SubElement(root, 'BehaviorTree', ID=name), 'RecoveryNode')
    attempts.set('number_of_retries', '6')
    drive = SubElement(attempts, 'PipelineSequence')
    # A valid plan is kept for long, since near the goal a new one would mend each small error
    # with a shuffle or a loop. It does expire, in case the controller has lost it.
    review = SubElement(SubElement(drive, 'RateController', hz='1.0'), 'Sequence')
    if name == 'car_through_poses':
        passed = SubElement(
            review, 'RemovePassedGoals', input_goals='{goals}', output_goals='{goals}'
        )
        passed.set('radius', f'{max(0.7, length, changes.speed):g}')
        passed.set('robot_base_frame', changes.settings.base_frame)
        for way in ('input', 'output') if distro == 'lyrical' else ():
            passed.set(f'{way}_waypoint_statuses', '{waypoint_statuses}')
    renew = SubElement(review, 'Fallback')
    keep = SubElement(renew, 'Sequence')
    SubElement(SubElement(keep, 'Inverter'), 'GlobalUpdatedGoal')
    SubElement(SubElement(keep, 'Inverter'), 'PathExpiringTimer', seconds='20', path='{path}')
    check = 'ValidatePath' if distro == 'lyrical' else 'IsPathValid'
    SubElement(keep, check, path='{path}', server_timeout='200')
    plan(renew)
    action(drive, 'FollowPath', 'follow_path', path='{path}', controller_id=controller)

    recovery = SubElement(attempts, 'Sequence')
    recover = SubElement(recovery, 'ReactiveFallback')
    plan(SubElement(recovery, 'ForceSuccess'))
    SubElement(recover, 'GoalUpdated')
    remedies = SubElement(recover, 'RoundRobin')
    if distro == 'lyrical':
        remedies.set('wrap_around', 'true')
    clear = SubElement(remedies, 'Sequence')
    for costmap in ('local_costmap', 'global_costmap'):
        SubElement(clear, 'ClearEntireCostmap', service_name=f'{costmap}/clear_entirely_{costmap}')
    if changes.reverse:
        speed = min(changes.reverse, max(0.15, length / 5))
        backup = {
            'backup_dist': length,
            'backup_speed': speed,
            'time_allowance': 5 + 2 * length / speed,
        }
        action(remedies, 'BackUp', 'backup', **{k: f'{v:.3f}' for k, v in backup.items()})
    SubElement(remedies, 'Wait', wait_duration='5')
    indent(root)
    return bytes(tostring(root, 'utf-8')) + b'\n'
