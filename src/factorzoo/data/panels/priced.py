"""A signal beside a table of prices, as a panel and its returns.

Stocks are bought at the price of the signal's own date. A weekly or monthly signal earns the change
in price to its next date. Any other signal earns each day's change.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from factorzoo.data.calendar import Frequency, frequency_of, numbered, starts_of
from factorzoo.data.files.headers import levels_of
from factorzoo.data.files.tables import Table
from factorzoo.data.panels.columns import Columns
from factorzoo.data.panels.keys import stock_codes
from factorzoo.data.panels.layout import ID_NAMES, PanelSpec, key_columns
from factorzoo.data.panels.matrix_keys import MatrixColumns
from factorzoo.data.panels.periods import (
    LONGEST_CLOSURE,
    check_not_earlier,
    day_numbers,
    panel_frequency,
)
from factorzoo.data.panels.prices import Prices
from factorzoo.data.panels.signal_dates import day_of, follows_calendar, next_trading_days
from factorzoo.data.panels.wide import Matrix, date_column, read_matrix
from factorzoo.errors import listed, require
from factorzoo.numerics.arrays import Ints
from factorzoo.options.panels import Timing

RETURN = "return from prices"

_UNNAMED_SERIES = "unnamed series"
# A weekend with a holiday on either side.
_STALE_DAYS = 4
# A month's holding that starts before this day lies mostly in that month, and is called by it.
_MID_MONTH = 14


def read_signal(
    table: Table, spec: PanelSpec, prices: Prices
) -> tuple[Table | MatrixColumns, PanelSpec]:
    """A long signal as it is, or a wide one's cells as rows; and the names of the keys."""
    date = table.column(spec.month) if spec.month else date_column(table, spec)
    others = [name for name in table.columns if name != date]
    priced = prices.stocks.str.strip_suffix(".0").to_list()
    named = {level for name in others for level in levels_of(name)}
    if not spec.id and 2 * len(named & set(priced)) >= min(len(others), len(priced)) > 1:
        matrix = read_matrix(table, date, infinite=True)
        require(len(matrix.days), f"{table.label} has no values. Export it again.")
        cells = MatrixColumns(table, "signal", matrix, compact=True)
        return cells, replace(spec, id="stock", month=date)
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
    signal_alerts: list[str]
    price_alerts: list[str]


def returns_for(signal: Columns, prices: Prices) -> PriceReturns:
    """The returns that the signal's stocks go on to earn."""
    frequency = _frequency_held(signal, prices)
    price_alerts = prices.check_adjusted()
    if frequency == "daily":
        schedule = _Schedule(prices.days, np.arange(len(prices.days)), "same-month", [])
    else:
        schedule = _schedule(signal, prices, frequency)
    dates, (returns, halts) = schedule.dates, prices.returns_between(schedule.trades)
    if frequency == "daily":
        returns[1:][np.diff(dates) > LONGEST_CLOSURE] = np.nan
    if schedule.timing == "lagged":
        dates, returns = dates[:-1], returns[1:]
    if halts:
        price_alerts.append(
            f"Stocks that stopped trading and came back within a year: {halts:,} times. The whole "
            "move counts for the portfolio that held the stock when it stopped."
        )
    rows = MatrixColumns(prices.table, RETURN, Matrix(prices.stocks, dates, returns), compact=False)
    return PriceReturns(rows, schedule.timing, schedule.alerts, price_alerts)


def _frequency_held(signal: Columns, prices: Prices) -> Frequency:
    dates, stocks = signal.axes[1], signal.owners(stock_codes([signal])[0])
    frequency, quoted = panel_frequency(dates, stocks), frequency_of(prices.days)
    if quoted == "daily" and not follows_calendar(dates, stocks, frequency, prices.days):
        return "daily"
    require(
        quoted in ("daily", frequency),
        f"{signal.table.label} is {frequency}, but {prices.table.label} is {quoted}. Give prices "
        "that are daily, or on the signal's dates.",
    )
    return frequency


class _Schedule(NamedTuple):
    """For each period, a date within it and the index of the day traded, or −1."""

    dates: Ints
    trades: Ints
    timing: Timing
    alerts: list[str]


def _schedule(signal: Columns, prices: Prices, frequency: Frequency) -> _Schedule:
    """When a weekly or monthly signal is traded."""
    days = np.sort(day_numbers(signal.axes[1].unique()))
    daily, monthly = frequency_of(prices.days) == "daily", frequency == "monthly"
    labelled = monthly and _are_month_labels(days)
    alerts: list[str] = []
    if labelled and daily:
        days, alerts = _days_of_labels(days, signal.table, prices)
    if not daily and not (monthly and _are_month_labels(prices.days)):
        check_not_earlier(prices.days, days, frequency, prices.table.label, signal.table.label)
    starts_early = monthly and (daily or not labelled) and np.median(day_of(days)) < _MID_MONTH
    dates, trades = _trades(days, prices.days, frequency, daily)
    return _Schedule(dates, trades, "lagged" if starts_early else "same-month", alerts)


def _are_month_labels(days: Ints) -> bool:
    return not day_of(days).any()


def _days_of_labels(days: Ints, signal: Table, prices: Prices) -> tuple[Ints, list[str]]:
    """The days on which to trade a signal whose dates are all the first of a month."""
    if signal.source.shift == 0:
        return next_trading_days(days, prices.days), []
    alert = (
        "Its dates are all the first of a month, so each was taken for the end of that month. If "
        "the signal is known by the month's first close, and can be traded at it, say so: "
        f"{signal.source.spelled('shift', '0')}."
    )
    return starts_of(numbered(days, "monthly") + 1, "monthly") - 1, [alert]


def _trades(signal: Ints, quoted: Ints, frequency: Frequency, daily: bool) -> tuple[Ints, Ints]:
    """The dates and trades of a `_Schedule`, for each period of the prices."""
    periods = np.arange(numbered(quoted, frequency)[0] - 1, numbered(quoted, frequency)[-1] + 1)
    starts, ends = starts_of(periods, frequency), starts_of(periods + 1, frequency) - 1
    due = ends
    if daily:
        latest = signal[np.maximum(np.searchsorted(signal, ends, side="right") - 1, 0)]
        usual = np.minimum(starts + day_of(signal, frequency).max(), ends)
        due = np.where((starts <= latest) & (latest <= ends), latest, usual)
    trades = np.searchsorted(quoted, due, side="right") - 1
    traded = (trades >= 0) & (quoted[trades] >= (due - _STALE_DAYS if daily else starts))
    return np.where(traded, np.maximum(quoted[trades], starts), due), np.where(traded, trades, -1)
