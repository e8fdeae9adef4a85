"""The tables of a book of stocks: its records, positions, trades and exposures."""

from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from factorzoo.commands.combine.result import CombineResult
from factorzoo.commands.common.backtest import BacktestInput
from factorzoo.commands.common.costs import stated_costs
from factorzoo.errors import require
from factorzoo.methods.backtest.record import Record
from factorzoo.methods.combination.backtest import Combination
from factorzoo.numerics.arrays import Floats

if TYPE_CHECKING:
    from factorzoo.methods.combination.book import Book

UNKNOWN = "Unknown"
# Weights that cancel leave rounding errors of about this size.
_ROUNDING = 1e-12
_TRADES = ("change", "before", "now", "drifted", "after_drift")
_EXPOSURES = {
    **dict.fromkeys(("kind", "group"), pl.String),
    **dict.fromkeys(("long", "short", "net"), pl.Float64),
}


def no_stocks() -> dict[str, Any]:
    """The fields of a result whose series are no signals, or whose panel is not at hand."""
    return {
        "positions": pl.DataFrame(schema={"id": pl.String, "weight": pl.Float64}),
        "trades": pl.DataFrame(schema={"id": pl.String, **dict.fromkeys(_TRADES, pl.Float64)}),
        "exposures": pl.DataFrame(schema=_EXPOSURES),
        "book": None,
    }


def netted_records(
    book: "Book", given: BacktestInput, past: Combination, cost: float | None
) -> tuple[dict[str, Record], dict[str, Any]]:
    """The records of the netted trades, and the figures for `CombineResult.book`.

    Costs that the user states overrule the panel's, and say nothing about what netting saves.
    """
    records = past.records()
    figures: dict[str, Any] = {"netted": False, "unnetted_cost": None, "capacity": None}
    rows = records["combined"].rows
    if not rows.size or np.isfinite(stated_costs(given.series.names, cost, given.catalog)).any():
        return records, figures
    unnetted_cost = float((records["combined"].gross - records["combined"].net)[rows].mean())
    for name, weights in past.weights.items():
        records[name], capacity = book.netted(
            records[name], given.series.first, past.schedule.refits, weights * given.directions
        )
        if name == "combined" and np.isfinite(capacity):
            figures["capacity"] = capacity
    return records, figures | {"netted": True, "unnetted_cost": unnetted_cost}


def stock_fields(
    book: "Book",
    period: int,
    weights: Floats,
    earlier: CombineResult | None,
    figures: dict[str, Any],
) -> dict[str, Any]:
    """The same fields for a book with these signed weights on its signals in this period."""
    formation, stopped = book.market.formation, book.market.stopped(period)
    has_passed = period == book.period_after(None) < formation.realised
    if has_passed:  # Then it is known which of them came back.
        stopped &= np.isnan(book.market.returns_in(period))
    held, stopped_while_held = book.positions(period, weights, stopped)
    held[np.abs(held) < _ROUNDING] = 0.0
    present = np.flatnonzero(np.bincount(formation.stock, minlength=formation.stocks))
    ids = formation.ids(present)
    stocks = pl.DataFrame({"id": ids if ids.dtype.is_integer() else ids.cast(pl.String)})
    stocks = stocks.with_columns(weight=held[present], stock=present)
    named = pl.Series(stopped_while_held[present])
    if earlier:  # These come up in the trades.
        before = earlier.positions["id"].cast(pl.String).implode()
        named |= stocks["id"].cast(pl.String).is_in(before) & pl.Series(stopped[present])
    fields = no_stocks() | {
        "positions": stocks.filter(pl.col("weight") != 0).select("id", "weight").sort("id"),
        "exposures": _exposures(book, period, held),
        "book": {
            "held_in": _labels(book)[period],
            "has_passed": has_passed,
            "long_only": book.market.design.long_only,
            "stopped": stocks.filter(named)["id"].sort().to_list(),
            **figures,
        },
    }
    if earlier and earlier.book:
        fields["trades"] = _trades(book, period, stocks, earlier)
    return fields


def _labels(book: "Book") -> pl.Series:
    return book.market.formation.labels.cast(pl.String)


def _trades(
    book: "Book", period: int, stocks: pl.DataFrame, earlier: CombineResult
) -> pl.DataFrame:
    """A row per stock whose weight differs from the earlier run's, or has drifted from it."""
    assert earlier.book
    labels, then = _labels(book), earlier.book["held_in"]
    require(
        len(then) != len(labels[period]) or then <= labels[period],
        f"--previous has positions for {then}, which is after this run's, for {labels[period]}. "
        "Give an earlier run, or check --end.",
    )
    growth = book.growth(int((labels < then).sum()), period)
    now = stocks.select("id", now="weight", growth=pl.lit(growth[stocks["stock"].to_numpy()]))
    before = earlier.positions.select("id", before="weight")
    if before["id"].dtype.is_integer() != now["id"].dtype.is_integer():
        before, now = (frame.cast({"id": pl.String}) for frame in (before, now))
    return (
        now.join(before.cast({"id": now["id"].dtype}), "id", "full", coalesce=True)
        .with_columns(pl.col("before", "now").fill_null(0.0))
        .with_columns(drifted=pl.col("before") * pl.col("growth").fill_null(1.0))
        .with_columns(
            change=pl.col("now") - pl.col("before"), after_drift=pl.col("now") - pl.col("drifted")
        )
        .filter(pl.any_horizontal(pl.col("change", "after_drift").abs() > _ROUNDING))
        .sort(-pl.col("change").abs(), "id")
        .select("id", *_TRADES)
    )


def _exposures(book: "Book", period: int, held: Floats) -> pl.DataFrame:
    """The weight that is long and short in all, in each group, and times each stock's beta."""
    from factorzoo.methods.combination.exposures import betas, by_stock  # Slow to import.

    market = book.market
    columns = [market.formation.spec.group, market.design.country]
    columns += [column for column in market.design.neutral if market.is_labels(column)]
    groupings = {column: market.groups(column) for column in columns if column}
    if market.size_column:
        groupings["size"] = market.sizes
    loads = {("total", "All stocks"): np.ones(len(held))}
    for kind, grouping in groupings.items():
        codes = by_stock(market, grouping.codes, period)
        labels = [*enumerate(grouping.labels), (-1, UNKNOWN)]
        loads |= {
            (kind, label): codes == code for code, label in labels if held[codes == code].any()
        }
    slopes = betas(market, period)
    if np.isfinite(slopes[held != 0]).any():
        loads["beta", "Market"] = np.nan_to_num(slopes, nan=1.0)
    legs = np.array([np.maximum(held, 0), np.minimum(held, 0), held])
    rows = [(*key, *(legs @ load).tolist()) for key, load in loads.items()]
    return pl.DataFrame(rows, _EXPOSURES, orient="row")
