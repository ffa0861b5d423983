"""The one calibration procedure: choose the terms, fit them, and test on what was kept out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ..core import AckermannError, Settings
from ..files.progress import progress
from ..tracks.track import Array, running_sum
from .drive import Drive
from .fit import Fit
from .noise import fit_noise
from .problem import Problem, drift
from .terms import (
    ADVICE,
    GYRO,
    GYRO_BIAS,
    STEERING,
    TRAVEL,
    Term,
    Values,
    bounds,
    from_fit,
    mount_terms,
    to_fit,
)

_UNREVEALED = 0.7
"""A term stays as it was if the drive leaves more than this share of its prior uncertainty."""

_GYRO_MUST_REACH = 0.9
"""Of the drift without it. A gyro's bias wanders in ways that one drive does not show."""

_NO_DRIFT, _HOPELESS_DRIFT = 0.005, 50.0


class Finding(NamedTuple):
    """A term's value with its 95% interval, or else the `advice` on how to reveal it."""

    value: float
    interval: tuple[float, float] | None = None
    advice: str = ''


@dataclass
class Calibration:
    """`changes` is empty unless it does better than the input on the kept-out data."""

    problem: Problem
    before: Values
    after: Values
    errors_before: Array
    errors_after: Array
    findings: dict[str, Finding]
    gyro_drifts: tuple[float, float] | None
    """The kept-out drift without the gyro and with it."""
    changes: dict[str, float | bool] = field(default_factory=dict)


def calibrate(drives: Sequence[Drive], settings: Settings) -> Calibration:
    """Fit the drives, which have a reference each or else a gyro."""
    by_gyro = drives[0].reference is None
    has_gyro = all(np.mean(drive.readings.gyro[2]) > 0.5 for drive in drives)
    if by_gyro and not has_gyro:
        raise AckermannError('there is no usable gyro to calibrate against; give --reference')
    problem = Problem(drives, settings)
    mount = () if by_gyro else mount_terms(settings.dimensions.wheelbase)
    paths = problem.paths[0]
    if paths.reference.yaw is None:
        mount = tuple(term for term in mount if term.name != 'reference_yaw')
    given = {
        **settings,
        'use_imu': settings.calibration.use_imu and not by_gyro,
        'reference_x': 0.0 if by_gyro else settings.dimensions.base_offset,
        'reference_y': 0.0,
        'reference_yaw': 0.0 if by_gyro else paths.turned,
        'reference_time': 0.0,
    }
    steered = {**given, 'use_imu': False}
    terms = (*STEERING, GYRO_BIAS) if by_gyro else (*TRAVEL, *STEERING)
    shown = _shown(drives, steered, paths.scale)
    stages = iter(progress(range(5), 'fitting'))

    def fitted(terms: Sequence[Term], prior: Values, start: Values) -> _Outcome:
        next(stages)
        return _select(problem, [*terms, *mount], prior, start, shown)

    before = fitted((), given, given)
    scale = 1.0 if by_gyro else paths.scale
    start: Values = {**steered, 'speed_gain': given['speed_gain'] * scale}
    start = _rough(problem, start) if 'turns' in shown else start
    best = by_steering = fitted(terms, steered, start)
    gyro_drifts = None
    if has_gyro and not by_gyro:
        # The steering keeps its own fit, as it takes over whenever the gyro stops.
        fused = {**given, 'use_imu': True, **{t.name: best.values[t.name] for t in STEERING}}
        with_gyro = fitted((*TRAVEL, *GYRO), fused, {**best.values, 'use_imu': True})
        gyro_drifts = drift(best.errors), drift(with_gyro.errors)
        if gyro_drifts[1] < _GYRO_MUST_REACH * gyro_drifts[0] - _NO_DRIFT:
            best = with_gyro._replace(findings=best.findings | with_gyro.findings)

    if (least := min(drift(before.errors), drift(best.errors))) > _HOPELESS_DRIFT:
        raise AckermannError(
            f'no calibration fits: {least:.0f}% of drift remains; check that the sizes and the '
            "joints are this car's, and that the reference follows it"
        )
    findings = best.findings
    if by_gyro:
        findings = _against_gyro(findings, settings)
    result = Calibration(
        problem, before.values, best.values, before.errors, best.errors, findings, gyro_drifts
    )
    if drift(best.errors) < drift(before.errors):
        result.changes = {name: x.value for name, x in findings.items() if name in settings}
        if not by_gyro:
            next(stages)
            result.changes['use_imu'] = bool(best.values['use_imu'])
            result.changes |= _noise(problem, best, by_steering)
        result.changes |= {
            name: float(f'{round(value, 7) + 0.0:.6g}')
            for name, value in result.changes.items()
            if name != 'use_imu' and value != settings[name]
        }
    return result


class _Outcome(NamedTuple):
    values: Values
    errors: Array
    findings: dict[str, Finding]


def _noise(problem: Problem, best: _Outcome, by_steering: _Outcome) -> dict[str, float]:
    """Return the noise terms. A gyro hides the steering's, which count whenever it stops."""
    noise = fit_noise(problem, best.values, best.errors)
    if best is not by_steering:
        for name, value in fit_noise(problem, by_steering.values, by_steering.errors).items():
            if name.startswith('steering'):
                noise[name] = max(value, noise.get(name, 0.0))
    return noise


def _shown(drives: Sequence[Drive], values: Values, scale: float) -> set[str]:
    """Return the kinds of driving present. Sensor noise alone would fit as if it were some."""
    columns = []
    for drive in drives:
        _, duration, speed, steering, *_ = drive.readings
        # Means over half a second keep the driving and lose most of the noise.
        marks = np.arange(0, duration.sum(), 0.5)
        time, speed = running_sum(duration), speed * values['speed_gain'] * scale
        sums = (np.interp(marks, time, running_sum(x * duration)) for x in (speed, steering))
        columns.append([np.diff(total) / 0.5 for total in sums])
    speed, steering = np.concatenate(columns, axis=1)
    moving = abs(speed) > 0.1 * abs(speed).max(initial=0.0)
    shown = {'travel', 'straights', 'gyro', 'rolling start'}
    if moving.any() and np.ptp(steering[moving]) > 0.03:
        shown |= {'turns', 'weaving'}
        lateral = np.ptp(speed**2 * np.tan(steering)) / values['wheelbase']
        shown |= {'cornering', 'sliding'} if lateral > 1 else set()
    if moving.any() and np.ptp(speed) > 0.2 * abs(speed).max():
        shown.add('speeds')
    return shown


def _against_gyro(findings: dict[str, Finding], settings: Settings) -> dict[str, Finding]:
    """Allow for errors of speed, and of the gyro's gain, which here pass for steering errors."""
    doubt = 1.96 * float(np.hypot(settings.noise.speed_gain_error, settings.noise.gyro_gain_error))
    for name in ('steering_gain', 'steering_offset'):
        value, interval, _ = findings[name]
        if interval:
            margin = doubt * abs(value)
            findings[name] = Finding(value, (interval[0] - margin, interval[1] + margin))
    return findings | {
        t.name: Finding(settings[t.name], advice='give --reference') for t in TRAVEL
    }


def _rough(problem: Problem, start: Values) -> Values:
    """Return the best of a few guesses. From a poor one, a fit can settle a whole turn out."""
    guesses = [
        {
            **start,
            'steering_gain': gain * start['steering_gain'],
            'understeer_gradient': understeer,
        }
        for gain in (1, 0.5, 0.7, 1.4, 2, -0.7, -1)
        for understeer in (start['understeer_gradient'], 0.002, 0.01, 0.04)
    ]
    best = min(guesses, key=lambda guess: np.linalg.norm(problem.errors(guess), axis=1).mean())
    if best['steering_gain'] < 0:
        raise AckermannError(
            'the feedback turns the opposite way to the car; check reversed_joints, or the signs '
            'of steering_input.scale and speed_input.scale'
        )
    return best


def _select(
    problem: Problem, terms: Sequence[Term], prior: Values, start: Values, shown: set[str]
) -> _Outcome:
    """Fit all the terms, then again without those that the drive does not pin down."""
    fit = full = Fit(problem, [term for term in terms if term.needs in shown], prior, start)
    # The intervals allow for the terms that are left out, since they come from the full fit.
    margins = dict(zip(full.terms, full.margins()))
    unneeded: set[Term] = set()
    while weakest := next(_doubtful(fit, unneeded), None):
        fit = Fit(problem, [term for term in fit.terms if term != weakest], prior, fit.values)

    findings = {}
    for term in terms:
        value = fit.values[term.name]
        if term in fit.terms:
            ends = [to_fit(term.name, v[term.name]) for v in (fit.values, full.values)]
            ends = [min(ends) - margins[term], max(ends) + margins[term]]
            low, high = sorted(
                from_fit(term.name, end) for end in np.clip(ends, *bounds(term.name))
            )
            findings[term.name] = Finding(value, (low, high))
        else:
            findings[term.name] = Finding(
                value, advice='' if term in unneeded else ADVICE[term.needs]
            )
    return _Outcome(fit.values, fit.kept_out(), findings)


def _doubtful(fit: Fit, unneeded: set[Term]) -> Iterator[Term]:
    resolution = fit.resolution()
    for index in np.argsort(-resolution):
        if resolution[index] > _UNREVEALED:
            yield fit.terms[index]
    strength = abs(fit.changes()) / fit.margins()
    for index in np.argsort(strength):
        if fit.terms[index].optional and strength[index] < 0.25:
            unneeded.add(fit.terms[index])
            yield fit.terms[index]
