"""Pictures of tracks, calibrations and tyres. They need no screen."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure

from ..core import AckermannError, Settings
from ..sim.tyres import MagicFormula
from ..tracks.track import Track

if TYPE_CHECKING:
    from ..bags.simulate import Moment

BLUE, ORANGE, GREY, DARK = '#1f6fb2', '#e07b00', '#b8b8b8', '#333333'


def check_format(path: Path) -> None:
    """Refuse a name that says no picture format, before any work is done."""
    if path.suffix[1:].lower() not in FigureCanvasBase.get_supported_filetypes():
        raise AckermannError(
            f'cannot tell a picture format from {path}; end it in .png, .svg or .pdf'
        )


def save(figure: Figure, path: Path) -> None:
    """Write a figure in the format that the suffix names."""
    check_format(path)
    figure.savefig(path, dpi=110)


def panels(count: int) -> tuple[Figure, Any]:
    """Return a figure and its axes, side by side."""
    figure = Figure(figsize=(5.5 * count, 4.8), constrained_layout=True)
    return figure, figure.subplots(1, count, squeeze=False)[0]


def label(axes: Axes, title: str, x: str = 'x (m)', y: str = 'y (m)') -> None:
    """Finish some axes. With the default labels, both get the same scale."""
    axes.set(title=title, xlabel=x, ylabel=y)
    axes.grid(alpha=0.25)
    if (x, y) == ('x (m)', 'y (m)'):
        axes.set_aspect('equal', adjustable='datalim')
    if axes.get_legend_handles_labels()[0]:
        axes.legend(loc='upper center', bbox_to_anchor=(0.5, -0.13), ncol=3, frameon=False)


def draw_paths(axes: Axes, paths: Mapping[str, Track], reference: Track | None, name: str) -> None:
    """Draw one or two named paths, over a reference if there is one."""
    if reference:
        axes.plot(reference.position.real, reference.position.imag, GREY, lw=4, label=name)
    for (title, track), colour in zip(paths.items(), (ORANGE, BLUE)[-len(paths) :]):
        axes.plot(track.position.real, track.position.imag, colour, lw=1.2, label=title)
    start = (reference or track).position[0]
    axes.plot(start.real, start.imag, 'o', color=DARK)
    label(axes, 'Path, from the dot')


def odometry(track: Track, reference: Track | None, name: str = 'reference') -> Figure:
    """Draw a path, and its distance from a reference that has the same times."""
    figure, axes = panels(2 if reference else 1)
    draw_paths(axes[0], {'odometry': track}, reference, name)
    if reference:
        errors = abs(track.position - reference.position)
        unit, scale = ('mm', 1000) if np.max(errors) < 0.1 else ('m', 1)
        axes[1].plot(reference.distance, scale * errors, BLUE)
        top = 1.1 * max(scale * np.max(errors), 1.0 if unit == 'mm' else 0.0)
        axes[1].set_ylim(-0.04 * top, top)
        label(axes[1], f'Distance from the {name}', 'distance driven (m)', f'error ({unit})')
    return figure


def slip(moments: Sequence['Moment'], settings: Settings) -> Figure:
    """Draw a simulated drive's path and slip angles, and for `pacejka` the tyre curves."""
    time, x, y, front, rear, slide = np.array(moments).T
    curves = settings.sim.tyre_model == 'pacejka'
    figure, axes = panels(2 + curves)
    draw_paths(axes[0], {settings.sim.tyre_model: Track(time, x + 1j * y, None)}, None, '')
    axes[1].plot(time, np.degrees(rear), BLUE, label='rear')
    if curves:
        axes[1].plot(time, np.degrees(front), ORANGE, label='front')
        angles = np.linspace(0, 25, 200)
        sim = settings.sim
        for axle, peak, colour in (
            ('rear', sim.rear_peak_slip, BLUE),
            ('front', sim.front_peak_slip, ORANGE),
        ):
            tyre = MagicFormula(peak)
            forces = [settings.sim.friction * tyre(angle) for angle in np.radians(angles)]
            axes[2].plot(angles, forces, colour, label=axle)
        label(axes[2], 'Tyre curves', 'slip angle (°)', 'side force ÷ load')
    label(axes[1], f'Slip angle; slide meter {slide[-1]:.2f} rad·m', 'time (s)', 'angle (°)')
    return figure
