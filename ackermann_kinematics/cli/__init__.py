"""The `ackermann` command line."""
