"""Textbook statistics on arrays, each written once."""
