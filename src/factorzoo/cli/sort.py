from factorzoo.cli.lines import shared
from factorzoo.cli.shell import Help

HELP = Help(
    """Sort stocks on a signal: what does it earn after costs?

    Gives the long-short return before and after trading costs, where it lives, and whether the
    design matters. Takes one signal or hundreds, by month, week or day.
    """,
    {
        "panel": "A row per stock and period. PANEL::columns=A,B picks signals.",
        **shared("id", "month", "returns", "timing", "returns_file", "prices"),
        "portfolio": "How to sort the stocks, or a number of portfolios.",
        **shared("weight", "weight_cap", "breakpoints", "unadjusted_price", "min_price"),
        "min_stocks": "A period with fewer stocks is not sorted.",
        **shared("spread", "trade_cost"),
        "size": "Sizes, for size groups. [default: --weight]",
        "group": "Labels such as sectors, for a sort that is neutral to them.",
        "within": "A column to sort on first, for a conditional double sort.",
        "controls": "Columns for the Fama-MacBeth regressions. [default: the log of size]",
        "designs": "Rerun over the choices of design that the columns allow.",
        **shared("benchmark", "factors", "model", "start", "end", "significance", "nw_lags"),
        **shared("threads", "progress", "out", "export"),
    },
    argument=("panel", "PANEL"),
)
