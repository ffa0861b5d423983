"""ackermann calibrate."""

from argparse import Namespace
from collections.abc import Iterator

from ..bags.bag import Bag
from ..bags.drives import record
from ..bags.feeding import Topics
from ..calibration.problem import drift
from ..calibration.procedure import Calibration, calibrate
from ..calibration.saving import check_one_car, save
from ..core import Settings
from ..core.config.groups import PARAMETERS
from ..core.config.parameter import NONE
from ..parameter_file import parse_overrides
from .common import Outputs, Warnings, settings_of

_REFERENCE_UNITS = {'x': 'm', 'y': 'm', 'yaw': 'rad', 'time': 's'}


def run(arguments: Namespace) -> None:
    """Fit the bags, print the findings, and write the parameter file."""
    check_one_car(arguments.params, arguments.namespace)
    settings = settings_of(arguments)
    with Outputs(arguments, arguments.bag) as outputs:
        file, picture = outputs.draft(arguments.output), outputs.picture(arguments.plot)
        topics, drives = Topics(arguments.joint_states, arguments.imu), []
        for path in arguments.bag:
            with Bag(path, Warnings(), arguments.msg_path) as bag:
                drives.append(
                    record(bag, settings.changed(use_imu=True), arguments.reference, topics)
                )
        result = calibrate(drives, settings)
        overridden = {
            name: settings[name]
            for name in parse_overrides(arguments.overrides)
            if name in settings
        }
        save(arguments.params, overridden | result.changes, file, arguments.namespace)
        if picture:
            from ..plotting import plots

            plots.save(plots.calibration(result), picture)
        print('\n'.join(_report(result, settings)))
        _check_size(result.after['speed_gain'], settings)


def _check_size(gain: float, settings: Settings) -> None:
    """Commands do not use speed_gain, so a wrong size behind it would still break max_speed."""
    if not 0.85 < gain < 1.15:
        name = 'speed_input.scale' if settings.speed_input.topic else 'wheel_radius'
        Warnings()(
            'size',
            f'speed_gain is far from 1, so {name} may really be {gain * settings[name]:.4g}; '
            'commands are not corrected for that, so check it and calibrate again',
        )


def _number(value: float) -> str:
    return 'none' if value == NONE else f'{round(value, 7) + 0.0:.5g}'


def _report(result: Calibration, settings: Settings) -> Iterator[str]:
    yield f'{"term":22}{"was":>10}{"now":>12}  {"unit":13}95% interval'
    findings = sorted(result.findings.items(), key=lambda item: item[0] not in settings)
    for name, (value, interval, advice) in findings:
        if name in settings:
            was, unit = _number(settings[name]), PARAMETERS[name].unit
        else:
            was, unit = '', _REFERENCE_UNITS[name.removeprefix('reference_')]
        remark = f'kept; to reveal it, {advice}' if advice else 'kept; no change is needed'
        if interval:
            remark = ' to '.join(map(_number, interval))
        yield f'{name:22}{was:>10}{_number(value):>12}  {unit:13}{remark}'
    yield ''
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
        f'{drift(result.errors_before):.2f}% before, {drift(result.errors_after):.2f}% after.'
    )
    if not result.changes:
        yield 'That is no better, so the file keeps every value that it had.'
