"""Writes the Gazebo car and its world for a parameter file."""

from pathlib import Path
from xml.etree import ElementTree

import xacro

from ..core import AckermannError, Settings
from .actions import shared

_SIZES = (
    'wheelbase', 'track_width', 'wheel_radius', 'front_track_width', 'front_wheel_radius',
    'base_offset',
)  # fmt: skip


def write_world(settings: Settings, world: Path, folder: Path) -> Path:
    """Write car.urdf in `folder`, and return a copy of `world` there that includes it."""
    if settings.geometry.steered_axle != 'front' or settings.geometry.tricycle:
        raise AckermannError(
            'the Gazebo model is a car with two front wheels that steer; '
            'for this layout use demo.launch.py, or your own model with the output gazebo'
        )
    sizes = {name: repr(settings[name]) for name in _SIZES}
    car = xacro.process_file(str(shared('gazebo/car.urdf.xacro')), mappings=sizes)
    (folder / 'car.urdf').write_bytes(car.toxml('utf-8'))
    try:
        tree = ElementTree.parse(world)
    except (OSError, ElementTree.ParseError) as error:
        raise AckermannError(f'cannot read the world {world}: {error}') from None
    if (scene := tree.find('world')) is None:
        raise AckermannError(f'{world} has no <world> in it')
    include = ElementTree.SubElement(scene, 'include')
    ElementTree.SubElement(include, 'uri').text = str(folder / 'car.urdf')
    tree.write(folder / 'world.sdf')
    return folder / 'world.sdf'
