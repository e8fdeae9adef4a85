"""Audits of format 2 knew no holdout, direction or blend, and kept no series."""

import polars as pl

from factorzoo.runs.older.stored import StoredRun

_LIKE_LONG_ONLY = "excess returns, though they move as long-only portfolios do"
_ASSUMED = {
    "excess returns": "This takes the returns to be long-short, or in excess of the risk-free "
    "rate.",
    _LIKE_LONG_ONLY: "But the trials move together as long-only portfolios do, so this may be "
    "just the risk-free rate and the market's premium: test them against a benchmark.",
}


def convert(run: StoredRun) -> None:
    run.add_columns("trials", direction=pl.Int64, blend=pl.Boolean)
    if assumed := run.settings.get("assumed"):
        run.values["assumptions"] = (_ASSUMED[assumed],)
