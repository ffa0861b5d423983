"""Paths as arrays, and how two of them are compared."""
