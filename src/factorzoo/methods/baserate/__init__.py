"""The anomaly base rate of Chinco, Neuhierl and Weber (2019), on arrays."""
