"""The scan, repeated over subperiods, models and settings."""
