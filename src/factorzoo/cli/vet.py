from factorzoo.cli.lines import shared
from factorzoo.cli.shell import Help

HELP = Help(
    """Give a verdict on one signal: real, new, and worth its costs?

    Judges it by how published anomalies did after publication. Give its returns, a stock-level
    signal, or only a quoted --mean and --t. It needs no other file, but only a --benchmark and a
    --zoo can show that it is new.
    """,
    {
        "candidate": "One series of long-short returns, or a stock-level signal.",
        "zoo": "Published anomalies' returns: a file, jkp or osap. [default: a shipped prior]",
        **shared("benchmark", "factors", "model", "catalog"),
        "as_of": "Use nothing later. [default: the last month]",
        "cost": "Its trading cost, % a month. [default: the catalog's or the sort's, else none]",
        **shared("min_premium"),
        "name": "The candidate's name.",
        "direction": "The claimed sign of its returns: 1 or -1.",
        **shared("start", "end"),
        "published": "The end of its backtest: later returns count as live.",
        "mean": "A quoted mean return, % a month.",
        "t": "Its t-statistic.",
        "sample_months": "Its sample's length. [default: published anomalies' median]",
        "tried": "The number of signals that it was picked from.",
        "trials": "Instead of --tried, those signals' returns.",
        **shared("id", "month", "returns", "timing", "returns_file", "prices"),
        "portfolio": "How to sort the stocks, high minus low; or a number of portfolios.",
        **shared("weight", "weight_cap", "breakpoints", "spread", "trade_cost"),
        **shared("unadjusted_price", "min_price"),
        "significance": "Level of the tests of the search and of the live record.",
        **shared("train_share", "nw_lags", "seed", "out", "export"),
    },
    argument=("candidate", "[CANDIDATE]"),
)
