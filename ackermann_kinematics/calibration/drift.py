"""Measures a replayed track against a reference."""

from typing import NamedTuple

from ..core import Settings
from ..tracks.subpaths import SubPaths, base_length
from ..tracks.track import Track
from .fit import Fit
from .problem import Comparison, drift, mount_of
from .slopes import Slopes
from .terms import mount_terms


class Drift(NamedTuple):
    """The mean error over sub-paths from `shortest` to `longest` metres, and both whole paths."""

    percent: float
    shortest: float
    longest: float
    odometry: Track
    reference: Track


def measure(track: Track, truth: Track, settings: Settings) -> Drift:
    """Compare, having fitted only where the reference sensor sits and how its clock is offset."""
    base = base_length(settings.dimensions.wheelbase, track.length)
    paths = SubPaths(
        track,
        truth,
        base,
        max(settings.sensing.feedback_timeout, 2 / settings.sensing.max_publish_rate),
    )
    comparison = Comparison([paths], [track], base)
    terms = mount_terms(settings.dimensions.wheelbase)
    prior = {term.name: 0.0 for term in terms} | {'reference_yaw': paths.turned}
    values = Fit(Slopes(comparison), terms, prior, prior).values
    return Drift(
        drift(comparison.errors(values)),
        paths.length.min(),
        paths.length.max(),
        paths.aligned(track, mount_of(values)),
        paths.reference,
    )
