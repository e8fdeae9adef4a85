"""A verdict on each anomaly of a zoo."""
