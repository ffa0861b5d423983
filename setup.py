"""Packaging for both colcon and pip. colcon needs the metadata here, not in pyproject.toml."""

from glob import glob
from xml.etree import ElementTree

from setuptools import find_packages, setup

NAME = 'ackermann_kinematics'
MANIFEST = ElementTree.parse('package.xml')

setup(
    name=NAME,
    version=MANIFEST.findtext('version'),
    description=MANIFEST.findtext('description'),
    license=MANIFEST.findtext('license'),
    packages=find_packages(include=[NAME, f'{NAME}.*']),
    package_data={NAME: ['py.typed']},
    data_files=[
        ('share/ament_index/resource_index/packages', [f'resource/{NAME}']),
        (f'share/{NAME}', ['package.xml']),
        *[
            (f'share/{NAME}/{folder}', glob(f'{folder}/*.*'))
            for folder in ('config', 'gazebo', 'launch')
        ],
    ],
    install_requires=[
        'argcomplete',
        'backports.zstd; python_version < "3.14"',
        'lz4',
        'matplotlib',
        'numpy',
        'pyyaml',
        'rosbags>=0.11.7,<0.12',  # Repairing a ROS 1 bag uses its private reader.
        'ruamel.yaml',
        'scipy',
        'tqdm',
        'xacro',
    ],
    extras_require={'test': ['pytest', 'hypothesis']},
    entry_points={
        'console_scripts': [
            f'ackermann = {NAME}.cli.main:main',
            *[
                f'{node}_node = {NAME}.nodes.main:{node}'
                for node in (
                    'command',
                    'odometry',
                    'watchdog',
                    'calibration',
                    'simulator',
                    'demo',
                    'tf_filter',
                )
            ],
        ],
    },
)
