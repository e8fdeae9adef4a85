"""Which stock-return anomalies to believe."""

__version__ = "0.1.0"
