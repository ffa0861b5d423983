"""ackermann lab."""

from argparse import Namespace

from matplotlib import pyplot

from ..core import AckermannError
from ..plotting.lab import Lab
from .common import settings_of


def run(arguments: Namespace) -> None:
    """Show the lab until its window is closed."""
    given = arguments.params or arguments.overrides
    settings = settings_of(arguments, {'wheel_radius': 1.0}) if given else None
    figure = pyplot.figure('ackermann lab', figsize=(11, 7.5))
    if not figure.canvas.required_interactive_framework:
        raise AckermannError(
            'no window can open: it needs a display, and Tk or Qt for Python; '
            '`ackermann geometry --plot` saves the same pictures'
        )
    # The widgets answer only while something refers to them.
    lab = Lab(figure, settings)
    pyplot.show()
    del lab
