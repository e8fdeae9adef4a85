"""A verdict on one candidate signal."""
