"""From stock-level signals to portfolios and net returns."""
