"""From Compustat's firm-years to CRSP's stock-months."""

import polars as pl

from factorzoo.wrds.grid import spans_to_grid
from factorzoo.wrds.variables.terms import CAP

JUNE, DECEMBER = 5, 11

# At the end of June of y, the fiscal year that ended in y − 1 takes over.
FISCAL_YEAR = ((pl.col("month") - JUNE) // 12 - 1).alias("_year")


def attach_firms(grid: pl.DataFrame, links: pl.DataFrame) -> tuple[pl.DataFrame, int]:
    """Add the `gvkey` linked at each month's end; count the stock-months that had a choice.

    Of several firms, the primary link wins, then the one that began last.
    """
    first, last = grid.select(first=pl.col("month").min(), last=pl.col("month").max()).row(0)
    ranked = (
        links.sort("primary", "first", "gvkey", descending=[True, True, False], nulls_last=True)
        .with_columns(
            pl.col("first").fill_null(first).clip(lower_bound=first),
            pl.col("last").fill_null(last).clip(upper_bound=last),
        )
        .filter(pl.col("first") <= pl.col("last"))
    )
    keys = ["permno", "month"]
    linked = (
        spans_to_grid(ranked, "month")
        .group_by(keys)
        .agg(pl.col("gvkey").first(), contested=pl.col("gvkey").n_unique() > 1)
    )
    grid = grid.join(linked, on=keys, how="left", maintain_order="left")
    return grid.drop("contested"), grid.filter("listed", "contested").height


def year_grid(grid: pl.DataFrame, reports: pl.DataFrame, min_history: int) -> pl.DataFrame:
    """A row for each year of each linked stock and firm, from the firm's first report on.

    It holds that year's report, the number of reports so far (`history`), December's market value
    and, for the firms that are in the sample in the June after, their `industry`.
    """
    reports = reports.rename({"year": "_year"}).with_columns(reported=True)
    spans = (
        grid.group_by("permno", "gvkey")
        .agg(last=FISCAL_YEAR.max())
        .join(reports.group_by("gvkey").agg(first=pl.col("_year").min()), on="gvkey")
        .filter(pl.col("first") <= pl.col("last"))
        .sort("permno", "gvkey")
    )
    years = (
        spans_to_grid(spans, "_year")
        .join(reports, on=["gvkey", "_year"], how="left", maintain_order="left")
        .join(_december_caps(grid), on=["permno", "_year"], how="left", maintain_order="left")
        .with_columns(history=pl.col("reported").is_not_null().cum_sum().over("permno", "gvkey"))
    )
    if "sic" not in grid.columns:
        return years
    june = grid.filter(pl.col("month") % 12 == JUNE, "eligible")
    keys = ["permno", "gvkey", "_year"]
    industries = june.select("permno", "gvkey", FISCAL_YEAR, industry=pl.col("sic") // 100)
    return years.join(industries, on=keys, how="left", maintain_order="left").with_columns(
        industry=pl.when(pl.col("history") >= min_history).then("industry")
    )


def attach_years(grid: pl.DataFrame, years: pl.DataFrame) -> pl.DataFrame:
    """Add each stock-month's `history`, and `year_row`, its row in the year grid."""
    keys = ["permno", "gvkey", "_year"]
    rows = years.select(*keys, "history").with_row_index("year_row")
    grid = grid.with_columns(FISCAL_YEAR).join(rows, on=keys, how="left", maintain_order="left")
    return grid.with_columns(pl.col("history").fill_null(0))


def _december_caps(grid: pl.DataFrame) -> pl.DataFrame:
    cap = CAP
    if "permco" in grid.columns:
        classes = CAP.sum().over("permco", "month", "common")
        cap = pl.when(CAP.is_null() | pl.col("permco").is_null()).then(CAP).otherwise(classes)
    december = grid.filter(pl.col("month") % 12 == DECEMBER)
    return december.select("permno", _year=pl.col("month") // 12, december_cap=cap)
