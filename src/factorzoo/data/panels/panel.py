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
from factorzoo.data.files.tables import Table, open_table
from factorzoo.data.panels import layout as panel_layout
from factorzoo.data.panels.columns import Columns
from factorzoo.data.panels.keys import Keys, gather, stock_codes
from factorzoo.data.panels.layout import PanelSpec
from factorzoo.data.panels.periods import Calendar, frequency_of
from factorzoo.data.panels.returns import EXTREME_RETURN, StockReturns
from factorzoo.errors import listed, require
from factorzoo.numerics.arrays import Bools, Floats, Ints

MIN_PRICE = 1.0
# As a fraction of the price: several times the typical stock's spread in any era.
_WIDEST_TYPICAL_SPREAD = 0.15

_CATALOG_FIELDS = ("name", "published", "direction", "citation", "description")


@dataclass(frozen=True, eq=False)
class UsedRows:
    """The rows that enter the regressions.

    Attributes:
        month: For each row, its return's month, from 0; `months` if the row is not used.
        returns: That return in %, less its month's mean; 0 if the row is not used.
        weights: Value weights, if they were asked for.
        left_out: How many rows are not used, by the first cause that applies.
    """

    first: int
    months: int
    month: NDArray[np.int32]
    returns: Floats
    weights: Floats | None
    left_out: Mapping[str, int]


@dataclass(frozen=True, eq=False)
class Panel:
    """An opened panel. `spec` has the real column names; `variables` maps names to columns."""

    keys: Keys
    returns: StockReturns
    spec: PanelSpec
    variables: Mapping[str, str]
    columns_left_out: Mapping[str, list[str]]
    catalog: Catalog
    metadata: Mapping[str, Any]
    notes: list[str]
    _records: tuple[Provenance, ...]
    _flagged_out: Bools
    _alerts: dict[str, str] = field(default_factory=dict)

    @property
    def source(self) -> Source:
        return self.keys.columns.table.source

    @property
    def label(self) -> str:
        return self.source.label

    @property
    def calendar(self) -> Calendar:
        return self.keys.calendar

    @property
    def inputs(self) -> tuple[Provenance, ...]:
        """The files' records, with the alerts so far."""
        own, *others = self._records
        digest = vars(own)["sha256"]  # Reading the attribute would hash a large file now.
        return replace(own, sha256=digest, alerts=(*own.alerts, *self._alerts.values())), *others

    @cached_property
    def held(self) -> Ints:
        """For each row, the period whose return it predicts."""
        return self.keys.period + (self.spec.timing != "lagged")

    def note(self, text: str) -> None:
        if text not in self.notes:
            self.notes.append(text)

    def characteristic(self, name: str) -> pl.Series:
        """One of `variables`, in the file's rows."""
        return self.keys.read(self.variables[name])

    def unusable_rows(self) -> dict[str, Bools]:
        """The rows that no analysis takes, by cause."""
        repeated = np.zeros(len(self.held), dtype=bool)
        repeated[self.keys.repeats] = True
        when = "trading day" if self.calendar.frequency == "daily" else self.calendar.noun
        return {
            f"no identifier or no {when}": self.keys.stock < 0,
            f"one of {listed(panel_layout.JKP_FLAGS)} is not 1": self._flagged_out,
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
        prices = self.known_beforehand(self.spec.unadjusted_price)
        return {
            "no price": np.isnan(prices) & (floor > 0),
            f"price below {floor:g}": np.abs(prices) < floor,
        }

    def sample(
        self, min_price: float | None = None, weight: str | None = None, end: int | None = None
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
        weights = self.known_beforehand(weight) if weight else None
        if weights is not None:
            causes["no positive weight"] = ~(weights > 0)
        used, left_out = kept_rows(causes, self.label)
        first = int(held.min(where=used, initial=held.max()))
        months = int(held.max(where=used, initial=0)) - first + 1
        month = np.where(used, held - first, months)
        returns = np.where(used, 100 * returns, 0.0)
        means = np.bincount(month, returns) / np.maximum(np.bincount(month), 1)
        returns -= means[month]
        return UsedRows(first, months, month.astype(np.int32), returns, weights, left_out)

    @cached_property
    def _return_rows(self) -> Ints:
        if self.returns.keys is self.keys and self.spec.timing != "same-month":
            return np.arange(len(self.held))
        return self.returns.rows_of(self.keys.stock, self.held)

    def unpredicted_returns(self) -> int:
        """How many returns have no row of characteristics to pair with."""
        unpaired = np.append(np.isfinite(self.returns.values), False)
        unpaired[self._return_rows] = unpaired[self.returns.keys.repeats] = False
        return int(np.count_nonzero(unpaired))

    def check_returns_used(self, returns: Floats, extremes: pl.DataFrame) -> None:
        require(
            np.isfinite(returns).any(),
            f"No row of {self.label} is followed by a return. Check --id, --month and --timing.",
        )
        if extremes.height:
            cells = (
                f"{stock} in {when} ({value:+,.0f}%)" for stock, when, value in extremes.rows()
            )
            self._alerts["extremes"] = (
                f"Returns above {EXTREME_RETURN:,.0%} were used as given: {listed(cells, 3)}."
            )

    def check_overlap(self, months: Ints, first: int, last: int, label: str) -> None:
        """Raise an alert if a file that runs from `first` to `last` lacks many of these months."""
        months = np.unique(months)
        lost = np.count_nonzero((months < first) | (months > last))
        if lost > min(12, len(months) / 10):
            self._alerts[label] = (
                f"{label} runs from {format_span(first, last)}, so it lacks {lost:,} of the "
                f"panel's {len(months):,} months ({format_span(months[0], months[-1])})."
            )

    def _holder(self, name: str) -> tuple[Keys, str]:
        """The file that has a column, and what it calls it."""
        if name in self.variables:
            return self.keys, self.variables[name]
        own = self.keys.columns.table.find(name) or not self.returns.keys.columns.table.find(name)
        keys = self.keys if own else self.returns.keys
        return keys, keys.columns.table.column(name)

    def known_beforehand(self, name: str) -> Floats:
        """A column such as a price or a weight, from the end of the period before the one held."""
        keys, column = self._holder(name)
        values = np.array(keys.read(column).to_numpy(), dtype=np.float64)
        values[np.isinf(values)] = np.nan
        lagged = self.spec.timing == "lagged"
        late = lagged and not self.metadata and self._moves_with_return(keys, values)
        if late:
            self.note(
                f"{column} moves with the same row's return, so last {self.calendar.noun}'s value "
                "was used."
            )
        if keys is self.keys and not late:
            return values
        return gather(values, keys.rows_of(self.keys.stock, self.keys.period - late))

    def spreads(self) -> Floats:
        """Each row's bid-ask spread, known beforehand. A negative one is missing."""
        column = str(self.spec.spread)
        values = self.known_beforehand(column)
        if negative := np.count_nonzero(values < 0):
            values[values < 0] = np.nan
            self.note(f"{negative:,} negative values of {column} were taken as missing.")
        known = values[values >= 0]
        require(len(known), f"{self.label}: {column} holds no spreads. Leave out --spread.")
        typical = np.median(known[:: len(known) // 50_000 + 1])
        require(
            typical <= _WIDEST_TYPICAL_SPREAD,
            f"{self.label}: the typical {column} is {typical:.3g}, which is {typical:.0%} of the "
            "price. Give spreads as fractions of the price: 1%, or 100 basis points, is 0.01.",
        )
        return values

    def groups(self, name: str) -> tuple[Ints, list[str]]:
        """A column as each row's group, or −1, and the groups' labels: by value, or by alphabet."""
        keys, column = self._holder(name)
        cells = keys.agreed(keys.columns.labels(column))
        labels = cells.drop_nulls().unique().sort()
        require(len(labels), f"{keys.columns.table.label}: the column {column} is empty.")
        labels = labels.gather(labels.cast(pl.Float64, strict=False).arg_sort(nulls_last=True))
        codes = cells.cast(pl.Enum(labels)).to_physical().cast(pl.Int64).fill_null(-1).to_numpy()
        if keys is not self.keys:
            codes = np.append(codes, -1).take(keys.rows_of(self.keys.stock, self.keys.period))
        return codes, labels.to_list()

    def _moves_with_return(self, keys: Keys, level: Floats) -> bool:
        """Whether a level is from the end of its row's period, as `prc` often is."""
        step = len(level) // 200_000 + 1
        stock, period = keys.stock[::step], keys.period[::step]
        rise = np.abs(level[::step]) - np.abs(gather(level, keys.rows_of(stock, period - 1)))
        agreement = rise * self.returns.over(stock, period)
        return bool(np.count_nonzero(agreement > 0) > 3 * np.count_nonzero(agreement < 0))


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


def open_panel(table: Table, spec: PanelSpec, catalog: Catalog | None = None) -> Panel:
    """Settle what each column is, and index the rows. A panel's own catalog is the default."""
    metadata = panel_layout.own_metadata(table)
    spec = panel_layout.with_metadata(spec, metadata, table.label)
    catalog = catalog or _own_catalog(metadata)
    second = None if spec.returns_file is None else open_table(spec.returns_file)
    table.source.allow("columns", "drop", *([] if second else ["units"]))
    if second:
        second.source.allow("units")
    stock, month = panel_layout.key_columns(table, spec)
    returns = panel_layout.return_column(second or table, spec)
    spec = replace(spec, id=stock, month=month, returns=returns)

    levels = [*spec.roles, *panel_layout.offered(metadata).roles]
    own_levels = [table.column(name) for name in levels if not second or table.find(name)]
    roles = {*own_levels, *([] if second else [returns])}
    variables, columns_left_out = panel_layout.choose_variables(
        table, catalog, {stock, month}, roles, str(spec.timing)
    )
    flags = list(filter(None, map(table.find, panel_layout.JKP_FLAGS)))
    flags = [] if flags == [table.find("common")] else flags  # Alone, it could mean anything.
    files = [Columns.open(table, stock, month, [*variables.values(), *roles, *flags])]
    if second:
        others = [second.column(name) for name in levels if not table.find(name)]
        second_keys = panel_layout.second_key_columns(second, stock, month)
        files.append(Columns.open(second, *second_keys, [returns, *others]))

    flagged_out = np.zeros(len(files[0].stocks), dtype=bool)
    for flag in flags:
        flagged_out |= files[0].numbers(flag).to_numpy() != 1
    codes = stock_codes(files)
    stocks = max(int(code.max()) for code in codes) + 1
    calendar = Calendar.of(frequency_of(files[0].dates, codes[0]), files[-1].dates)
    keys = Keys.index(files[0], calendar, codes[0], stocks, ~flagged_out if flags else None)
    return_keys = Keys.index(files[1], calendar, codes[1], stocks, None) if second else keys
    notes = []
    if re.search("(?<!un)adj", spec.unadjusted_price or "", re.I):
        notes.append(
            f"{spec.unadjusted_price} was given as an unadjusted price, but its name suggests "
            "otherwise. A filter on split-adjusted prices looks ahead."
        )
    return Panel(
        keys, StockReturns.read(return_keys, returns, int(spec.timing == "lead")), spec, variables,
        columns_left_out, catalog, metadata, notes, _records(table, second), flagged_out,
    )  # fmt: skip


def _records(table: Table, second: Table | None) -> tuple[Provenance, ...]:
    unit = (second or table).source.units or "decimal"
    if second is None:
        return (table.provenance("stock panel", unit),)
    return table.provenance("stock panel"), second.provenance("stock returns", unit)


def _own_catalog(metadata: Mapping[str, Any]) -> Catalog:
    rows = [
        [row.get(name) for name in _CATALOG_FIELDS] if isinstance(row, dict) else row
        for row in metadata.get("catalog") or ()
    ]
    cells = [[None if cell is None else str(cell) for cell in row] for row in rows]
    frame = pl.DataFrame(cells, dict.fromkeys(_CATALOG_FIELDS, pl.String), orient="row")
    return replace(read_catalog(frame if rows else None), inputs=())
