"""The scans to evaluate, their returns, and the test assets."""
