"""./dev bench [name ...]: print each benchmark as a Markdown table."""

import argparse
import importlib
import os
import platform
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / 'test'))

MODULES = {
    'accuracy': 'odometry',
    'intervals': 'odometry',
    'ellipse': 'odometry',
    'faults': 'odometry',
    'calibrations': 'true_car',
    'obedience': 'true_car',
    'inverse': 'true_car',
    'learnt': 'learning',
    'localiser': 'learning',
    'harm': 'learning',
    'day': 'learning',
    'company': 'live',
    'gazebo': 'simulated',
    'nav2': 'nav2',
    'amcl': 'nav2',
    'nodes': 'live',
    'peer': 'peer',
    'kilohertz': 'live',
    'idle': 'live',
    'startup': 'offline',
    'recordings': 'offline',
    'options': 'offline',
    'cameras': 'offline',
    'library': 'offline',
    'notebooks': 'offline',
    'stops': 'endurance',
    'million': 'endurance',
    'network': 'endurance',
    'sequences': 'endurance',
}


def main():
    parser = argparse.ArgumentParser('./dev bench')
    parser.add_argument('names', nargs='*', metavar='name', help=', '.join(MODULES))
    names = parser.parse_args().names or MODULES
    if unknown := [name for name in names if name not in MODULES]:
        parser.error(f'no benchmark is called {unknown[0]}; choose from {", ".join(MODULES)}')
    print(f'{platform.machine()}, {os.cpu_count()} cores, ROS 2 {os.environ["ROS_DISTRO"]}')
    for name in names:
        benchmark = getattr(importlib.import_module(f'bench.{MODULES[name]}'), name)
        print(f'\n{name}: {benchmark.__doc__}\n', flush=True)
        with tempfile.TemporaryDirectory() as folder:
            for index, row in enumerate(benchmark(Path(folder))):
                print('|', ' | '.join(map(str, row)), '|', flush=True)
                if not index:
                    print('|---' * len(row) + '|')


if __name__ == '__main__':
    main()
