"""Shrinkage and verdicts for single anomalies, on arrays."""
