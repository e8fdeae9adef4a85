"""The help lines that several commands share."""

_LINES = {
    "seed": "Seed of the random draws.",
    "out": "Write report.html, the tables and run.json here.",
    "export": "Also write latex (tables and a document), xlsx, pdf or png (commas).",
    "progress": "Show a progress bar in a terminal.",
    "factors": "The benchmark columns to use. [default: all]",
    "catalog": "Publication dates, themes and so on, by name. Repeat to merge.",
    "min_premium": "Smallest lasting return or alpha worth having, % a month. "
    "[default: a Sharpe ratio of 0.1 a year]",
    "start": "First month.",
    "end": "Last month.",
    "weight": "Market values to weight stocks by.",
    "significance": "Level of the multiple-testing hurdles.",
    "train_share": "Share of the months that sets the prior.",
    "nw_lags": "Newey-West lags. [default: 4 (months / 100)^(2/9), rounded down]",
    "zoo": "Monthly long-short returns: a file, or jkp or osap.",
    "benchmark": "Benchmark factors: a file, or capm, ff3, ff5, ff6, q5 or newb6. Repeat to join.",
    "q": "Largest expected false discovery rate (EFDR).",
    "max_size": "Largest group of anomalies tested together.",
    "max_groups": "Start no stage with more groups than this.",
    "threads": "Threads to use. [default: one per core]",
    "cluster": "Run on the Dask scheduler at this address.",
    "id": "The panel's stock identifier.",
    "month": "The panel's month.",
    "returns": "The panel's return.",
    "timing": "Required for a panel. same-month: a row's characteristics are from the end of "
    "its return's month. lagged: from the month before. lead: its return is next "
    "month's.",
    "returns_file": "A second file that holds the stocks' returns.",
    "unadjusted_price": "Prices as quoted, not adjusted for splits, for the price filter.",
    "min_price": "Lowest lagged price kept. [default: 1, given a price column]",
    "prices": "Instead of returns, adjusted prices: a row per date, a column per stock.",
    "weight_cap": "Cap the weights at this quantile, such as 0.8.",
    "breakpoints": "The stocks that set the breakpoints, as in exchange=NYSE. [default: all]",
    "spread": "Full bid-ask spreads, as fractions of the price. Trades pay half.",
    "trade_cost": "Without spreads, the cost in % of the value traded. [default: 0.2]",
    "cost": "Trading cost of each series, % a month. [default: the catalog's, else none]",
    "model": "A model to compare: capm, ff3, ff5, ff6, q5 or a file. Repeat for more; files "
    "given the same NAME form one model.",
}


def shared(*names: str) -> dict[str, str]:
    return {name: _LINES[name] for name in names}
