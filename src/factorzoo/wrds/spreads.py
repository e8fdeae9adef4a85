"""The cost of trading each stock: its full bid-ask spread, as a share of its price."""

from collections.abc import Collection
from typing import NamedTuple

import polars as pl
from polars import col as c

from factorzoo.wrds.formulas import log, trailing_sum
from factorzoo.wrds.reductions import NextDayProducts
from factorzoo.wrds.requirements import DAILY, MONTHLY, Need
from factorzoo.wrds.variables.daily import QUOTED_SPREAD, SPREAD

COLUMN = "bid_ask_spread"
# One month's estimate is mostly noise, which the floor at zero would turn into a cost.
ESTIMATE_MONTHS, ESTIMATE_PAIRS = 12, 40

_CLOSE_OVER_MIDRANGE = log(c.price) - (log(c.high) + log(c.low)) / 2
# Yesterday's close is taken from today's return, so that splits and dividends do not count.
RANGES = NextDayProducts("ranges", (_CLOSE_OVER_MIDRANGE, _CLOSE_OVER_MIDRANGE - c.ret.log1p()))


class SpreadMeasure(NamedTuple):
    name: str
    extract: str
    fields: tuple[str, ...]
    formula: pl.Expr


def _from_ranges() -> pl.Expr:
    """Abdi and Ranaldo (2017): a close lies half a spread from the middle of the day's range.

    With log close c and mid-range η, spread² = 4 × the mean of (c − η)(c − η of the next day).
    """
    pairs, products = (trailing_sum(pl.col(name), ESTIMATE_MONTHS, 1) for name in RANGES.columns)
    return pl.when(pairs >= ESTIMATE_PAIRS).then((4 * products / pairs).clip(0).sqrt())


# A stock-month gets the first of these that it has.
MEASURES = (
    SpreadMeasure("daily quotes", DAILY, ("bid", "ask"), SPREAD.fit.mean()),
    SpreadMeasure("month-end quotes", MONTHLY, ("bid", "ask"), QUOTED_SPREAD),
    SpreadMeasure("daily highs and lows", DAILY, ("price", "high", "low"), _from_ranges()),
)


def possible(given: Collection[Need]) -> list[SpreadMeasure]:
    """The measures for which the extracts have the fields."""
    return [m for m in MEASURES if all(Need(m.extract, field) in given for field in m.fields)]


def first_known(values: pl.DataFrame) -> pl.DataFrame:
    """Each row's spread and its `source`, from a column for each of the `possible` measures."""
    names = [measure.name for measure in MEASURES if measure.name in values.columns]
    sources = pl.Enum([*(measure.name for measure in MEASURES), "none"])
    found = (pl.when(pl.col(name).is_not_null()).then(pl.lit(name, sources)) for name in names)
    return values.with_columns(
        pl.coalesce(*names, pl.lit(None, pl.Float64)).alias(COLUMN),
        source=pl.coalesce(*found, pl.lit("none", sources)),
    ).select(COLUMN, "source")
