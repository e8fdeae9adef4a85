"""Evaluate the anomalies that remain after one or more scans."""
