"""Reads a URDF or xacro file as joints and round shapes, placed in one link's frame."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from ..core import AckermannError

MOST_BYTES = 10_000_000
MOST_JOINTS = 5000


class Vector(NamedTuple):
    """Metres, or a direction."""

    x: float
    y: float
    z: float

    def dot(self, other: 'Vector') -> float:
        """Return the scalar product."""
        return self.x * other.x + self.y * other.y + self.z * other.z


_AXES = Vector(1, 0, 0), Vector(0, 1, 0), Vector(0, 0, 1)


class Frame(NamedTuple):
    """An origin and three axes, given in another frame."""

    origin: Vector = Vector(0, 0, 0)
    axes: tuple[Vector, ...] = _AXES

    def turn(self, vector: Vector) -> Vector:
        """Return one of this frame's directions in the other's."""
        return Vector(*(vector.dot(Vector(*row)) for row in zip(*self.axes)))

    def then(self, inner: 'Frame') -> 'Frame':
        """Return a frame that is given in this one."""
        origin = Vector(*(a + b for a, b in zip(self.origin, self.turn(inner.origin))))
        return Frame(origin, tuple(map(self.turn, inner.axes)))

    def inverse(self) -> 'Frame':
        """Return the other frame, as this one sees it."""
        origin = Vector(*(-self.origin.dot(axis) for axis in self.axes))
        return Frame(origin, tuple(Vector(*row) for row in zip(*self.axes)))


class Tyre(NamedTuple):
    """A cylinder or a sphere."""

    centre: Vector
    radius: float


@dataclass(frozen=True, eq=False)
class Joint:
    """A joint that turns, at its zero position. `above` is the nearest one that carries it."""

    name: str
    at: Vector
    axis: Vector
    limits: tuple[float, float] | None
    continuous: bool
    mimics: tuple[str, float] | None
    above: 'Joint | None'
    tyre: Tyre | None


class Description:
    """A robot. `commands` gives each joint's command interfaces in its ros2_control blocks."""

    def __init__(self, path: Path, arguments: Mapping[str, str]) -> None:
        robot = _parse(path, arguments)
        self.links = {link.get('name', ''): link for link in robot.findall('link')}
        self._children: dict[str, list[tuple[Element, str]]] = {}
        parents: dict[str, str] = {}
        if len(joints := robot.findall('joint')) > MOST_JOINTS:
            raise AckermannError(f'{path} has more than the {MOST_JOINTS:,} joints allowed')
        for joint in joints:
            parent, child = (_attribute(joint, tag, 'link') for tag in ('parent', 'child'))
            name = joint.get('name', '')
            if missing := [link for link in (parent, child) if link not in self.links]:
                raise AckermannError(
                    f'the joint {name} names the link {missing[0]!r}, which is absent'
                )
            if parents.setdefault(child, name) != name:
                raise AckermannError(f'the joints {parents[child]} and {name} both carry {child}')
            self._children.setdefault(parent, []).append((joint, child))
        roots = [link for link in self._children if link not in parents]
        if len(roots) != 1:
            raise AckermannError(
                f'{path} must be one tree of links and joints, but its roots are: '
                f'{", ".join(roots) or "none"}'
            )
        self.root = roots[0]
        self._frames = {self.root: Frame()}
        for joint, parent, child in self._walk(self.root):
            self._frames[child] = self._frames[parent].then(_origin(joint, joint))
        self.commands = {
            joint.get('name', ''): [x.get('name', '') for x in joint.findall('command_interface')]
            for joint in robot.findall('ros2_control/joint')
        }
        self.transmitted = {x.get('name', '') for x in robot.findall('transmission/joint')}

    def child(self, link: str) -> str:
        """Return the first link that another carries, or the link itself."""
        return self._children[link][0][1] if link in self._children else link

    def joints(self, base: str) -> list[Joint]:
        """Return the joints that turn, in the frame of the link `base`."""
        if base not in self._frames:
            raise AckermannError(
                f'base_frame is {base!r}, which is no link; the root is {self.root}'
            )
        view, carriers, found = self._frames[base].inverse(), dict[str, Joint | None](), []
        for element, parent, child in self._walk(self.root):
            carriers[child] = above = carriers.get(parent)
            if (kind := element.get('type')) not in ('revolute', 'continuous'):
                continue
            frame = view.then(self._frames[child])
            axis = Vector(*_numbers(element, element.find('axis'), 'xyz', '1 0 0'))
            limits, mimics, limit, mimic = None, None, element.find('limit'), element.find('mimic')
            if limit is not None and (kind == 'revolute' or 'upper' in limit.attrib):
                limits = (
                    _numbers(element, limit, 'lower', '0')[0],
                    _numbers(element, limit, 'upper', '0')[0],
                )
            if mimic is not None:
                mimics = mimic.get('joint', ''), _numbers(element, mimic, 'multiplier', '1')[0]
            size = math.hypot(*axis) or 1.0
            axis = frame.turn(Vector(*(part / size for part in axis)))
            tyre = self._tyre(child, view)
            joint = Joint(
                element.get('name', ''),
                frame.origin,
                axis,
                limits,
                kind == 'continuous',
                mimics,
                above,
                tyre,
            )
            carriers[child] = joint
            found.append(joint)
        return found

    def _walk(self, link: str, only: str = '') -> Iterator[tuple[Element, str, str]]:
        """Yield each joint below a link with its parent and child, or `only` one type of joint."""
        waiting = [link]
        for parent in waiting:
            for joint, child in self._children.get(parent, ()):
                if only in ('', joint.get('type')):
                    waiting.append(child)
                    yield joint, parent, child

    def _tyre(self, link: str, view: Frame) -> Tyre | None:
        """Return the largest round shape on a link and those fixed to it, by collision if any."""
        names = [link, *(child for _, _, child in self._walk(link, 'fixed'))]
        for tag in ('collision', 'visual'):
            tyres = [
                Tyre(
                    view.then(self._frames[name]).then(_origin(self.links[name], part)).origin,
                    _numbers(self.links[name], shape, 'radius', '0')[0],
                )
                for name in names
                for part in self.links[name].findall(tag)
                for shape in part.findall('geometry/*')
                if shape.tag in ('cylinder', 'sphere')
            ]
            if tyres:
                return max(tyres, key=lambda tyre: tyre.radius)
        return None


def _parse(path: Path, arguments: Mapping[str, str]) -> Element:
    if path.stat().st_size > MOST_BYTES:
        raise AckermannError(f'{path} is over the {MOST_BYTES:,} bytes allowed for a description')
    try:
        robot = ElementTree.fromstring(path.read_bytes().lstrip())
    except ElementTree.ParseError as error:
        raise AckermannError(f'{path} is not well-formed XML: {error}') from None
    if robot.tag != 'robot':
        raise AckermannError(f'{path} holds <{robot.tag}>, and not the <robot> of a URDF')
    if any(
        'xacro}' in x.tag or any('${' in text for text in x.attrib.values()) for x in robot.iter()
    ):
        import xacro

        try:
            expanded = xacro.process_file(str(path), mappings=dict(arguments))
        except Exception as error:  # Any Python expression in the file can fail.
            hint = 'source the workspace that holds its packages, or give --xacro NAME:=VALUE'
            raise AckermannError(
                f'xacro cannot expand {path}: {" ".join(str(error).split())}; {hint}'
            ) from None
        robot = ElementTree.fromstring(expanded.toxml())
    return robot


def _attribute(element: Element, tag: str, name: str) -> str:
    inner = element.find(tag)
    return '' if inner is None else inner.get(name, '')


def _numbers(owner: Element, element: Element | None, name: str, default: str) -> list[float]:
    text = default if element is None else element.get(name, default)
    try:
        numbers = [float(word) for word in text.split()]
    except ValueError:
        numbers = []
    finite = name in ('lower', 'upper') or all(map(math.isfinite, numbers))
    if len(numbers) != len(default.split()) or not finite:
        raise AckermannError(
            f'the {owner.tag} {owner.get("name")} has {name}="{text}", '
            f'which should be {"three numbers" if " " in default else "a number"}'
        )
    return numbers


def _origin(owner: Element, element: Element) -> Frame:
    origin = element.find('origin')
    frame = Frame(Vector(*_numbers(owner, origin, 'xyz', '0 0 0')))
    roll, pitch, yaw = _numbers(owner, origin, 'rpy', '0 0 0')
    for about, angle in ((2, yaw), (1, pitch), (0, roll)):
        if angle:
            axes, cos, sin = list(_AXES), math.cos(angle), math.sin(angle)
            one, other = (about + 1) % 3, (about + 2) % 3
            axes[one] = Vector(*(cos * a + sin * b for a, b in zip(_AXES[one], _AXES[other])))
            axes[other] = Vector(*(cos * b - sin * a for a, b in zip(_AXES[one], _AXES[other])))
            frame = frame.then(Frame(axes=tuple(axes)))
    return frame
