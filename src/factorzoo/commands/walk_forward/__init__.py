"""Rerun the scan each year on what was known then, and hold what remains."""
