"""How the core refuses input."""

from collections.abc import Callable

Report = Callable[[str, str], None]
"""Receives a problem that work goes on after: a fixed label for its kind, then a sentence."""


class AckermannError(ValueError):
    """Bad input. The message is one line that names the cause."""


def ignore(kind: str, text: str) -> None:
    """Discard a reported problem."""
