"""Compustat's annual fundamentals, and the table that links its firms to CRSP's stocks."""

from collections.abc import Sequence

import polars as pl

from factorzoo.data.files.months import month_of
from factorzoo.data.files.sources import Input
from factorzoo.errors import listed, require
from factorzoo.wrds.readers.extracts import (
    Extract,
    collapse_repeats,
    find_columns,
    keep_rows,
    open_extract,
    permnos,
    require_filled,
    typed_batches,
)

REPORT_KEYS = ("gvkey", "datadate")
REPORT_FILTERS = {
    "indfmt": ["INDL"],
    "datafmt": ["STD"],
    "consol": ["C"],
    "popsrc": ["D"],
    "curcd": ["USD"],
}
LINK_KEYS = ("gvkey", "lpermno", "linkdt", "linkenddt")
LINK_FILTERS = {"linktype": ["LU", "LC"], "linkprim": ["P", "C"]}

# Spreadsheets and CSV readers turn 001004 into 1004 or 1004.0.
_GVKEY = pl.col("gvkey").str.strip_suffix(".0").str.zfill(6)
# A month's last trading day is at most this many days before the next month's first day.
_DAYS_TO_NEXT_MONTH = 4


def read_compustat(given: Input, items: Sequence[str]) -> Extract:
    """One row for each `gvkey` and `year`: the last report that ends in that calendar year."""
    table = open_extract(given)
    names = {name: name for name in (*REPORT_KEYS, *REPORT_FILTERS, *items)}
    columns, absent = find_columns(table, names, REPORT_KEYS)
    present = [item for item in items if item in columns]
    require(
        present,
        f"{table.label} has none of the annual items {listed(items)}. Give Compustat's annual "
        "fundamentals (funda), not the quarterly ones.",
    )
    batches = typed_batches(table, columns, dates=["datadate"], text=["gvkey", *REPORT_FILTERS])
    rows = pl.concat(batches).with_columns(_GVKEY)
    require_filled(table.label, rows, REPORT_KEYS)
    rows, left_out = keep_rows(rows, REPORT_FILTERS)
    filled = rows.filter(pl.any_horizontal(pl.col(present).is_not_null()))
    reports = collapse_repeats(table.label, filled, REPORT_KEYS)
    yearly = (
        reports.with_columns(year=pl.col("datadate").dt.year().cast(pl.Int64))
        .unique(["gvkey", "year"], keep="last", maintain_order=True)
        .drop("datadate")
    )
    left_out |= {
        "every item is blank": rows.height - filled.height,
        "repeats of another row": filled.height - reports.height,
        "a later report ends in the same calendar year": reports.height - yearly.height,
    }
    # It is often blank, so external finance is still of use without it.
    without_dlcch = absent.pop("dlcch", None)
    if without_dlcch:
        yearly = yearly.with_columns(dlcch=pl.lit(None, pl.Float64))
    extract = Extract(yearly, table.provenance("Compustat annual"), absent, left_out)
    if without_dlcch and "dltis" in present:
        return extract.warned(
            f"{table.label} has no column dlcch, so external_finance leaves out short-term debt."
        )
    return extract


def read_links(given: Input) -> Extract:
    """Each link with the `first` and `last` month at whose end it holds; missing if open."""
    table = open_extract(given)
    names = {name: name for name in (*LINK_KEYS, *LINK_FILTERS)}
    if not table.find("lpermno") and table.find("permno"):
        names["lpermno"] = "permno"
    columns, absent = find_columns(table, names, LINK_KEYS)
    dates, text = ["linkdt", "linkenddt"], ["gvkey", *LINK_FILTERS]
    rows = pl.concat(typed_batches(table, columns, dates=dates, text=text))
    primary = pl.col("linkprim") == "P" if "linkprim" in columns else pl.lit(True)
    rows, left_out = keep_rows(rows.with_columns(primary=primary), LINK_FILTERS)
    links = rows.drop_nulls(["gvkey", "lpermno"])
    links = links.select(
        _GVKEY,
        "primary",
        permno=permnos(table.label, links["lpermno"]),
        first=month_of(pl.col("linkdt")),
        last=month_of(pl.col("linkenddt") + pl.duration(days=_DAYS_TO_NEXT_MONTH)) - 1,
    )
    left_out["no gvkey or no permno"] = rows.height - links.height
    warning = f"{table.label} has no column {listed(absent)}, so no link is left out by it."
    provenance = table.provenance("CRSP/Compustat links")
    return Extract(links, provenance, absent, left_out, (warning,) if absent else ())
