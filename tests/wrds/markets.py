"""Tiny extracts, written out so that the answers can be worked out by eye."""

from datetime import date

import numpy as np
import polars as pl

from factorzoo import build_panel

RF = 0.001


def month_ends(first, count):
    start = date.fromisoformat(f"{first}-01")
    return [pl.Series([start]).dt.offset_by(f"{i}mo").dt.month_end()[0] for i in range(count)]


def stock(permno=1, first="2000-01", months=6, **columns):
    usual = {"ret": 0.01, "prc": 10.0, "shrout": 1000.0, "shrcd": 10, "exchcd": 1, "siccd": 2834}
    usual["dlret"] = pl.Series([None] * months, dtype=pl.Float64)
    return pl.DataFrame({"permno": permno, "date": month_ends(first, months), **usual, **columns})


def reports(gvkey="001000", **at_by_date):
    """reports(y1999_12=100) is a report with assets of 100 for the year to December 1999."""
    dates = [month_ends(name[1:].replace("_", "-"), 1)[0] for name in at_by_date]
    return pl.DataFrame({"gvkey": gvkey, "datadate": dates, "at": map(float, at_by_date.values())})


def link(gvkey="001000", permno=1, begins="19900101", ends="E", linkprim="P"):
    columns = {"gvkey": gvkey, "lpermno": permno, "linkdt": begins, "linkenddt": ends}
    return pl.DataFrame({**columns, "linktype": "LC", "linkprim": linkprim})


_MARKET = np.random.default_rng(0).normal(0, 0.04, 120)
FRENCH = pl.DataFrame({"date": month_ends("1998-01", 120), "Mkt-RF": _MARKET, "RF": RF})


def build(monthly, **options):
    usual = {"french": FRENCH, "min_history": 2 if "compustat" in options else 0}
    return build_panel(monthly, **{**usual, **options})


def by_month(result, column):
    return dict(result.panel.select("month", column).rows())


def causes(result):
    return dict(result.left_out.select("reason", "count").rows())
