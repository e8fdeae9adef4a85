"""A panel as sorting sees it: each period's stocks at formation, and what they earn afterwards.

Whether a stock has a return later plays no part in whether it has a row. Under `lagged` timing
that holds only as far as the file has a row for a stock's last, empty period.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
import polars as pl

from factorzoo.data.calendar import Frequency
from factorzoo.data.catalog import Catalog
from factorzoo.data.files.months import format_span
from factorzoo.data.files.sources import Provenance, Source
from factorzoo.data.panels.columns import as_array
from factorzoo.data.panels.layout import PanelSpec, offered
from factorzoo.data.panels.missing_codes import ends_of
from factorzoo.data.panels.panel import Panel, kept_rows
from factorzoo.errors import listed, require
from factorzoo.numerics.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Formation:
    """Rows are stocks at formation, ordered by period and then by stock. Returns are decimals.

    Attributes:
        rows: Where each row is in the file.
        bounds: Period t has the rows `bounds[t]:bounds[t + 1]`, which may be none.
        first: The calendar's number for the first period held.
        realised: The periods that have passed. One more may follow: the one to be held next.
        left_out: How many of the file's rows are not here, by the first cause that applies.
    """

    panel: Panel
    rows: Ints
    bounds: Ints
    first: int
    realised: int
    left_out: Mapping[str, int]
    _keeps_extremes: bool = True

    @property
    def label(self) -> str:
        return self.panel.label

    @property
    def source(self) -> Source:
        return self.panel.source

    @property
    def spec(self) -> PanelSpec:
        return self.panel.spec

    @property
    def offered(self) -> PanelSpec:
        """The weights and breakpoints that the file itself names."""
        return offered(self.panel.metadata)

    @property
    def catalog(self) -> Catalog:
        return self.panel.catalog

    @property
    def columns_left_out(self) -> Mapping[str, list[str]]:
        return self.panel.columns_left_out

    @property
    def inputs(self) -> tuple[Provenance, ...]:
        """With the notes and alerts so far. Reading a column can add to them."""
        own, *others = self.panel.inputs
        return own.adding(notes=self.panel.notes), *others

    @property
    def signals(self) -> tuple[str, ...]:
        return tuple(self.panel.variables)

    @property
    def frequency(self) -> Frequency:
        return self.panel.calendar.frequency

    @property
    def periods_per_year(self) -> int:
        return self.panel.calendar.periods_per_year

    @property
    def periods(self) -> int:
        return len(self.bounds) - 1

    @property
    def labels(self) -> pl.Series:
        """The periods held: `month` as text, or `date`."""
        return self.panel.calendar.labels(self.first + np.arange(self.periods))

    @property
    def days(self) -> Ints:
        """The date of each period held, in days since 1970."""
        return self.panel.calendar.dates(self.first + np.arange(self.periods))

    @property
    def months(self) -> Ints:
        """The month number of each period held."""
        return self.panel.calendar.months(self.first + np.arange(self.periods))

    @cached_property
    def period(self) -> Ints:
        """Each row's period, from 0."""
        return np.repeat(np.arange(self.periods), np.diff(self.bounds))

    def period_of(self, rows: Ints) -> Ints:
        """The period of these rows, from 0."""
        return self.bounds.searchsorted(rows, side="right") - 1

    @cached_property
    def stock(self) -> Ints:
        """Each row's stock, as a number below `stocks`."""
        return self.panel.keys.stock[self._selection]

    @property
    def stocks(self) -> int:
        return self.panel.keys.stocks

    def ids(self, stocks: Ints) -> pl.Series:
        """The panel's own identifiers of these stocks."""
        row_of = np.zeros(self.stocks, np.int64)
        row_of[self.stock] = self.rows
        return self.panel.keys.ids(row_of.take(stocks)).alias("id")

    def lagged(self, values: Floats, lag: int) -> Floats:
        """For each row: the same stock's value so many periods before, or NaN."""
        earlier, by_stock = np.full(len(self.rows), np.nan), np.full(self.stocks, np.nan)
        spans = [slice(start, stop) for start, stop in pairwise(self.bounds.tolist())]
        for then, now in zip(spans, spans[lag:], strict=False):
            stocks = self.stock[then].astype(np.intp, copy=False)
            by_stock[stocks] = values[then]
            earlier[now] = by_stock.take(self.stock[now])
            by_stock[stocks] = np.nan
        return earlier

    @cached_property
    def returns(self) -> Floats:
        """Each row's return over the period held; NaN if it has none."""
        return self.later_returns(0)

    def later_returns(self, later: int) -> Floats:
        """Each row's return so many periods after the one held; NaN past the last period."""
        returns = self.panel.returns
        first = self.first + later - returns.ahead
        values = returns.keys.sections(returns.values, self.stock, self.bounds, first)
        values[self.bounds[max(self.realised - later, 0)] :] = np.nan
        return self._screened(values)

    @property
    def lifetimes(self) -> tuple[Ints, Ints]:
        """By stock: periods held, from 0, between which lie all of its rows and returns."""
        files = self.panel.keys, self.panel.returns.keys
        first = np.minimum(
            *(np.where(x.present, x.spans[0], np.iinfo(np.int32).max) for x in files)
        )
        last = np.maximum(*(x.spans[1] for x in files))
        return first - self.first, last + 1 - self.first

    def return_grid(self, column: Ints | None = None, width: int = 0, earlier: int = 0) -> Floats:
        """The returns of all stocks, with a row at formation or not, as periods held × stocks.

        It starts so many periods `earlier`. `Keys.grid` explains the other arguments.
        """
        returns = self.panel.returns
        first, periods = self.first - returns.ahead - earlier, self.periods + earlier
        grid = returns.keys.grid(returns.values, first, periods, column, width)
        grid[self.realised + earlier :] = np.nan
        return self._screened(grid)

    def _screened(self, values: Floats) -> Floats:
        if not self._keeps_extremes:
            values[self.panel.returns.is_extreme(values)] = np.nan
        return values

    @cached_property
    def extreme(self) -> Bools:
        """The rows whose return is so large that it may be an error."""
        return self.panel.returns.is_extreme(self.returns)

    @property
    def extremes(self) -> pl.DataFrame:
        """Those returns, largest first: stock, month or date, and value in %."""
        returns, at = self.panel.returns, np.flatnonzero(self.extreme)
        return returns.listing(returns.rows_of(self.stock[at], self.first + self.period_of(at)))

    def without_extremes(self) -> Self:
        """The same rows, with extreme returns taken as missing."""
        return replace(self, _keeps_extremes=False)

    def signal(self, name: str) -> Floats:
        """One of `signals`, read from the file; NaN if missing or infinite. It may be read-only."""
        singled_out = self.source.columns is not None or len(self.signals) == 1
        column = self.panel.keys.read(self.panel.variables[name])
        values = as_array(column)[self._selection]
        if (infinite := np.isinf(values)).any():
            values = np.where(infinite, np.nan, values)
            self.panel.infinite[name] = int(np.count_nonzero(infinite))
        self.panel.screen.check(column, ends_of(values), under_review=singled_out)
        return values.astype(np.float64, copy=False)

    @cached_property
    def _selection(self) -> slice | Ints:
        return _as_slice(self.rows)

    def numbers(self, column: str) -> Floats:
        """Any column of numbers, as known at formation."""
        if column in self.panel.variables and column not in self.spec.levels:
            return self.signal(column)
        return self.panel.traits.numbers(column)[self._selection]

    def grid(self, values: Floats, column: Ints | None = None, width: int = 0) -> Floats:
        """A value for each row of the file, filtered or not, as periods held × stocks."""
        first = int(self.panel.keys.period_of(self.rows[:1])[0])
        return self.panel.keys.grid(values, first, self.periods, column, width)

    def is_numeric(self, column: str) -> bool:
        return self.panel.traits.is_numeric(column)

    def groups(self, column: str) -> tuple[Ints, list[str]]:
        """Any column as each row's group, or −1, and the groups' labels in order."""
        codes, labels = self.panel.traits.groups(column)
        return codes.take(self.rows), labels

    def matches(self, condition: str) -> Bools:
        """The rows where `COLUMN=VALUE` holds, or `COLUMN=A,B`; or where a bare flag is set."""
        column, _, values = map(str.strip, condition.partition("="))
        codes, labels = self.groups(column)
        known = [label.casefold() for label in labels]
        require(
            values or set(known) <= {"0", "1", "true", "false"},
            f"{self.label}: {column} is no flag, as it holds {listed(labels)}. Say which stocks "
            f"set the breakpoints, as in --breakpoints {column}={''.join(labels[:1])}.",
        )
        wanted = [value.strip().casefold() for value in (values or "1,true").split(",")]
        chosen = np.isin(codes, np.flatnonzero(np.isin(known, wanted)))
        absent = [value for value in wanted if values and value not in known]
        require(
            chosen.any() and not absent,
            f"{self.label}: no stock has {column}={listed(absent) or values or 1}. "
            f"Its values are {listed(labels)}.",
        )
        return chosen

    def check_overlap(self, first_month: int, last_month: int, label: str) -> None:
        """Raise an alert if another file, such as a benchmark, covers only part of the periods."""
        self.panel.check_overlap(self.months[: self.realised], first_month, last_month, label)


def _as_slice(rows: Ints) -> slice | Ints:
    """The rows as a slice if they are one, so that a column need not be copied."""
    in_order = rows[-1] - rows[0] + 1 == len(rows) and (rows[1:] > rows[:-1]).all()
    return slice(rows[0], rows[-1] + 1) if in_order else rows


def form(
    panel: Panel,
    min_price: float | None = None,
    start: int | None = None,
    end: int | None = None,
    *,
    upcoming: bool = False,
) -> Formation:
    """The stocks at each formation of a panel that is open.

    With `upcoming`, the period after the last return is there too, so that it can be traded for.
    """
    calendar, held = panel.calendar, panel.held
    earliest, latest = panel.returns.span
    first = earliest if start is None else calendar.last_period(start - 1) + 1
    last = latest if end is None else calendar.last_period(end)
    require(
        max(first, earliest) <= min(last, latest),
        f"{panel.label} has returns from "
        f"{format_span(*calendar.months(np.array([earliest, latest])))}, and --start and --end "
        "leave none of them. Change them.",
    )
    unusable, cheap, final = panel.unusable_rows(), panel.price_filter(min_price), min(last, latest)
    causes = {
        **unusable,
        **({} if end is None else {"after the end": held > last}),
        f"no stock has a return as early or as late as the {calendar.noun} held": (held < earliest)
        | (held > latest),
        "before the start": held < first,
        **cheap,
    }
    kept, left_out = kept_rows(causes, panel.label)
    if upcoming:
        kept |= (held == final + 1) & ~np.logical_or.reduce([*unusable.values(), *cheap.values()])
    rows = panel.keys.by_period(kept)
    in_order = held[_as_slice(rows)]
    first = int(in_order[0])
    counts = np.diff(in_order.searchsorted(np.arange(first, in_order[-1] + 2, dtype=held.dtype)))
    # Rows that come on some dates only are held beyond the last, for as long as is usual.
    gaps = np.diff(np.flatnonzero(counts))
    room = final + (upcoming and not panel.returns.ahead) + 1 - first - len(counts)
    beyond = min(int(np.ceil(np.median(gaps))) - 1, room) if len(gaps) else 0
    bounds = np.append(0, np.pad(counts, (0, max(beyond, 0))).cumsum())
    realised = min(len(bounds) - 1, final + 1 - first)
    formation = Formation(panel, rows, bounds, first, realised, left_out)
    require(
        np.isfinite(formation.returns).any(),
        f"No row of {panel.label} is followed by a return in the next {calendar.noun}. Check "
        "--id, --month and --timing. Quarterly or yearly signals need monthly returns: carry each "
        "value forward to the months in which it is the latest known.",
    )
    panel.report_extremes(formation.extremes)
    return formation
