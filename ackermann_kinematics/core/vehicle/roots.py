"""Solves an equation in one unknown. SciPy has this, but the nodes must not load it."""

from collections.abc import Callable


def solve(function: Callable[[float], float], target: float, low: float, high: float) -> float:
    """Return where a rising function meets `target`, or the nearer end (the Illinois method)."""
    below, above = function(low) - target, function(high) - target
    if below >= 0 or above <= 0:
        return low if below >= 0 else high
    last_miss = 0.0
    for _ in range(100):
        guess = (low * above - high * below) / (above - below)
        miss = function(guess) - target
        if abs(miss) < 1e-14:
            break
        damping = 0.5 if miss * last_miss > 0 else 1.0
        if miss < 0:
            low, below, above = guess, miss, above * damping
        else:
            high, above, below = guess, miss, below * damping
        last_miss = miss
    return guess
