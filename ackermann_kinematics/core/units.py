"""Constants of time and scale. Every stamp in the core is an integer of nanoseconds."""

SECOND = 1_000_000_000
GRAVITY = 9.81

CLOCK_JUMP = SECOND
"""A stamp this much older than the last means a restarted clock, not a late message."""

FASTEST = 200.0
"""No car goes faster, in m/s, so a reading above it is a fault."""
