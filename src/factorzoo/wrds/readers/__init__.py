"""Readers of CRSP's and Compustat's extracts."""
