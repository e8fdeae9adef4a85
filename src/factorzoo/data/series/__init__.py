"""Tables of return series as checked arrays."""
