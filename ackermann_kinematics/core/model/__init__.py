"""The true car: how it moves for given readings, and what to send for a wanted motion."""
