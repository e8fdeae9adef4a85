"""A stock panel with its lag resolved: for each row, the return that its characteristics predict.

Only the keys and the returns are held. Characteristics stay in the file until they are needed.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from factorzoo.data.catalog import Catalog, read_catalog
from factorzoo.data.files.months import format_span
from factorzoo.data.files.sources import Provenance, Source
from factorzoo.data.files.tables import Table
from factorzoo.data.panels import layout
from factorzoo.data.panels.keys import Keys, gather
from factorzoo.data.panels.layout import PanelSpec
from factorzoo.data.panels.linking import open_files
from factorzoo.data.panels.periods import PanelCalendar
from factorzoo.data.panels.probe import Probe
from factorzoo.data.panels.return_checks import EXTREME_RETURN
from factorzoo.data.panels.returns import StockReturns
from factorzoo.data.panels.screen import ValueScreen
from factorzoo.data.panels.traits import Traits
from factorzoo.data.panels.variables import NOT_IN_PANEL, VariableChoice
from factorzoo.errors import InputError, listed, require
from factorzoo.numerics.arrays import Bools, Floats, Ints

MIN_PRICE = 1.0
# The share of a panel whose loss is told beside the finding.
_MANY = 0.1

_CATALOG_FIELDS = ("name", "published", "direction", "citation", "description")


@dataclass(frozen=True, eq=False)
class UsedRows:
    """The rows that enter the regressions.

    Attributes:
        month: For each row, its return's month, from 0; `months` if the row is not used.
        returns: That return in %, less its month's mean; 0 if the row is not used.
        weights: Value weights, if they were asked for.
        left_out: How many rows are not used, by the first cause that applies.
        extremes: The extreme returns that are used, largest first: stock, month, and value in %.
    """

    first: int
    months: int
    month: NDArray[np.int32]
    returns: Floats
    weights: Floats | None
    left_out: Mapping[str, int]
    extremes: pl.DataFrame


@dataclass(frozen=True, eq=False)
class Panel:
    """An opened panel. `spec` has the real column names; `variables` maps names to columns.

    `infinite` counts the infinite values of each signal that has been read so far.
    """

    keys: Keys
    returns: StockReturns
    spec: PanelSpec
    variables: Mapping[str, str]
    columns_left_out: Mapping[str, list[str]]
    catalog: Catalog
    metadata: Mapping[str, Any]
    _records: tuple[Provenance, ...]
    _flagged_out: Bools
    _probe: Probe
    notes: list[str] = field(default_factory=list)
    infinite: dict[str, int] = field(default_factory=dict)
    _alerts: dict[str, str] = field(default_factory=dict)
    _return_alerts: dict[str, str] = field(default_factory=dict)

    @property
    def source(self) -> Source:
        return self.keys.columns.table.source

    @property
    def label(self) -> str:
        return self.source.label

    @property
    def calendar(self) -> PanelCalendar:
        return self.keys.calendar

    @property
    def inputs(self) -> tuple[Provenance, ...]:
        """The files' records, with the alerts so far."""
        own, *others = self._records
        alerts = list(self._alerts.values())
        if counts := [f"{count:,} of {name}" for name, count in sorted(self.infinite.items())]:
            alerts.append(f"Infinite values were taken as missing: {listed(counts, 5)}.")
        *earlier, of_returns = own.adding(alerts=alerts), *others
        return *earlier, of_returns.adding(alerts=list(self._return_alerts.values()))

    @property
    def traits(self) -> Traits:
        """The columns that describe stocks, as known before each row's return."""
        doubtful = self.spec.timing == "lagged" and not self.metadata and self.spec.prices is None
        return Traits(
            self.keys, self.returns, self.variables, self.spec, doubtful, self.alert, self.note
        )

    @property
    def return_kind(self) -> str:
        """Whether returns are total or excess ones: as declared, or as their column is named."""
        if self.spec.prices is not None:
            return layout.TOTAL
        if declared := self.returns.keys.columns.table.source.returns:
            return declared
        is_excess = layout.EXCESS_NAME.search(str(self.spec.returns))
        return layout.EXCESS if is_excess else layout.PRESUMED_TOTAL

    @property
    def country(self) -> str | None:
        """JKP's column of countries, if the panel has it."""
        return self.keys.columns.table.find(layout.COUNTRY)

    @property
    def held(self) -> Ints:
        """For each row, the period whose return it predicts."""
        return self.keys.period + (self.spec.timing != "lagged")

    @cached_property
    def screen(self) -> ValueScreen:
        """Every characteristic that is read must pass its check."""
        return ValueScreen(self._probe, self.variables, self.spec)

    def alert(self, topic: str, text: str) -> None:
        """Say something beside the finding. A rerun with other filters does not change it."""
        self._alerts.setdefault(topic, text)

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def unusable_rows(self) -> dict[str, Bools]:
        """The rows that no analysis takes, by cause."""
        repeated = np.zeros(len(self.keys.stock), dtype=bool)
        repeated[self.keys.repeats] = True
        when = "trading day" if self.calendar.frequency == "daily" else self.calendar.noun
        return {
            f"no identifier or no {when}": self.keys.stock < 0,
            f"one of {listed(layout.JKP_FLAGS)} is not 1": self._flagged_out,
            "repeats an earlier row": repeated,
        }

    def price_filter(self, min_price: float | None) -> dict[str, Bools]:
        """The rows that fail it, by cause. It is `MIN_PRICE` by default, if there is a price."""
        if not self.spec.unadjusted_price:
            require(
                min_price is None,
                "--min-price needs --unadjusted-price, the column of prices as they were quoted. "
                "A filter on split-adjusted prices would look ahead.",
            )
            return {}
        floor = MIN_PRICE if min_price is None else min_price
        prices = self.traits.numbers(self.spec.unadjusted_price)
        return {
            "no price": np.isnan(prices) & (floor > 0),
            f"price below {floor:g}": np.abs(prices) < floor,
        }

    def sample(
        self,
        min_price: float | None = None,
        weight: str | None = None,
        end: int | None = None,
        *,
        keep_extremes: bool = True,
    ) -> UsedRows:
        """The rows for monthly regressions: those with a return that pass the filters."""
        require(
            self.calendar.frequency == "monthly",
            f"{self.label} is {self.calendar.frequency}, and base-rate takes monthly panels. Keep "
            "each month's last row, with the return compounded over the month; or use sort.",
        )
        held, returns = self.held, gather(self.returns.values, self._return_rows)
        causes = {
            **self.unusable_rows(),
            "after the end": held > (np.inf if end is None else end),
            "the stock has no row in the month of the return": self._return_rows < 0,
            "the return is missing, or a code for missing": np.isnan(returns),
            **self.price_filter(min_price),
        }
        weights = self.traits.numbers(weight) if weight else None
        if weights is not None:
            causes["no positive weight"] = ~(weights > 0)
        extreme = self.returns.is_extreme(returns)
        if not keep_extremes:
            causes["the return is extreme"] = extreme
        used, left_out = kept_rows(causes, self.label)
        extremes = self.returns.listing(self._return_rows[used & extreme])
        self.report_extremes(extremes)
        first = int(held.min(where=used, initial=held.max()))
        months = int(held.max(where=used, initial=0)) - first + 1
        month, unused = held - first, ~used
        month[unused], returns[unused] = months, 0.0
        returns *= 100
        market = month
        if self.country:  # Or a signal that differs between countries would earn their difference.
            codes, countries = self.traits.groups(self.country)
            market = month * (len(countries) + 1) + codes + 1
            if len(countries) > 1:
                self.alert("countries", "Each return is measured against its own country's mean.")
        returns -= (np.bincount(market, returns) / np.maximum(np.bincount(market), 1))[market]
        return UsedRows(first, months, month.astype(np.int32), returns, weights, left_out, extremes)

    @cached_property
    def _return_rows(self) -> Ints:
        in_own_row = self.returns.ahead == int(self.spec.timing != "lagged")
        if self.returns.keys is self.keys and in_own_row:
            return np.arange(len(self.keys.stock))
        return self.returns.rows_of(self.keys.stock, self.held)

    def unpredicted_returns(self) -> int:
        """How many returns have no row of characteristics to pair with."""
        unpaired = np.append(np.isfinite(self.returns.values), False)
        unpaired[self._return_rows] = unpaired[self.returns.keys.repeats] = False
        return int(np.count_nonzero(unpaired))

    def report_extremes(self, extremes: pl.DataFrame) -> None:
        kinds = {
            f"Returns above {EXTREME_RETURN:+,.0%}": extremes.filter(pl.col("value") > 0),
            f"Returns below {self.returns.extreme_fall:.0%}": extremes.filter(
                pl.col("value") < 0
            ).reverse(),
        }
        for kind, rows in kinds.items():
            cells = [f"{stock} in {at} ({value:+,.0f}%)" for stock, at, value in rows.rows()]
            if cells:
                text = f"{kind} were used as given: {listed(cells, 3)}."
                self._return_alerts.setdefault(kind, text)
            if len(cells) > 3 and not any(note.startswith(kind) for note in self.notes):
                self.note(f"{kind} were used as given: {listed(cells, 50)}.")

    def check_overlap(self, months: Ints, first: int, last: int, label: str) -> None:
        """Raise an alert if a file that runs from `first` to `last` lacks many of these months."""
        months = np.unique(months)
        lost = np.count_nonzero((months < first) | (months > last))
        if lost > min(12, _MANY * len(months)):
            self.alert(
                label,
                f"{label} runs from {format_span(first, last)}, so it lacks {lost:,} of the "
                f"panel's {len(months):,} months ({format_span(months[0], months[-1])}).",
            )

    def report_omissions(self) -> None:
        """Raise alerts for a catalog, or a file of returns, that fits much of the panel badly."""
        if absent := self.columns_left_out.get(NOT_IN_PANEL):
            self.alert(
                "catalog",
                f"{len(absent):,} of the catalog's {len(self.catalog.names):,} names match no "
                f"column: {listed(absent, 5)}.",
            )
        keys, other = self.keys, self.returns.keys
        label = other.columns.table.label if other is not keys else f"Its {self.spec.returns}"
        held = np.flatnonzero(keys.rows_per_period)[:-1] + (self.spec.timing != "lagged")
        if self.returns.last is not None:
            held = held[held <= self.returns.last]
        first, last = self.calendar.months(np.array(self.returns.span))
        self.check_overlap(self.calendar.months(held), first, last, label)
        listed_in_time = keys.present & (keys.spans[0] <= self.returns.span[1])
        unmatched, stocks = np.count_nonzero(listed_in_time & ~other.present), listed_in_time.sum()
        if unmatched > _MANY * stocks:
            self.alert(
                "stocks",
                f"{label} lacks {unmatched:,} of the panel's {stocks:,} stocks.",
            )


def kept_rows(causes: Mapping[str, Bools], label: str) -> tuple[Bools, dict[str, int]]:
    """The rows to which no cause applies, and a count of the others by the first that does."""
    kept, left_out = np.ones_like(next(iter(causes.values()))), {}
    for cause, applies in causes.items():
        if count := int(np.count_nonzero(kept & applies)):
            left_out[cause] = count
            kept &= ~applies
    reasons = "; ".join(f"{count:,} rows: {cause}" for cause, count in left_out.items())
    require(
        kept.any(), f"No row of {label} can be used ({reasons}). Check --id, --month and --timing."
    )
    return kept, left_out


def open_panel(
    table: Table,
    spec: PanelSpec,
    catalog: Catalog | None = None,
    end: int | None = None,
    *,
    needs_signals: bool = True,
) -> Panel:
    """Settle what each column is, and index the rows. A panel's own catalog is the default.

    No return or price after the month `end` is used, not even to bridge a halt. A panel that
    only gives returns, to which signals are brought later, is opened without `needs_signals`.
    """
    metadata = layout.own_metadata(table)
    catalog = catalog or _own_catalog(metadata)
    files = open_files(table, layout.with_metadata(spec, metadata, table.label), end)
    table, spec = files.table, files.spec
    named = [*spec.roles, *layout.offered(metadata).roles]
    roles = {files.own_column(name) for name in named} - {""}
    roles |= set() if files.second else {str(spec.returns)}
    keys = {str(spec.id), str(spec.month)}
    variables, left_out = VariableChoice(table, catalog, keys, roles, spec.timing == "lagged").made(
        required=needs_signals
    )
    rows = files.link([*variables.values(), *roles], named)
    probe = Probe.of(rows.keys, rows.returns, ahead=int(rows.spec.timing != "lagged"))
    _check_no_overlap(probe, rows.spec)
    panel = Panel(
        rows.keys, rows.returns, rows.spec, variables, left_out, catalog, metadata, rows.records,
        rows.flagged_out, probe,
    )  # fmt: skip
    if re.search("(?<!un)adj", spec.unadjusted_price or "", re.I):
        panel.note(
            f"{spec.unadjusted_price} was given as an unadjusted price, but its name suggests "
            "otherwise. A filter on split-adjusted prices looks ahead."
        )
    panel.report_omissions()
    return panel


def _check_no_overlap(probe: Probe, spec: PanelSpec) -> None:
    source, noun = probe.returns.keys.columns.table.source, probe.keys.calendar.noun
    if source.values or not probe.returns_overlap():
        return
    if spec.prices is not None:
        raise InputError(
            f"{source.label}: each change in price is much like the next, as with moving averages. "
            f"Give prices that could be traded at. {source.if_real('these are such prices')}"
        )
    raise InputError(
        f"{source.label}: each value of {spec.returns} is much like the next, as with running "
        f"totals or returns over several {noun}s. Name the return over one {noun} with --returns. "
        + source.if_real("these are such returns")
    )


def _own_catalog(metadata: Mapping[str, Any]) -> Catalog:
    rows = [
        [row.get(name) for name in _CATALOG_FIELDS] if isinstance(row, dict) else row
        for row in metadata.get("catalog") or ()
    ]
    cells = [[None if cell is None else str(cell) for cell in row] for row in rows]
    frame = pl.DataFrame(cells, dict.fromkeys(_CATALOG_FIELDS, pl.String), orient="row")
    return replace(read_catalog(frame if rows else None), inputs=())
