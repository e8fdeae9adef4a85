"""The tables that a paper on a signal prints."""
