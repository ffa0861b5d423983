"""Fits the terms behind the covariance to the errors on data kept out of the fit."""

import numpy as np
from scipy.optimize import minimize

from ..core.config.groups import PARAMETERS, Noise
from ..core.estimation.uncertainty import Uncertainty
from ..tracks.subpaths import SubPaths
from ..tracks.track import Array
from .drive import Drive
from .problem import Problem, mount_of
from .terms import Values

NOISE_TERMS = tuple(Noise.parameters())
_STEPS, _FEW = 24, 6.0
_TAILS = 6.0
"""Degrees of freedom of the Student's t that the errors are taken to follow."""

_ELLIPSE_95 = 5.991
_PROBE = 1e-7
"""So small a noise term that the covariance is in proportion to its square."""


def fit_noise(problem: Problem, values: Values, errors: Array) -> dict[str, float]:
    """Return noise terms whose 95% ellipse holds 95% of the sub-paths' `errors`."""
    each = [
        _covariances(drive, paths, values) for drive, paths in zip(problem.drives, problem.paths)
    ]
    parts = np.concatenate(each, axis=2)
    used = parts.any(axis=(1, 2))
    names, parts = [name for name, use in zip(NOISE_TERMS, used) if use], parts[used]
    x, y = errors[:, 0] * problem.length, errors[:, 1] * problem.length
    jitter = np.concatenate(
        [np.full(len(p.length), 2 * p.jitter**2 + 1e-8) for p in problem.paths]
    )
    defaults = np.log([PARAMETERS[name].default for name in names])

    def distances(logs: Array) -> tuple[Array, Array]:
        xx, xy, yy = np.tensordot(np.exp(2 * logs), parts, 1)
        xx, yy = xx + jitter, yy + jitter
        determinant = xx * yy - xy * xy
        return (yy * x * x - 2 * xy * x * y + xx * y * y) / determinant, determinant

    def cost(logs: Array) -> float:
        squared, determinant = distances(logs)
        misfit = np.mean((_TAILS + 2) * np.log1p(squared / _TAILS) + np.log(determinant))
        # The prior is on the terms' proportions only, so that none vanishes on a short drive.
        return float(problem.independent * misfit + np.var(logs - defaults) * len(logs))

    limits = [(default - 7, default + 7) for default in defaults]
    logs = minimize(cost, defaults, method='L-BFGS-B', bounds=limits).x
    logs += np.log(max(np.quantile(distances(logs)[0], 0.95) / _ELLIPSE_95, 1.0)) / 2
    # A short drive shows less than the car can do, and its errors are themselves uncertain.
    logs += np.log1p(_FEW / problem.independent) / 2
    return {name: min(float(np.exp(log)), PARAMETERS[name].high) for name, log in zip(names, logs)}


def _covariances(drive: Drive, paths: SubPaths, values: Values) -> Array:
    """Return, for a unit of each noise term's square, xx, xy and yy at each sub-path's end."""
    track, motion = drive.run(values)
    duration = drive.readings.duration
    start, end = (
        paths.reference.time[i] - mount_of(values).time for i in (paths.first, paths.last)
    )
    times = np.linspace(start, end, _STEPS + 1)
    step, turn, distance, shared = (
        np.diff(np.interp(times, track.time, total), axis=0)
        for total in (
            track.position,
            np.cumsum(motion.yaw_rate * duration),
            np.cumsum(motion.speed * duration),
            np.cumsum(motion.gyro_share * duration * values['use_imu']),
        )
    )
    heading = paths.seen(track, mount_of(values)).yaw
    assert heading is not None
    step = step * np.exp(-1j * heading[paths.first])
    span, found = (end - start) / _STEPS, []
    for name in NOISE_TERMS:
        uncertainty = Uncertainty(
            drive.geometry, Noise.of(dict.fromkeys(NOISE_TERMS, 0.0) | {name: _PROBE})
        )
        for k in range(_STEPS):
            uncertainty.add(step[k], distance[k], turn[k], span, shared[k] / span)
        xx, xy, _, yy, _, _ = uncertainty.covariance(floor=0.0)
        found.append([xx, xy, yy])
    return np.array(found) / _PROBE**2
