"""One schedule of refits, one way to hold, and one record."""
