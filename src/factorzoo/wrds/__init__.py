"""CRSP and Compustat extracts to a panel of characteristics."""
