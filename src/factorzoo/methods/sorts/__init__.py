"""From a stock panel to positions, returns and costs."""
