"""The one calibration procedure: choose the terms, fit them, and test on what was kept out."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..core import AckermannError, Settings
from ..core.config.groups import PARAMETERS, STRAIGHT
from ..core.config.parameter import NONE
from ..files.progress import progress
from ..tracks.track import Array
from .coverage import Coverage, coverage
from .curve import steering_curve
from .drive import Drive
from .noise import fit_noise
from .problem import Problem, drift
from .selection import NO_DRIFT, Finding, Outcome, Selection
from .stretches import closed_form, suspect
from .terms import (
    DRAG,
    EXTRAS,
    GYRO,
    GYRO_BIAS,
    SHAPES,
    STEERING,
    TRAVEL,
    Term,
    Values,
    mount_terms,
)

_GYRO_MUST_REACH = 0.9
"""Of the drift without it. A gyro's bias wanders in ways that one drive does not show."""

_POOR_DRIFT = 20.0
"""In percent. Even a drifting car fits far better, so more means that a source is at fault."""

_GAINS = ('speed_gain', 'steering_gain')


@dataclass
class Calibration:
    """`fitted` holds the parameters that the fit would set, however well it did."""

    problem: Problem
    coverage: Coverage
    before: Values
    after: Values
    errors_before: Array
    errors_after: Array
    findings: dict[str, Finding]
    gyro_drifts: tuple[float, float] | None
    """The kept-out drift without the gyro and with it."""
    fitted: dict[str, Any]

    @property
    def changes(self) -> dict[str, Any]:
        """What to set: nothing, unless the fit does better than the input on kept-out data."""
        return self.fitted if self.drifts[1] < self.drifts[0] else {}

    @property
    def drifts(self) -> tuple[float, float]:
        """Before and after, in percent of the distance, on data kept out of the fit."""
        return drift(self.errors_before), drift(self.errors_after)


def calibrate(drives: Sequence[Drive], settings: Settings) -> Calibration:
    """Fit the drives, which have a reference each or else a gyro. Refuse a poor fit."""
    by_gyro, steers = drives[0].reference is None, drives[0].steers
    has_gyro = all(drive.has_gyro for drive in drives)
    if by_gyro and not (has_gyro and steers):
        raise AckermannError('there is no usable gyro and steering to compare; give --reference')
    drives = Drive.thinned(drives)
    given = {**settings, **{term.name: 0.0 for term in SHAPES}}
    given['use_imu'] = (settings.calibration.use_imu and not by_gyro) or not steers
    start, covered = _start(drives, given)
    problem = Problem(drives, start, settings.sensing.feedback_timeout)
    paths = problem.paths[0]
    mount = () if by_gyro else mount_terms(settings.geometry.wheelbase)
    if paths.reference.yaw is None:
        mount = tuple(term for term in mount if term.name != 'reference_yaw')
    place = {
        'reference_x': 0.0
        if by_gyro
        else settings.dimensions.base_offset - settings.geometry.pivot,
        'reference_y': 0.0,
        'reference_yaw': 0.0 if by_gyro else paths.turned,
        'reference_time': 0.0,
        'steering_range': (covered.right, covered.left),
    }
    given, start = given | place, _rough(problem, {**start, **place}, covered)
    stages = iter(progress(range(5), 'fitting'))

    def fitted(
        terms: Sequence[Term], kept: Values, start: Values, extras: Sequence[Sequence[Term]] = ()
    ) -> Outcome:
        next(stages)
        # The gains' priors are centred on the start, so that the result depends on no guess.
        prior = {**kept, **{name: start[name] for name in (*_GAINS, 'steering_offset')}}
        scaled = [
            t._replace(spread=t.spread * start[t.name]) if t.name in _GAINS else t for t in terms
        ]
        return Selection(problem, covered, kept, prior, start).choose([*scaled, *mount], extras)

    before = fitted((), given, given)
    plain = {**given, 'use_imu': not steers}
    if 'turns' in covered.shown and steers and not by_gyro:
        plain['turn_drag'] = 0.0
    if 'both ways' in covered.shown:
        plain |= {'steering_curve': STRAIGHT, 'steering_backlash': 0.0}
    if 'sliding' in covered.shown:
        plain['grip_limit'] = NONE
    terms = (*STEERING, GYRO_BIAS) if by_gyro else (*TRAVEL, *(STEERING if steers else GYRO))
    extras = (*(() if by_gyro else (DRAG,)), *EXTRAS) if steers else ()
    best = by_steering = fitted(terms, plain, {**plain, **start}, extras)
    gyro_drifts = None
    if has_gyro and steers and not by_gyro:
        # The steering keeps its own fit, as it takes over whenever the gyro stops.
        own = (term.name for group in (STEERING, *EXTRAS) for term in group)
        fused = {**plain, 'use_imu': True, **{name: best.values[name] for name in own}}
        with_gyro = fitted((*TRAVEL, *GYRO), fused, {**best.values, 'use_imu': True}, [DRAG])
        gyro_drifts = drift(best.errors), drift(with_gyro.errors)
        if gyro_drifts[1] < _GYRO_MUST_REACH * gyro_drifts[0] - NO_DRIFT:
            best = with_gyro._replace(findings=best.findings | with_gyro.findings)

    if (least := min(drift(before.errors), drift(best.errors))) > _POOR_DRIFT:
        raise AckermannError(
            f'no calibration fits: {least:.0f}% of drift remains; {suspect(drives, start)}'
        )
    findings = _against_gyro(best.findings, settings) if by_gyro else best.findings
    after = {**best.values, 'steering_curve': steering_curve(best.values)}
    changes = {name: after[name] for name in (*findings, 'steering_curve') if name in settings}
    if not by_gyro:
        next(stages)
        changes |= {
            'use_imu': bool(after['use_imu']),
            **_noise(problem, covered, best, by_steering),
        }
    changes = {name: x if x == settings[name] else _tidy(x) for name, x in changes.items()}
    for name in ('steering_curve', 'steering_backlash', 'turn_drag'):
        if changes.get(name) == settings[name]:
            del changes[name]
    errors = before.errors, best.errors
    return Calibration(
        problem, covered, before.values, after, *errors, findings, gyro_drifts, changes
    )


def _tidy(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(round(number, 6) + 0.0 for number in value)
    return value if isinstance(value, bool) else float(f'{round(value, 7) + 0.0:.6g}')


def _start(drives: Sequence[Drive], given: Values) -> tuple[Values, Coverage]:
    """Return rough terms and what the drives hold, or refuse drives that could only mislead."""
    start = closed_form(drives, given)
    covered = coverage(drives, start['speed_gain'], abs(start['steering_gain']))
    if not drives[0].steers:
        return start, covered._replace(shown=covered.shown | {'turns'})
    if start['steering_gain'] < 0:
        raise AckermannError(suspect(drives, start))
    if 'straights' not in covered.shown:
        raise AckermannError(
            'the steering holds one angle throughout, and one circle cannot tell its gain from '
            'its offset; drive straight as well, and turn both left and right'
        )
    for name in _GAINS:
        if not PARAMETERS[name].low < start[name] < PARAMETERS[name].high:
            raise AckermannError(
                f'{name} would be {start[name]:.3g}, which no car needs; {suspect(drives, start)}'
            )
    return start, covered


def _rough(problem: Problem, start: Values, covered: Coverage) -> Values:
    """Return the best of a few guesses at understeer, which the closed form takes for gain."""
    guesses = [
        {**start, 'steering_gain': gain * start['steering_gain'], 'understeer_gradient': gradient}
        for gain in (1, 1.2, 1.5, 2)
        for gradient in (0.0, 0.002, 0.01, 0.04)
        if 'cornering' in covered.shown or (gain, gradient) == (1, 0)
    ]
    return min(guesses, key=lambda guess: np.linalg.norm(problem.errors(guess), axis=1).mean())


def _noise(
    problem: Problem, covered: Coverage, best: Outcome, by_steering: Outcome
) -> dict[str, float]:
    """Return the noise terms. No lasting error is less than the doubt about its own term."""
    noise = fit_noise(problem, best.values, best.errors)
    if 'stops' not in covered.shown:
        # Speed sensors are at their worst near a stand, which this drive has not tested.
        noise['position_noise'] = max(
            noise['position_noise'], PARAMETERS['position_noise'].default
        )
    if best is not by_steering:
        # A gyro hides the steering's errors, which count whenever it stops.
        for name, value in fit_noise(problem, by_steering.values, by_steering.errors).items():
            if name.startswith('steering'):
                noise[name] = max(value, noise.get(name, 0.0))
    for name, (value, interval, _) in best.findings.items():
        if (error := f'{name}_error') in noise:
            doubt = PARAMETERS[error].default
            if interval:
                doubt = (interval[1] - interval[0]) / 3.92 / (value if 'gain' in name else 1.0)
            noise[error] = min(max(noise[error], doubt), PARAMETERS[error].high)
    return noise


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
