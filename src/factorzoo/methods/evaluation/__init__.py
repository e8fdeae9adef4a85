"""Prediction, portfolios and pricing tests for sets of factors, on arrays."""
