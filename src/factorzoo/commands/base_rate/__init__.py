"""The anomaly base rate, from a stock panel or from long-short returns."""
