"""Merges a car's changes into a Nav2 parameter file."""

import math
from pathlib import Path
from typing import Any

from ..core import AckermannError
from ..files.yaml_editing import assign, remove
from ..parameter_file import KEY, flatten, sections
from .changes import BEHAVIOURS, Changes, Values
from .controllers import CONTROLLERS, path_handling
from .trees import TREES

_OPTIONAL = ('amcl', 'collision_monitor', 'docking_server', 'following_server')


def _below(value: Any, least: Any) -> bool:
    """A value may be a launch substitution, which is left alone."""
    return isinstance(value, int | float) and isinstance(least, int | float) and value < least


def _in_any_layer(held: Values, endings: dict[str, float]) -> dict[str, float]:
    return {key: x for key in held for ending, x in endings.items() if key.endswith(ending)}


def _open_empty_sections(mapping: Any) -> None:
    for key, value in mapping.items():
        if key == KEY and value is None:
            mapping[key] = {}
        elif isinstance(value, dict):
            _open_empty_sections(value)


def merge(document: Any, changes: Changes, controller: str, folder: Path) -> tuple[str, str]:
    """Change `document` in place, for trees in `folder`. Return the planner and controller IDs."""
    _open_empty_sections(document)
    names = [name for name, _ in sections(document)]
    controllers = [name for name in names if name.endswith('/controller_server')]
    if document and not controllers:
        raise AckermannError('the base file has no controller_server, so it is not for Nav2')
    namespace = controllers[0].rpartition('/')[0] if controllers else ''

    def server(name: str, values: Values) -> tuple[Any, Values]:
        """Set values on a node, and return its section and what the section now holds."""
        found = [own for title, own in sections(document) if title.endswith(f'/{name}')]
        if len(found) > 1:
            raise AckermannError(f'the base file has more than one {name}; give one for one robot')
        if not found:
            inner = document
            path = name.split('/')
            if namespace[1:] in document:
                path.insert(0, namespace[1:])
            elif namespace:
                path = [f'{namespace}/{name}']
            for key in (*path, KEY):
                inner = inner.setdefault(key, {})
            found = [inner]
        for key, value in values.items():
            assign(found[0], key, value)
        return found[0], dict(flatten(found[0]))

    def plugin(name: str, listing: str, usual: str, values: Values, if_new: Values) -> str:
        """Put a plugin in a node's first slot. A different one's parameters go with it."""
        section, held = server(name, {})
        slot = str((held.get(listing) or [usual])[0])
        if held.get(f'{slot}.plugin') != values['plugin']:
            remove(section, slot)
            values = values | if_new
        server(name, {} if listing in held else {listing: [slot]})
        server(name, {f'{slot}.{key}': value for key, value in values.items()})
        return slot

    def bound(name: str, slot: str, least: dict[str, float], most: dict[str, float]) -> None:
        """Set the values that are missing, or that lie beyond what the car needs."""
        section, held = server(name, {})
        for key, limit in (least | most).items():
            value = held.get(slot + key)
            if value is None or (_below(value, limit) if key in least else _below(limit, value)):
                assign(section, slot + key, round(limit, 3))

    for name, values in changes.servers().items():
        if names and name in _OPTIONAL and not any(n.endswith(f'/{name}') for n in names):
            continue
        section, held = server(name, values)
        if name.endswith('costmap'):
            remove(section, 'robot_radius')
            # A planner checks the outline only where the inflated cost says that it might touch,
            # so the cost must reach the outline's furthest corner, and not have faded there.
            least = {
                '.inflation_radius': round(1.1 * changes.outer_radius, 2),
                '.obstacle_max_range': changes.sight,
                '.raytrace_max_range': changes.sight + 0.5,
            }
            most = {'.cost_scaling_factor': round(2.5 / changes.outer_radius, 2)}
            bound(name, '', _in_any_layer(held, least), _in_any_layer(held, most))
        if name.startswith('local'):
            size = math.ceil(2 * changes.sight)
            server(name, {x: size for x in ('width', 'height') if _below(held.get(x, 0), size)})

    planner = plugin('planner_server', 'planner_plugins', 'GridBased', changes.planner(), {})
    own = CONTROLLERS[controller](changes)
    follower = plugin(
        'controller_server', 'controller_plugins', 'FollowPath', own.values, own.if_new
    )
    bound('controller_server', f'{follower}.', own.least, own.most)
    _, held = server('local_costmap/local_costmap', {})
    for key, value in held.items() if controller == 'rpp' else ():
        # It turns a cost back into a distance, with its own copy of this.
        if key.endswith('.cost_scaling_factor'):
            server('controller_server', {f'{follower}.inflation_cost_scaling_factor': value})
    if changes.distro == 'lyrical':
        handler = {
            'plugin': 'nav2_controller::FeasiblePathHandler',
            'enforce_path_inversion': changes.reverse > 0,
        }
        slot = plugin('controller_server', 'path_handler_plugins', 'PathHandler', handler, {})
        bound('controller_server', f'{slot}.', path_handling(changes), {})
    section, held = server('controller_server', {})
    for key, value in held.items():
        # A car cannot turn on the spot, so it must have the place and the heading together. One
        # that cannot reverse could never come back to the place, so passing through it counts.
        if value == 'nav2_controller::SimpleGoalChecker':
            assign(section, key, 'nav2_controller::StoppedGoalChecker')
            assign(section, key.removesuffix('plugin') + 'stateful', not changes.reverse)
    # A server that is late to answer would set off a recovery, which drives backwards.
    bound('bt_navigator', '', {'default_server_timeout': 500}, {})
    server('bt_navigator', {key: str(folder / f'{name}.xml') for key, name in TREES.items()})

    section, held = server('behavior_server', {})
    kept = list(held.get('behavior_plugins', BEHAVIOURS))
    for name in [
        name for name in kept if str(held.get(f'{name}.plugin', name)).lower().endswith('spin')
    ]:
        kept.remove(name)
        remove(section, name)
    kept += [name for name in ('backup', 'wait') if name not in kept]
    assign(section, 'behavior_plugins', kept)
    for name, kind in BEHAVIOURS.items():
        if name in kept and f'{name}.plugin' not in held:
            assign(section, f'{name}.plugin', changes.plugin('nav2_behaviors', kind))
    return planner, follower
