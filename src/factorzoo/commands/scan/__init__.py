"""The spanning scan."""
