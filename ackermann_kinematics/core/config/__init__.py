"""The parameters: what each one is, how it is checked, and its typed value."""
