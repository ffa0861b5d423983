"""The picture of a calibration: what it gained, and what its model still misses."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ..calibration.problem import drift, mount_of
from ..calibration.procedure import Calibration
from ..calibration.stretches import stretches
from ..tracks.track import Array
from .plots import BLUE, DARK, ORANGE, draw_paths, label

_BINS = 14


def figure(result: Calibration) -> Figure:
    """Draw the first drive and the kept-out drift, then the errors of turning and of speed."""
    whole = Figure(figsize=(15, 9), constrained_layout=True)
    (path, along, speed), bottom = whole.subplots(2, 3)
    problem = result.problem
    both = (
        ('before', result.before, result.errors_before, ORANGE),
        ('after', result.after, result.errors_after, BLUE),
    )
    paths = {
        name: problem.paths[0].aligned(problem.tracks(values)[0], mount_of(values))
        for name, values, _, _ in both
    }
    draw_paths(
        path,
        paths,
        problem.paths[0].reference,
        'reference' if problem.drives[0].reference else 'by gyro',
    )
    part = ((problem.begins + problem.ends) * 20).astype(int)
    parts = np.unique(part)
    for name, values, errors, colour in both:
        drifts = [drift(errors[part == index]) for index in parts]
        along.plot(
            (parts + 0.5) / 40 * problem.distance,
            drifts,
            colour,
            label=f'{name}: {drift(errors):.2f}%',
        )
        found = stretches(problem.drives, values)
        distance = found.distance * np.median(found.scale)
        true_speed = found.speed * np.median(found.scale)
        miss = found.model_turn / found.distance - found.turn / distance
        _binned(speed, true_speed, 100 * (1 / np.maximum(found.scale, 0.1) - 1), name, colour)
        for axes, x in zip(
            bottom, (found.steering, true_speed, true_speed**2 * found.turn / distance)
        ):
            # Understeer errs outwards in either turn, and would cancel out against the speed.
            _binned(
                axes,
                x,
                miss * np.sign(found.turn / distance) if x is true_speed else miss,
                name,
                colour,
            )
    along.set_ylim(bottom=-0.04 * along.get_ylim()[1])
    label(along, 'Drift on data kept out of the fit', 'distance driven (m)', '% of distance')
    label(speed, 'Speed too high by', 'speed (m/s)', '%')
    label(bottom[0], 'Curvature too far left by', 'reported steering angle (rad)', '1/m')
    label(bottom[1], 'Curvature too tight by', 'speed (m/s)', '1/m')
    label(bottom[2], 'Curvature too far left by', 'lateral acceleration (m/s²)', '1/m')
    return whole


def _binned(axes: Axes, x: Array, y: Array, name: str, colour: str) -> None:
    """Draw the median of y along x, in a band that holds half of the values."""
    groups = [rows for rows in np.array_split(np.argsort(x), _BINS) if len(rows)]
    middles = [np.median(x[rows]) for rows in groups]
    low, middle, high = (
        np.array([np.quantile(y[rows], [0.25, 0.5, 0.75]) for rows in groups]).reshape(-1, 3).T
    )
    axes.axhline(0, color=DARK, lw=0.5)
    axes.fill_between(middles, low, high, color=colour, alpha=0.15, lw=0)
    axes.plot(middles, middle, '.-', color=colour, label=name)
