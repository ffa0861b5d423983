"""Says what a calibration found, and what to do next."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..core import Settings
from ..core.config.groups import PARAMETERS, STRAIGHT
from ..core.config.parameter import NONE

if TYPE_CHECKING:
    from .procedure import Calibration

_REFERENCE_UNITS = {'x': 'm', 'y': 'm', 'yaw': 'rad', 'time': 's'}


def number(value: float) -> str:
    """Return a term's value as text."""
    return 'none' if value == NONE else f'{round(value, 7) + 0.0:.5g}'


def report(result: 'Calibration', settings: Settings) -> Iterator[str]:
    """Yield the lines of a table of the terms, and the drift."""
    yield f'{"term":22}{"was":>10}{"now":>12}  {"unit":13}95% interval'
    findings = sorted(result.findings.items(), key=lambda item: item[0] not in settings)
    for name, (value, interval, advice) in findings:
        if name.startswith('curve'):
            continue
        if name in settings:
            was, unit = number(settings[name]), PARAMETERS[name].unit
        else:
            was, unit = '', _REFERENCE_UNITS[name.removeprefix('reference_')]
        remark = f'kept; to reveal it, {advice}' if advice else 'kept; no change is needed'
        if interval:
            remark = ' to '.join(map(number, interval))
        yield f'{name:22}{was:>10}{number(value):>12}  {unit:13}{remark}'
    yield ''
    if 'curve_1' in result.findings:
        yield _about_curve(result)
    for drive in result.problem.drives:
        if drive.clock_ahead:
            yield f"The reference's clock is {drive.clock_ahead:.3f} s ahead, plus reference_time."
    if result.gyro_drifts:
        without, with_gyro = result.gyro_drifts
        verdict = 'on' if result.after['use_imu'] else 'off'
        yield (
            f'use_imu is {verdict}: drift is {with_gyro:.2f}% with the gyro and {without:.2f}% '
            'without, and it must save a tenth.'
        )
    if 'position_noise' in result.changes:
        yield 'The noise terms behind the covariance are set from the errors that remain.'
    lengths = result.problem.length
    yield (
        'Drift on data kept out of the fit, '
        f'over stretches of {lengths.min():.1f} to {lengths.max():.1f} m: '
        f'{result.drifts[0]:.2f}% before, {result.drifts[1]:.2f}% after.'
    )
    if not result.changes:
        yield 'That is no better, so the file keeps every value that it had.'


def _about_curve(result: 'Calibration') -> str:
    curve, (_, right, left) = result.after['steering_curve'], result.coverage
    if 'both ways' not in result.coverage.shown:
        return f'steering_curve is kept; to reveal it, {result.coverage.advice("both ways")}.'
    if curve == STRAIGHT:
        return 'steering_curve is straight: a curve did no better on data kept out of the fit.'
    bend = result.after['steering_gain'] * max(abs(y - x) for x, y in zip(curve[::2], curve[1::2]))
    return (
        f'steering_curve bends by up to {bend:.4f} rad, between reported angles of {right:.3f} '
        f'and {left:.3f} rad. Past those it goes straight on.'
    )


def about_commands(followed: bool | None, settings: Settings) -> str:
    """Return what became of `correct_commands`, given whether the feedback followed them."""
    state = f'correct_commands is {"on" if settings.calibration.correct_commands else "off"}'
    if followed:
        return f'{state}: the feedback follows the commands.'
    if followed is None:
        return (
            f"{state}, as it was. To have it decided, record command_node's output "
            f'({", ".join(settings.commands.outputs)}) in the bag as well.'
        )
    return (
        f'{state}: the feedback does not follow the commands, so this calibration is not theirs. '
        'To correct them, calibrate a copy of the file whose inputs are the commands.'
    )
