"""A zoo as one portfolio."""
