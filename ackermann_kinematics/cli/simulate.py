"""ackermann simulate."""

from argparse import Namespace

from ..bags.simulate import simulate
from ..sim import scenarios
from .common import Outputs, settings_of


def run(arguments: Namespace) -> None:
    """Drive a scenario and record it."""
    settings = settings_of(arguments)
    if arguments.tyre_model:
        settings = settings.changed(tyre_model=arguments.tyre_model)
    with Outputs(arguments) as outputs:
        bag, picture = outputs.draft(arguments.output), outputs.picture(arguments.plot)
        moments = simulate(settings, scenarios.legs(arguments.scenario, settings), bag)
        if picture:
            from ..plotting import plots

            plots.save(plots.slip(moments, settings), picture)
        print(
            f'{arguments.scenario} on {settings.sim.tyre_model} tyres: {moments[-1].time:.1f} s, '
            f'slide meter {moments[-1].slide:.3f} rad·m'
        )
