"""Rewrite the tables in docs/parameters.md. Usage: ./dev run python tools/parameter_page.py"""

from pathlib import Path

from ackermann_kinematics.core.config.groups import GROUPS
from ackermann_kinematics.core.config.parameter import NONE, Parameter

PAGE = Path(__file__).resolve().parent.parent / 'docs/parameters.md'
MARK = '<!-- tools/parameter_page.py writes the rest of this page. -->\n'


def default(parameter: Parameter) -> str:
    value = parameter.default
    if value is None:
        share = 'as' if parameter.share == 1 else f'{parameter.share:g} ×'
        return f'{share} `{parameter.follows}`' if parameter.follows else '**required**'
    if value in (NONE, '', ()):
        return 'none'
    if parameter.kind is tuple:
        return f'`[{", ".join(map(str, value))}]`'
    if parameter.kind in (int, float):
        return f'{value:g}'
    return f'`{str(value).lower() if parameter.kind is bool else value}`'


def page() -> str:
    """Return the page as it should be."""
    lines = []
    for group in GROUPS:
        readers = ', '.join(f'`{node}`' for node in group.nodes)
        change = 'They can change at run time' if group.live else 'They are read-only'
        lines += ['', f'### {group.title}', '', f'For {readers}. {change}.', '']
        lines += ['| Name | Default | Unit | Allowed | Meaning |', '|---|---|---|---|---|']
        lines += [
            f'| `{p.name}` | {default(p)} | {p.unit} | {p.allowed} | {p.description} |'
            for p in group.parameters().values()
        ]
    return PAGE.read_text('utf-8').partition(MARK)[0] + MARK + '\n'.join(lines) + '\n'


if __name__ == '__main__':
    PAGE.write_text(page(), 'utf-8')
