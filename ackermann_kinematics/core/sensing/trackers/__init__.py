"""One small class for each kind of sensor. A tracker sees only its own readings."""
