"""ackermann calibrate."""

from argparse import Namespace
from typing import TYPE_CHECKING

from ..calibration.report import about_commands, number, report
from ..calibration.saving import check_one_car, save
from ..calibration.tape import from_tape
from ..core import AckermannError, Settings
from ..parameter_file import parse_overrides
from .common import Outputs, Warnings, settings_of

if TYPE_CHECKING:
    from ..calibration.procedure import Calibration


def run(arguments: Namespace) -> None:
    """Fit the bags or the measurements, print the findings, and write the parameter file."""
    check_one_car(arguments.params, arguments.namespace)
    settings = settings_of(arguments)
    tape = arguments.straight, arguments.left, arguments.right
    if bool(arguments.bag) == any(tape):
        raise AckermannError(
            'give either bags, or measurements with --straight, --left and --right'
        )
    if any(tape) and (arguments.plot or arguments.reference):
        raise AckermannError('--plot and --reference need a bag')
    with Outputs(arguments, arguments.bag) as outputs:
        file, picture = outputs.draft(arguments.output), outputs.picture(arguments.plot)
        followed = None
        if arguments.bag:
            result = _fit(arguments, settings)
            changes, lines = result.changes, list(report(result, settings))
            verdicts = {drive.followed for drive in result.problem.drives}
            followed = False if False in verdicts else True if True in verdicts else None
            if picture:
                from ..plotting import calibration, plots

                plots.save(calibration.figure(result), picture)
        else:
            changes = from_tape(settings, *tape)
            lines = [
                f'{name:22}{number(settings[name]):>10}{number(x):>12}'
                for name, x in changes.items()
                if name != 'steering_curve'
            ]
        if settings.feedback_is_own_output:
            followed = True
        if followed is not None and changes:
            changes['correct_commands'] = followed
        calibrated = settings.changed(changes)
        overridden = {
            name: settings[name]
            for name in parse_overrides(arguments.overrides)
            if name in settings
        }
        save(arguments.params, overridden | changes, file, arguments.namespace)
        print('\n'.join([*lines, about_commands(followed, calibrated)]))
        if not calibrated.calibration.correct_commands:
            _check_size(calibrated.calibration.speed_gain, settings)


def _fit(arguments: Namespace, settings: Settings) -> 'Calibration':
    from ..bags.bag import Bag
    from ..bags.drives import record
    from ..bags.feeding import Topics
    from ..calibration.procedure import calibrate

    topics, drives = Topics(arguments.joint_states, arguments.imu), []
    for path in arguments.bag:
        with Bag(path, Warnings(), arguments.msg_path) as bag:
            drives.append(record(bag, settings.changed(use_imu=True), arguments.reference, topics))
    return calibrate(drives, settings)


def _check_size(gain: float, settings: Settings) -> None:
    """Uncorrected commands ignore speed_gain, so a wrong size would still break max_speed."""
    if not 0.85 < gain < 1.15:
        name = 'speed_input.scale' if settings.speed_input.topic else 'wheel_radius'
        Warnings()(
            'size',
            f'speed_gain is far from 1, so {name} may really be {gain * settings[name]:.4g}; '
            'commands are not corrected for that, so check it and calibrate again',
        )
