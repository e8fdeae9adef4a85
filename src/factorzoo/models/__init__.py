"""Small factor models and portfolios of a zoo: selection, comparison and combination."""
