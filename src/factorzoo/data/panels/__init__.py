"""Tables of stocks as checked arrays."""
