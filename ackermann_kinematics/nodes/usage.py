"""What a node prints for --help."""

from ..core.config.groups import GROUPS


def usage(name: str, summary: str) -> str:
    """Return how to start a node, and the parameters that it reads."""
    lines = [
        f'usage: ros2 run ackermann_kinematics {name}_node --ros-args',
        '           [--params-file CAR.yaml] [-p NAME:=VALUE] [-r TOPIC:=NAME]',
        '',
        summary,
    ]
    groups = [group for group in GROUPS if f'ackermann_{name}' in group.nodes]
    if groups:
        lines += ['', 'parameters (docs/parameters.md has their defaults, and the topics):']
    for group in groups:
        for parameter in group.parameters().values():
            unit = parameter.unit and f' [{parameter.unit}]'
            lines.append(f'  {parameter.name:30} {parameter.description}{unit}')
    return '\n'.join(lines)
