"""Fits the estimator's own model to recorded drives."""
