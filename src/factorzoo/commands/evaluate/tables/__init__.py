"""The evaluation's tables."""
