"""Benchmarks. Each yields a header and then rows; speeds are ratios measured in one run."""
