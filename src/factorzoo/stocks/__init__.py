"""Streams a stock panel through a method."""
