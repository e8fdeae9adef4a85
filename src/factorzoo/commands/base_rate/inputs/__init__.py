"""From a stock panel, or from long-short returns, to a zoo of monthly slopes."""
