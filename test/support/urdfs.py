"""Small robot descriptions."""

ROUND = '<collision><geometry><sphere radius="0.1"/></geometry></collision>'


def joint(name, parent, xyz, axis, kind='continuous', inside='', shape=ROUND, rpy='0 0 0'):
    return (
        f'<link name="{name}_link">{shape}</link><joint name="{name}" type="{kind}">'
        f'<parent link="{parent}"/><child link="{name}_link"/><axis xyz="{axis}"/>'
        f'<origin xyz="{xyz}" rpy="{rpy}"/>{inside}</joint>'
    )


def car(left='-0.4 0.6', right='-0.6 0.4', more='', shape=ROUND, body='0 0 0', turn='0 0 0'):
    """Its joints' names say nothing, and the right pivot points down."""
    parts = [joint('m', 'base_link', body, '0 0 1', 'fixed', shape='', rpy=turn)]
    for name, y, axis, limits in (('a', 0.25, '0 0 1', left), ('b', -0.25, '0 0 -1', right)):
        low, high = sorted(float(x) * float(axis.split()[2]) for x in limits.split())
        limit = f'<limit lower="{low}" upper="{high}"/>'
        parts += [
            joint(name, 'm_link', f'0.7 {y} 0', axis, 'revolute', limit, ''),
            joint(f'{name}1', f'{name}_link', f'0 {y / 5} 0', '0 1 0', shape=shape),
            joint(f'{name}2', 'm_link', f'-0.3 {1.2 * y} 0', f'0 {y} 0', shape=shape),
        ]
    return f'<robot name="r"><link name="base_link"/>{"".join(parts)}{more}</robot>'
