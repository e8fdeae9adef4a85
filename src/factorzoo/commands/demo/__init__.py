"""The demo: the main analyses on simulated data, judged against the truth."""
