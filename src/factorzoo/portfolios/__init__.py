"""Sorted portfolios as weights by stock and period: returns, turnover and costs."""
