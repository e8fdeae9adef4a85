"""Runs of earlier formats, converted as they are loaded. Nothing else knows of those formats."""
