"""A signal and a table of prices, as a long panel and its returns.

Stocks are bought at the price of the signal's own date, and sold at that of the next.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from factorzoo.data.calendar import Frequency, frequency_of, numbered, starts_of
from factorzoo.data.files import limits
from factorzoo.data.files.cells import read_cells
from factorzoo.data.files.headers import is_unnamed
from factorzoo.data.files.sources import renaming
from factorzoo.data.files.tables import Table
from factorzoo.data.panels.columns import Columns
from factorzoo.data.panels.keys import stock_codes
from factorzoo.data.panels.layout import ID_NAMES, MONTH_NAMES, PanelSpec, key_columns
from factorzoo.data.panels.periods import (
    LONGEST_CLOSURE,
    check_not_earlier,
    day_numbers,
    panel_frequency,
)
from factorzoo.errors import InputError, listed, require
from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.options.panels import Timing

RETURN = "return from prices"

_UNNAMED_SERIES = "unnamed series"
_PRICE_NAMES = ("adj_close", "adjusted", "adjusted_close", "close", "price")
# A weekend with a holiday on either side.
_STALE_DAYS = 4


@dataclass(frozen=True, eq=False)
class Prices:
    """`values` is stocks × days, with the days in order."""

    table: Table
    stocks: pl.Series
    days: Ints
    values: Floats

    @classmethod
    def read(cls, table: Table, spec: PanelSpec) -> Self:
        """A column of dates and one per stock; or a row per stock and date."""
        table.source.allow("columns")
        date = _date_column(table, spec)
        stock = table.find(*filter(None, [spec.id]), *ID_NAMES)
        # A ticker may be called ID, but then its column holds prices.
        is_long = stock and not _holds_decimals(table, stock)
        cells = _pivoted(table, str(stock), date) if is_long else _wide(table, date)
        cells = cells.drop_nulls(date).sort(date)
        if cells[date].is_duplicated().any():
            cells = cells.unique(maintain_order=True)
        repeated = cells[date].filter(cells[date].is_duplicated()).unique()
        require(
            repeated.is_empty(),
            f"{table.label} has several prices for {listed(repeated, 3)}. Keep each day's last.",
        )
        require(cells.height > 1, f"{table.label} needs prices on two dates or more.")
        stocks = cells.drop(date)
        prices = cls(
            table, pl.Series(stocks.columns), day_numbers(cells[date]), stocks.to_numpy().T
        )
        prices._check()
        return prices

    def _check(self) -> None:
        stocks, days = np.nonzero(self.values <= 0)
        if not len(stocks):
            return
        codes = np.unique(self.values[stocks, days])
        remedy = "Give prices adjusted for splits and dividends, or returns with --returns-file."
        if len(codes) <= 3:
            written = ",".join(f"{code:g}" for code in codes)
            remedy = (
                f"If it means no price, say so: {self.table.source.spelled('missing', written)}."
            )
        raise InputError(
            f"{self.table.label} has prices of 0 or less for "
            f"{listed(self.stocks.gather(np.unique(stocks)), 4)}, such as "
            f"{self.values[stocks[0], days[0]]:g} on {self.days[days[0]].astype('M8[D]')}. {remedy}"
        )

    def returns_between(self, trades: Ints) -> Floats:
        """Stocks × trades: the return since the trade before. A trade is a day's index, or −1.

        A stock needs a price on the day it is bought. It is sold at its last price up to the next.
        """
        returns = np.full((len(self.values), len(trades)), np.nan)
        for at in np.flatnonzero((trades[:-1] >= 0) & (trades[1:] > trades[:-1])):
            held = self.values[:, trades[at + 1] : trades[at] : -1]
            last = held[np.arange(len(held)), np.isfinite(held).argmax(axis=1)]
            returns[:, at + 1] = last / self.values[:, trades[at]] - 1
        return returns


def _date_column(table: Table, spec: PanelSpec) -> str:
    dated = (name for name, kind in table.schema.items() if kind.is_temporal())
    named = table.find(*filter(None, [spec.month]), *MONTH_NAMES)
    return named if named and not _holds_decimals(table, named) else next(dated, table.columns[0])


def _holds_decimals(table: Table, column: str) -> bool:
    return bool((table.sample(column).cast(pl.Float64, strict=False) % 1 > 0).any())


def _wide(table: Table, date: str) -> pl.DataFrame:
    names = {name: name for name in table.columns if name != date and not is_unnamed(name)}
    if table.source.columns:
        names = {table.column(old): new for old, new in renaming(table.source.columns).items()}
    require(names, f"{table.label} needs a column of dates, and a column for each stock.")
    keys, values = read_cells(table, [date], list(names))
    numbers = map(pl.Series, names.values(), values)
    return pl.DataFrame([table.dates(keys[date]), *numbers])


def _pivoted(table: Table, stock: str, date: str) -> pl.DataFrame:
    picked = [table.column(name) for name in renaming(table.source.columns or ())]
    price = next((name for name in picked if name not in (stock, date)), table.find(*_PRICE_NAMES))
    require(price, f"{table.label}: `columns` must name the column of prices.")
    keys, (values,) = read_cells(table, [stock, date], [str(price)])
    columns = keys[stock].cast(pl.String), table.dates(keys[date]), pl.Series(price, values)
    rows = pl.DataFrame(columns).drop_nulls().drop_nans().unique()
    repeated = rows.filter(rows.select(stock, date).is_duplicated())
    require(
        repeated.is_empty(),
        f"{table.label} has several prices a day for {listed(repeated[stock].unique().sort(), 3)}. "
        "Keep each day's last.",
    )
    cells = rows[stock].n_unique() * rows[date].n_unique()
    limits.check_limit(table.label, cells, limits.MAX_RETURNS, "days × stocks")
    return rows.pivot(stock, index=date, values=price, sort_columns=True)


def long_signal(table: Table, spec: PanelSpec, prices: Prices) -> tuple[Table, PanelSpec]:
    """The signal with a row per stock and date, and its keys. A wide one has a column per stock."""
    date = table.column(spec.month) if spec.month else _date_column(table, spec)
    others = [name for name in table.columns if name != date]
    priced = prices.stocks.str.strip_suffix(".0").to_list()
    if not spec.id and 2 * len(set(others) & set(priced)) >= min(len(others), len(priced)) > 1:
        rows = _wide(table, date).unpivot(index=date, variable_name="stock", value_name="signal")
        source = replace(table.source, columns=None, missing=None)
        long = Table(source, rows.drop_nans().lazy())
        return long, replace(spec, id="stock", month=date)
    holds_stocks = (name for name in others if table.sample(name).is_in(priced).any())
    stock = spec.id or table.find(*ID_NAMES) or next(holds_stocks, None)
    require(
        stock,
        f"{table.label} names none of the stocks of {prices.table.label} "
        f"({listed(prices.stocks, 3)}), in its header or in a column. Use the same names in both.",
    )
    stock, date = key_columns(table, replace(spec, id=stock, month=date))
    if _UNNAMED_SERIES in others and not table.source.columns:
        table = replace(table, frame=table.frame.rename({_UNNAMED_SERIES: "signal"}))
    return table, replace(spec, id=stock, month=date)


class PriceReturns(NamedTuple):
    """A table of returns, how its rows are timed against the signal's, and what users must know."""

    columns: Columns
    timing: Timing
    alerts: list[str]


def returns_for(signal: Columns, prices: Prices) -> PriceReturns:
    """The returns from each of the signal's dates to the next."""
    frequency = panel_frequency(signal.dates, stock_codes([signal])[0])
    own = frequency_of(prices.days)
    require(
        own in ("daily", frequency),
        f"{signal.table.label} is {frequency}, but {prices.table.label} is {own}. Give prices "
        "that are daily, or on the signal's dates.",
    )
    days = np.sort(day_numbers(signal.dates.unique()))
    alerts: list[str] = []
    if frequency == "daily":
        dates, returns = prices.days, prices.returns_between(np.arange(len(prices.days)))
        returns[:, 1:][:, np.diff(dates) > LONGEST_CLOSURE] = np.nan
        return PriceReturns(_long(prices, dates, returns), "same-month", alerts)
    if frequency == "monthly" and own == "daily" and _are_month_labels(days):
        days = starts_of(numbered(days, frequency) + 1, frequency) - 1
        alerts.append(
            "Its dates are all the first of a month, so each was taken for the end of that month. "
            "If the signal is known on the first, date it the day before."
        )
    if own == frequency and not (own == "monthly" and _are_month_labels(prices.days)):
        check_not_earlier(prices.days, days, frequency, prices.table.label, signal.table.label)
    dates, trades = _trades(days, prices.days, frequency, daily=own == "daily")
    returns = prices.returns_between(trades)
    # Held from the start of one month to the start of the next, a return is the first month's.
    if frequency == "monthly" and not _are_month_labels(days) and np.median(_day_of(days)) < 14:
        return PriceReturns(_long(prices, dates[:-1], returns[:, 1:]), "lagged", alerts)
    return PriceReturns(_long(prices, dates, returns), "same-month", alerts)


def _day_of(days: Ints, frequency: Frequency = "monthly") -> Ints:
    """Each day's place in its month or week, from 0."""
    return days - starts_of(numbered(days, frequency), frequency)


def _are_month_labels(days: Ints) -> bool:
    return not _day_of(days).any()


def _trades(signal: Ints, quoted: Ints, frequency: Frequency, daily: bool) -> tuple[Ints, Ints]:
    """For each period of the prices, a date within it and the index of the day traded, or −1."""
    periods = np.arange(numbered(quoted, frequency)[0] - 1, numbered(quoted, frequency)[-1] + 1)
    starts, ends = starts_of(periods, frequency), starts_of(periods + 1, frequency) - 1
    due = ends
    if daily:
        latest = signal[np.maximum(np.searchsorted(signal, ends, side="right") - 1, 0)]
        usual = np.minimum(starts + _day_of(signal, frequency).max(), ends)
        due = np.where((starts <= latest) & (latest <= ends), latest, usual)
    trades = np.searchsorted(quoted, due, side="right") - 1
    traded = (trades >= 0) & (quoted[trades] >= (due - _STALE_DAYS if daily else starts))
    return np.where(traded, np.maximum(quoted[trades], starts), due), np.where(traded, trades, -1)


def _long(prices: Prices, days: Ints, returns: Floats) -> Columns:
    # One stock keeps its empty rows, so that every date is in the calendar.
    stock, day = np.nonzero(np.isfinite(returns) | (np.arange(len(returns)) == 0)[:, None])
    source = replace(prices.table.source, columns=None, missing=None)
    table = Table(source, pl.LazyFrame({RETURN: returns[stock, day]}))
    dates = pl.Series("date", days.astype("M8[D]")).gather(day)
    return Columns(table, prices.stocks.gather(stock).alias("stock"), dates)
