"""Measures a replayed track against a reference."""

from typing import NamedTuple

from ..core import Settings
from .calibration.fit import Fit
from .calibration.problem import Comparison, drift, mount_of
from .calibration.terms import mount_terms
from .reference import Reference
from .subpaths import SubPaths, base_length
from .track import Samples, Track


class Drift(NamedTuple):
    """The mean error over sub-paths from `shortest` to `longest` metres, and both whole paths."""

    percent: float
    shortest: float
    longest: float
    odometry: Track
    reference: Track


def measure(poses: Samples, reference: Reference, settings: Settings) -> Drift:
    """Compare, having fitted only where the reference sensor sits and how its clock is offset."""
    track, (truth, _) = poses.track(), reference.track(*poses.longest_run()[:2])
    base = base_length(settings['wheelbase'], track.length)
    paths = SubPaths(
        track, truth, base, max(settings['feedback_timeout'], 2 / settings['max_publish_rate'])
    )
    comparison = Comparison([paths], [track], base)
    terms = mount_terms(settings['wheelbase'])
    prior = {term.name: 0.0 for term in terms} | {'reference_yaw': paths.turned}
    values = Fit(comparison, terms, prior, prior).values
    return Drift(
        drift(comparison.errors(values)),
        paths.length.min(),
        paths.length.max(),
        paths.aligned(track, mount_of(values)),
        paths.reference,
    )
