"""The options that say how to read a stock panel, or build one."""

from typing import Literal, get_args

from factorzoo.options.option import COLUMN, Option
from factorzoo.options.rules import (
    Choice,
    File,
    Number,
    Whole,
)

Timing = Literal["same-month", "lagged", "lead"]

PANEL = {
    "panel": Option(None, File(), "A row per stock and period. PANEL::columns=A,B picks signals."),
    "id": Option(None, COLUMN, "The panel's stock identifier."),
    "month": Option(None, COLUMN, "The panel's month."),
    "returns": Option(None, COLUMN, "The panel's return."),
    "timing": Option(
        None,
        Choice(*get_args(Timing)),
        "Required for a panel. same-month: a row's characteristics are from the end of "
        "its return's month. lagged: from the month before. lead: its return is next month's.",
    ),
    "returns_file": Option(None, File(), "A second file that holds the stocks' returns."),
    "prices": Option(
        None, File(), "Instead of returns, adjusted prices: a row per date, a column per stock."
    ),
    "weight": Option(None, COLUMN, "Market values to weight stocks by."),
    "unadjusted_price": Option(
        None, COLUMN, "Prices as quoted, not adjusted for splits, for the price filter."
    ),
    "min_price": Option(
        None,
        Number(0, hint="It is in dollars."),
        "Lowest lagged price kept. [default: 1, given a price column]",
        {"build-panel": "Least price at the end of the month before, in dollars."},
    ),
    "min_stocks": Option(30, Whole(3), "A period with fewer stocks is left out."),
}

EXTRACTS = {
    "crsp_monthly": Option(
        None, File(), "CRSP's monthly stock file: CIZ, legacy or tidyfinance's."
    ),
    "french": Option(None, File(), "Ken French's monthly factors: a file, or ff3."),
    "compustat": Option(None, File(), "Compustat's annual fundamentals."),
    "links": Option(None, File(), "The CRSP/Compustat link table."),
    "crsp_daily": Option(
        None, File(), "CRSP's daily stock file, for seven variables and bid-ask spreads."
    ),
    "french_daily": Option(None, File(), "French's daily three factors, for --crsp-daily."),
    "delistings": Option(
        None, File(), "CRSP's delistings: msedelist if a legacy file has no dlret, or stkdelists."
    ),
    "min_history": Option(
        2, Whole(0), "Least years in Compustat. With 0, stocks need no link to it."
    ),
    "missing_delisting_return": Option(
        None,
        Number(-1, 0, hint="It is a decimal, such as -0.3."),
        "Decimal return, such as -0.3, for a delisting for "
        "poor performance that has none. [default: fill in nothing]",
    ),
}
