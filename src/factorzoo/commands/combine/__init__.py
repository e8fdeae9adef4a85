"""The weights to hold, and the record of the same rule."""
