"""A panel as sorting sees it: each period's stocks at formation, and what they earn afterwards.

Whether a stock has a return later plays no part in whether it has a row. Under `lagged` timing
that holds only as far as the file has a row for a stock's last, empty period.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from factorzoo.data.calendar import Frequency
from factorzoo.data.catalog import Catalog
from factorzoo.data.files.months import format_span
from factorzoo.data.files.sources import Input, Provenance, Source, as_sources
from factorzoo.data.files.tables import open_table
from factorzoo.data.panels.columns import as_array
from factorzoo.data.panels.layout import PanelSpec, offered
from factorzoo.data.panels.missing_codes import ends_of
from factorzoo.data.panels.panel import Panel, kept_rows, open_panel
from factorzoo.errors import listed, require
from factorzoo.numerics.arrays import Bools, Floats, Ints


@dataclass(frozen=True, eq=False)
class Formation:
    """Rows are stocks at formation, ordered by period and then by stock. Returns are decimals.

    Attributes:
        rows: Where each row is in the file.
        bounds: Period t has the rows `bounds[t]:bounds[t + 1]`, which may be none.
        first: The calendar's number for the first period held.
        left_out: How many of the file's rows are not here, by the first cause that applies.
    """

    panel: Panel
    rows: Ints
    bounds: Ints
    first: int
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

    @cached_property
    def stock(self) -> Ints:
        """Each row's stock, as a number below `stocks`."""
        return self.panel.keys.stock.take(self.rows)

    @property
    def stocks(self) -> int:
        return self.panel.keys.stocks

    @cached_property
    def returns(self) -> Floats:
        """Each row's return over the period held; NaN if it has none."""
        return self.later_returns(0)

    def later_returns(self, later: int) -> Floats:
        """Each row's return so many periods after the one held; NaN past the last period."""
        values = self.panel.returns.over(self.stock, self.period + (self.first + later))
        values[self.bounds[max(self.periods - later, 0)] :] = np.nan
        return self._screened(values)

    def return_grid(self) -> Floats:
        """The returns of all stocks, with a row at formation or not, as periods held × stocks."""
        returns = self.panel.returns
        first = self.first - returns.ahead
        return self._screened(returns.keys.grid(returns.values, first, self.periods))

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
        return returns.listing(returns.rows_of(self.stock[at], self.first + self.period[at]))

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
        """`rows`, as a slice if they are one, so that a column need not be copied."""
        in_order = (np.diff(self.rows) == 1).all()
        return slice(self.rows[0], self.rows[-1] + 1) if in_order else self.rows

    def numbers(self, column: str) -> Floats:
        """Any column of numbers, as known at formation."""
        if column in self.panel.variables and column not in self.spec.levels:
            return self.signal(column)
        return self.panel.traits.numbers(column)[self._selection]

    def spreads(self) -> Floats | None:
        """Full bid-ask spreads at formation, as fractions of the price."""
        column = self.spec.spread
        return None if column is None else self.panel.traits.spreads(column)[self._selection]

    def spread_grid(self) -> Floats | None:
        """The spreads of all stocks, filtered or not, as periods × stocks."""
        if self.spec.spread is None:
            return None
        first = int(self.panel.keys.period[self.rows[0]])
        return self.panel.keys.grid(
            self.panel.traits.spreads(self.spec.spread), first, self.periods
        )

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
        self.panel.check_overlap(self.months, first_month, last_month, label)


def open_formation(
    data: Input,
    spec: PanelSpec,
    catalog: Catalog | None = None,
    *,
    min_price: float | None = None,
    start: int | None = None,
    end: int | None = None,
) -> Formation:
    """Open a panel for sorting. `start` and `end` are the first and last months held."""
    sources = as_sources(data)
    require(len(sources) == 1, "Give one panel. Returns may come from --returns-file.")
    return form(open_panel(open_table(sources[0]), spec, catalog, end), min_price, start, end)


def form(
    panel: Panel, min_price: float | None = None, start: int | None = None, end: int | None = None
) -> Formation:
    """The stocks at each formation of a panel that is open."""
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
    causes = {
        **panel.unusable_rows(),
        "after the end": held > (np.inf if end is None else last),
        f"no stock has a return as early or as late as the {calendar.noun} held": (held < earliest)
        | (held > latest),
        "before the start": held < first,
        **panel.price_filter(min_price),
    }
    kept, left_out = kept_rows(causes, panel.label)
    rows = panel.keys.by_period(kept)
    first = int(held[rows[0]])
    bounds = np.append(0, np.bincount(held.take(rows) - first).cumsum())
    formation = Formation(panel, rows, bounds, first, left_out)
    require(
        np.isfinite(formation.returns).any(),
        f"No row of {panel.label} is followed by a return in the next {calendar.noun}. Check "
        "--id, --month and --timing. Quarterly or yearly signals need monthly returns: carry each "
        "value forward to the months in which it is the latest known.",
    )
    panel.report_extremes(formation.extremes)
    return formation
