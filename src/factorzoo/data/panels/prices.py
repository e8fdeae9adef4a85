"""A table of prices, and what a stock earns between two of its dates."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import polars as pl

from factorzoo.data.calendar import NOUNS, frequency_of, numbered
from factorzoo.data.files import limits
from factorzoo.data.files.cells import read_cells
from factorzoo.data.files.months import format_month
from factorzoo.data.files.sources import renaming
from factorzoo.data.files.tables import Table
from factorzoo.data.panels import splits
from factorzoo.data.panels.keys import in_order_of_codes
from factorzoo.data.panels.layout import ID_NAMES, PanelSpec
from factorzoo.data.panels.periods import day_numbers
from factorzoo.data.panels.return_checks import LARGEST_TYPICAL_MOVE
from factorzoo.data.panels.wide import Matrix, date_column, holds_decimals, read_matrix
from factorzoo.errors import InputError, listed, require
from factorzoo.numerics.arrays import Floats, Ints

# A stock that trades again within this many days was halted. After that it counts as a new one.
LONGEST_HALT = 366

_PRICE_NAMES = ("adj_close", "adjusted", "adjusted_close", "close", "price")
_SAMPLED_STOCKS = 200
# A price is high from this quantile of the day's prices on.
_HIGH_PRICE = 0.75


class Earned(NamedTuple):
    """Returns as trades × stocks, and how many of them run across a halt."""

    returns: Floats
    halts: int


@dataclass(frozen=True, eq=False)
class Prices:
    """`values` is days × stocks. The days are in order, and each has a price of some stock."""

    table: Table
    stocks: pl.Series
    days: Ints
    values: Floats

    @classmethod
    def read(cls, table: Table, spec: PanelSpec, end: int | None = None) -> Self:
        """A column per stock, or a row per stock and date. Prices after the month `end` go."""
        table.source.allow("columns", "values")
        date = date_column(table, spec)
        stock = table.find(*filter(None, [spec.id]), *ID_NAMES)
        # A ticker may be called ID, but then its column holds prices.
        if stock and not holds_decimals(table, stock):
            matrix = _pivoted(table, stock, date)
        else:
            matrix = read_matrix(table, date, _PRICE_NAMES)
        days = len(matrix.days)
        require(days > 1, f"{table.label} needs prices on two dates or more.")
        if end is not None:
            days = int(np.count_nonzero(numbered(matrix.days, "monthly") <= end))
            require(
                days > 1,
                f"{table.label} has no two dates up to {format_month(end)}. Give a later --end.",
            )
        prices = cls(table, matrix.stocks, matrix.days[:days], matrix.values[:days])
        prices._check_positive()
        return prices

    def _check_positive(self) -> None:
        if np.fmin.reduce(self.values, axis=None) > 0:
            return
        days, stocks = np.nonzero(self.values <= 0)
        codes = np.unique(self.values[days, stocks])
        remedy = "Give prices adjusted for splits and dividends, or returns with --returns-file."
        if len(codes) <= 3:
            written = ",".join(f"{code:g}" for code in codes)
            remedy = (
                f"If it means no price, say so: {self.table.source.spelled('missing', written)}."
            )
        raise InputError(
            f"{self.table.label} has prices of 0 or less, such as "
            f"{self.values[days[0], stocks[0]]:g} for {self._name(days[0], stocks[0])}, in "
            f"{listed(self.stocks.gather(np.unique(stocks)), 4)}. {remedy}"
        )

    def _name(self, day: int, stock: int) -> str:
        return f"{self.stocks[int(stock)]} on {self.days[day].astype('M8[D]')}"

    def check_adjusted(self) -> list[str]:
        """Refuse what are no prices, or are not adjusted for splits. Doubts become alerts."""
        source = self.table.source
        if source.values:
            return []
        step = len(self.stocks) // _SAMPLED_STOCKS + 1
        some = np.ascontiguousarray(self.values[:, ::step])
        changes = some[1:] / some[:-1] - 1
        self._check_steady(changes)
        market, usual = splits.market_and_usual(changes)
        days, stocks = self._large_moves()
        place = _HIGH_PRICE * np.count_nonzero(~np.isnan(some), axis=1)
        high = np.sort(some)[np.arange(len(some)), place.astype(np.int64)]
        moves = splits.LargeMoves(
            self.values[days, stocks] / self.values[days - 1, stocks] - 1,
            market[days - 1],
            usual,
            lambda at: self._name(days[at], stocks[at]),
            self.values[days - 1, stocks] >= high[days - 1],
        )
        return splits.check_splits(moves, source, "Give prices adjusted for splits and dividends.")

    def _check_steady(self, changes: Floats) -> None:
        """Volumes, returns and signals change far more from one period to the next."""
        source, frequency = self.table.source, frequency_of(self.days)
        sizes = np.abs(changes[np.isfinite(changes)])
        typical = np.median(sizes) if len(sizes) else 0.0
        require(
            typical <= LARGEST_TYPICAL_MOVE[frequency],
            f"{source.label} does not seem to hold prices: a value typically changes by "
            f"{typical:.0%} a {NOUNS[frequency]}. Give the stocks' adjusted closing prices. "
            + source.if_real("these are prices"),
        )

    def _large_moves(self) -> tuple[Ints, Ints]:
        """The days and stocks of the large changes in price after which a stock still trades."""
        large = np.zeros(self.values.shape, bool)
        for day in range(1, len(self.days) - 1):
            large[day] = splits.is_large(self.values[day] / self.values[day - 1] - 1)
        days, stocks = np.divmod(np.flatnonzero(large), len(self.stocks))
        goes_on = np.isfinite(self.values[days + 1, stocks])
        return days[goes_on], stocks[goes_on]

    def returns_between(self, trades: Ints) -> Earned:
        """Each stock's return since the trade before. A trade is a day's index, or −1 for none.

        A stock needs a price on the day that it is bought. If it has none when it is to be sold, it
        is sold as soon as it trades again; or at its last price, if that takes over a year.
        """
        returns = np.full((len(trades), len(self.stocks)), np.nan)
        stuck = np.zeros(returns.shape, bool)
        for row in np.flatnonzero((trades[:-1] >= 0) & (trades[1:] > trades[:-1])) + 1:
            bought, sold = self.values[trades[row - 1]], self.values[trades[row]]
            returns[row] = sold / bought - 1
            stuck[row] = np.isnan(sold) & ~np.isnan(bought)
        at, stocks = np.divmod(np.flatnonzero(stuck), len(self.stocks))
        if not len(at):
            return Earned(returns, 0)
        last, again = self._gap_around(trades[at], stocks)
        halted = (again >= 0) & (self.days[again] - self.days[last] <= LONGEST_HALT)
        sale, purchase = np.where(halted, again, last), trades[at - 1]
        growth = self.values[sale, stocks] / self.values[purchase, stocks]
        returns[at, stocks] = np.where(sale > purchase, growth - 1, np.nan)
        return Earned(returns, int(halted.sum()))

    def _gap_around(self, days: Ints, stocks: Ints) -> tuple[Ints, Ints]:
        """For days without a price: the stock's last day with one, and its next, or else −1."""
        edges, length = self._edges, len(self.days)
        after = np.searchsorted(edges, stocks * length + days, side="right")
        start, stop = edges[after - 1] - stocks * length, edges[after] - stocks * length
        return start - 1, np.where(stop < length, stop, -1)

    @cached_property
    def _edges(self) -> Ints:
        """The days on which a stock's prices start or stop, as stock × days + day, in order."""
        quoted = ~np.isnan(self.values)
        days, stocks = np.divmod(np.flatnonzero(quoted[1:] != quoted[:-1]), len(self.stocks))
        return np.append(np.sort(stocks * len(self.days) + days + 1), self.values.size)


def _pivoted(table: Table, stock: str, date: str) -> Matrix:
    picked = [table.column(name) for name in renaming(table.source.columns or ())]
    price = next((name for name in picked if name not in (stock, date)), table.find(*_PRICE_NAMES))
    require(price, f"{table.label}: `columns` must name the column of prices.")
    keys, (values,) = read_cells(table, [stock, date], [str(price)])
    columns = {"stock": keys[stock].cast(pl.String), "date": table.dates(keys[date])}
    rows = pl.DataFrame({**columns, "price": values}).drop_nulls().drop_nans()
    stocks, days = rows["stock"].unique(), day_numbers(rows["date"].unique().sort())
    stocks = stocks.gather(in_order_of_codes(stocks))
    limits.check_limit(table.label, len(stocks) * len(days), limits.MAX_RETURNS, "days × stocks")
    cells = (
        np.searchsorted(days, day_numbers(rows["date"])),
        rows["stock"].cast(pl.Enum(stocks)).to_physical().to_numpy(),
    )
    matrix = np.full((len(days), len(stocks)), np.nan)
    matrix[cells] = rows["price"].to_numpy()
    repeated = rows["stock"].filter(matrix[cells] != rows["price"].to_numpy()).unique().sort()
    require(
        repeated.is_empty(),
        f"{table.label} has several prices a day for {listed(repeated, 3)}. Keep each day's last.",
    )
    return Matrix(stocks, days, matrix)
