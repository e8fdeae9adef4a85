"""Calendar grids, and evaluating variables on them."""

from collections.abc import Callable, Iterator, Mapping

import numpy as np
import polars as pl

from factorzoo.wrds.formulas import UNIT

BLOCK_ROWS = 250_000


def spans_to_grid(spans: pl.DataFrame, period: str) -> pl.DataFrame:
    """A row for each period from `first` to `last` of each span. A span becomes a `UNIT`."""
    periods = pl.int_ranges("first", pl.col("last") + 1).alias(period)
    return spans.with_row_index(UNIT).with_columns(periods).drop("first", "last").explode(period)


def month_grid(stock_months: pl.DataFrame) -> pl.DataFrame:
    """Every month from each stock's first to its last; `listed` marks those in the extract."""
    month = pl.col("month")
    spans = stock_months.group_by("permno").agg(first=month.min(), last=month.max()).sort("permno")
    rows = stock_months.with_columns(listed=True)
    grid = spans_to_grid(spans, "month")
    grid = grid.join(rows, on=["permno", "month"], how="left", maintain_order="left")
    return grid.with_columns(pl.col("listed").fill_null(False))


def evaluate(grid: pl.DataFrame, wanted: Mapping[str, pl.Expr]) -> pl.DataFrame:
    """A column for each formula, missing wherever it is not a finite number."""
    values = grid.lazy().select(**wanted)
    finite = (pl.when(pl.col(name).is_finite()).then(name) for name in wanted)
    # This engine computes a window that occurs many times in a regression only once.
    return values.select(finite).collect(engine="streaming")


def evaluate_by_stock(
    grid: pl.DataFrame,
    wanted: Mapping[str, pl.Expr],
    keep: pl.Series,
    more_columns: Callable[[slice], dict[str, pl.Series]],
) -> pl.DataFrame:
    """`evaluate` on the rows to keep, some stocks at a time so that working columns stay small."""
    return pl.concat(
        evaluate(grid[rows].with_columns(**more_columns(rows)), wanted).filter(keep[rows])
        for rows in _blocks(grid[UNIT])
    )


def _blocks(units: pl.Series) -> Iterator[slice]:
    numbers = units.to_numpy()
    starts = np.unique(np.searchsorted(numbers, numbers[::BLOCK_ROWS])).tolist()
    return map(slice, starts, [*starts[1:], len(numbers)])
