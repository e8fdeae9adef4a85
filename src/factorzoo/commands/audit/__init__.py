"""`factorzoo audit`: whether the best of many backtests is luck."""
