"""`factorzoo build-panel`: from CRSP and Compustat extracts to a panel of stocks."""
