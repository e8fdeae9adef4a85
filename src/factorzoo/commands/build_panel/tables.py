"""The tables that describe a built panel."""

import polars as pl

from factorzoo.runs.result import left_out_table
from factorzoo.wrds import requirements
from factorzoo.wrds.panel import BuiltPanel, CheckedExtracts
from factorzoo.wrds.spreads import COLUMN as SPREAD
from factorzoo.wrds.variables import ALL


def left_out(inputs: CheckedExtracts, panel: BuiltPanel) -> pl.DataFrame:
    extracts = {requirements.MONTHLY: inputs.monthly}
    if inputs.accounting:
        extracts["Compustat"], extracts["the link table"] = inputs.accounting
    by_extract = [(f"rows of {name}", extract.left_out) for name, extract in extracts.items()]
    return left_out_table(
        (item, count, cause)
        for item, counts in [*panel.left_out.items(), *by_extract]
        for cause, count in counts.items()
    )


def by_year(panel: BuiltPanel) -> pl.DataFrame:
    """Each year's number of stocks, of stock-months, and of values of each variable."""
    names = [variable.name for variable in panel.built]
    return (
        panel.frame.group_by(year=pl.col("month").str.head(4).cast(pl.Int64))
        .agg(pl.col(names).count(), stock_months=pl.len(), stocks=pl.col("permno").n_unique())
        .sort("year")
        .cast({pl.UInt32: pl.Int64})
    )


def coverage(years: pl.DataFrame) -> pl.DataFrame:
    """The table of `by_year`, with a row for each variable and year."""
    rows = years.drop("stocks").unpivot(
        index=["year", "stock_months"], variable_name="name", value_name="available"
    )
    share = pl.col("available") / pl.col("stock_months")
    return rows.select("name", "year", "available", share=share)


def spreads(panel: BuiltPanel) -> pl.DataFrame:
    return (
        panel.frame.select(SPREAD, source=panel.spread_sources)
        .group_by("source")
        .agg(stock_months=pl.len().cast(pl.Int64), median=100 * pl.col(SPREAD).median())
        .sort("source")
        .cast({"source": pl.String})
    )


def variables(inputs: CheckedExtracts, panel: BuiltPanel) -> pl.DataFrame:
    frame, rows = panel.frame, []
    for variable in ALL:
        lacks = inputs.lacks(variable)
        share = None if lacks else frame[variable.name].count() / frame.height
        declared = {key: value for key, value in vars(variable).items() if key != "formula"}
        status = "not built" if lacks else "built" if share else "empty"
        rows.append(
            {**declared, "status": status, "coverage": share, "lacks": "; ".join(lacks) or None}
        )
    return pl.DataFrame(rows, schema_overrides={"coverage": pl.Float64, "lacks": pl.String})
