"""Zoos, panels and experiments whose truth is known."""
