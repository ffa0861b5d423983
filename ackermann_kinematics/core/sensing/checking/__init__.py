"""The cross-check: no sensor is believed against all the others."""
