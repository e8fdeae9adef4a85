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
    "panel": Option(
        None, File(), "A file with a row per stock and period, and a column per signal."
    ),
    "id": Option(None, COLUMN, "The column that names the stock. [default: found by its name]"),
    "month": Option(None, COLUMN, "The column of months or dates. [default: found by its name]"),
    "returns": Option(None, COLUMN, "The column of stock returns. [default: found by its name]"),
    "timing": Option(
        None,
        Choice(*get_args(Timing)),
        "When a row's signals were known, which most panels must say. same-month: at the end "
        "of the period of that row's return. lagged: at the end of the period before. "
        "lead: at the end of the row's own period, and its return is the next period's.",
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
        "The lowest price at which a stock is bought. [default: 1, given a price column]",
        {"build-panel": "The lowest price kept, in dollars at the end of the month before."},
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
        2, Whole(0), "The years in Compustat that a stock needs. With 0, it needs no link."
    ),
    "missing_delisting_return": Option(
        None,
        Number(-1, 0, hint="It is a decimal, such as -0.3."),
        "Decimal return, such as -0.3, for a delisting for "
        "poor performance that has none. [default: fill in nothing]",
    ),
}
