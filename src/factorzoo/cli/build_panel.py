from factorzoo.cli.lines import shared
from factorzoo.cli.shell import Help

HELP = Help(
    """Build 85 predictors from CRSP and Compustat extracts.

    With --out DIR, writes DIR/panel.parquet, which sort and base-rate read with no further options.
    """,
    {
        "crsp_monthly": "CRSP's monthly stock file, legacy, CIZ or tidyfinance's.",
        "french": "Ken French's monthly factors: a file, or ff3.",
        "compustat": "Compustat's annual fundamentals.",
        "links": "The CRSP/Compustat link table.",
        "crsp_daily": "CRSP's daily stock file, for seven variables and bid-ask spreads.",
        "french_daily": "French's daily three factors, for --crsp-daily.",
        "delistings": "CRSP's delistings: msedelist if a legacy file has no dlret, or stkdelists.",
        **shared("start", "end"),
        "min_price": "Least price at the end of the month before, in dollars.",
        "min_history": "Least years in Compustat. With 0, stocks need no link to it.",
        "missing_delisting_return": "Decimal return, such as -0.3, for a delisting for "
        "poor performance that has none. [default: fill in nothing]",
        **shared("out", "export", "progress"),
    },
    argument=("crsp_monthly", "CRSP_MONTHLY"),
    required=("french",),
)
