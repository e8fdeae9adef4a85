"""A stock panel with its lag resolved: for each row, the return that its characteristics predict.

Only the keys and the returns are held. Characteristics stay in the file until they are needed.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from factorzoo.data import units
from factorzoo.data.catalog import Catalog, read_catalog
from factorzoo.data.files.sources import Provenance
from factorzoo.data.files.tables import Table, open_table
from factorzoo.data.panels import layout as panel_layout
from factorzoo.data.panels.columns import Columns
from factorzoo.data.panels.keys import Keys, stock_codes
from factorzoo.data.panels.layout import PanelSpec
from factorzoo.errors import listed, require
from factorzoo.numerics.arrays import Bools, Floats, Ints

MIN_PRICE = 1.0

_CRSP_LETTERS = tuple(f"{dot}{letter}" for letter in "ABCDE" for dot in ("", "."))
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
    spec: PanelSpec
    variables: Mapping[str, str]
    columns_left_out: Mapping[str, list[str]]
    catalog: Catalog
    metadata: Mapping[str, Any]
    notes: list[str]
    inputs: tuple[Provenance, ...]
    _return_keys: Keys
    _flagged_out: Bools

    @property
    def label(self) -> str:
        return self.keys.columns.table.label

    def sample(
        self, min_price: float | None = None, weight: str | None = None, end: int | None = None
    ) -> UsedRows:
        """Apply the filters. The price filter is `MIN_PRICE` by default, if there is a price."""
        keys, price = self.keys, self.spec.unadjusted_price
        require(
            price or min_price is None,
            "--min-price needs --unadjusted-price, the column of prices as they were quoted. "
            "A filter on split-adjusted prices would look ahead.",
        )
        target = keys.month + (self.spec.timing != "lagged")
        returns, found = self._next_returns
        repeated = np.zeros(len(target), dtype=bool)
        repeated[keys.repeats] = True
        causes = {
            "no identifier or no month": keys.stock < 0,
            f"one of {listed(panel_layout.JKP_FLAGS)} is not 1": self._flagged_out,
            "repeats an earlier row": repeated,
            "after the end": target > (np.inf if end is None else end),
            "the stock has no row in the month of the return": ~found,
            "the return is missing, or a code for missing": np.isnan(returns),
        }
        if price:
            floor = MIN_PRICE if min_price is None else min_price
            prices = self._known_beforehand(price)
            causes["no price"] = np.isnan(prices) & (floor > 0)
            causes[f"price below {floor:g}"] = np.abs(prices) < floor
        weights = self._known_beforehand(weight) if weight else None
        if weights is not None:
            causes["no positive weight"] = ~(weights > 0)

        used, left_out = np.ones(len(target), dtype=bool), {}
        for cause, applies in causes.items():
            if count := int(np.count_nonzero(used & applies)):
                left_out[cause] = count
                used &= ~applies
        reasons = "; ".join(f"{count:,} rows: {cause}" for cause, count in left_out.items())
        require(
            used.any(),
            f"No row of {self.label} can be used ({reasons}). Check --id, --month and --timing.",
        )
        first = int(target.min(where=used, initial=target.max()))
        months = int(target.max(where=used, initial=0)) - first + 1
        month = np.where(used, target - first, months)
        returns = np.where(used, 100 * returns, 0.0)
        means = np.bincount(month, returns) / np.maximum(np.bincount(month), 1)
        returns -= means[month]
        return UsedRows(first, months, month.astype(np.int32), returns, weights, left_out)

    @cached_property
    def _returns(self) -> Floats:
        """In decimals, in the rows of the file that holds them."""
        keys, name = self._return_keys, str(self.spec.returns)
        source = keys.columns.table.source
        unit = source.units or "decimal"
        values = np.array(keys.read(name, _CRSP_LETTERS).to_numpy(), dtype=np.float64)
        values[np.isinf(values) | (keys.stock < 0)] = np.nan
        if unit == "decimal":
            low = np.flatnonzero(values < -1)
            values[low[np.isin(values[low], units.RETURN_CODES)]] = np.nan
        known = values[np.isfinite(values)]
        require(len(known), f"{source.label}, column {name} holds no returns.")
        some = known[:: len(known) // 50_000 + 1, None]
        units.check_not_prices(some, [name], source)
        # Stocks may well move by 20% a month and never by 0.2%, so their units are not in doubt.
        units.check_spread(some, [name], unit, replace(source, units=unit))
        units.check_missing_codes(
            values[:, None], unit, source, lambda row, _: f"{name}, {keys.columns.row_name(row)}"
        )
        return values / 100 if unit == "percent" else values

    @cached_property
    def _return_rows(self) -> NDArray[np.int32]:
        keys, ahead = self.keys, self.spec.timing == "same-month"
        return self._return_keys.rows_of(keys.stock, keys.month + ahead)

    @cached_property
    def _next_returns(self) -> tuple[Floats, Bools]:
        if self._return_keys is self.keys and self.spec.timing != "same-month":
            return self._returns, np.ones(len(self._returns), dtype=bool)
        return _gather(self._returns, self._return_rows), self._return_rows >= 0

    def unpredicted_returns(self) -> int:
        """How many returns have no row of characteristics to pair with."""
        if self._return_keys is self.keys and self.spec.timing != "same-month":
            return 0
        unpaired = np.append(np.isfinite(self._returns), False)
        unpaired[self._return_rows] = unpaired[self._return_keys.repeats] = False
        return int(np.count_nonzero(unpaired))

    def _known_beforehand(self, name: str) -> Floats:
        """A price or a weight, from the end of the month before each row's return."""
        own = self.keys.columns.table.find(name)
        keys = self.keys if own else self._return_keys
        column = keys.columns.table.column(name)
        values = np.array(keys.read(column).to_numpy(), dtype=np.float64)
        values[np.isinf(values)] = np.nan
        lagged = self.spec.timing == "lagged"
        late = lagged and not self.metadata and self._moves_with_return(keys, values)
        note = f"{column} moves with the same row's return, so last month's value was used."
        if late and note not in self.notes:
            self.notes.append(note)
        if own and not late:
            return values
        return _gather(values, keys.rows_of(self.keys.stock, self.keys.month - late))

    def _moves_with_return(self, keys: Keys, level: Floats) -> bool:
        """Whether a level is from the end of its row's month, as `prc` is in some lagged panels."""
        step = len(level) // 200_000 + 1
        stock, month = keys.stock[::step], keys.month[::step]
        rise = np.abs(level[::step]) - np.abs(_gather(level, keys.rows_of(stock, month - 1)))
        agreement = rise * _gather(self._returns, self._return_keys.rows_of(stock, month))
        return bool(np.count_nonzero(agreement > 0) > 3 * np.count_nonzero(agreement < 0))


def _gather(values: Floats, rows: NDArray[np.int32] | Ints) -> Floats:
    """The values in these rows, and NaN for the row −1."""
    return np.append(values, np.nan).take(rows)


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

    levels = list(filter(None, (spec.unadjusted_price, spec.weight, metadata.get("weight"))))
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
    keys = Keys.index(files[0], codes[0], stocks, ~flagged_out if flags else None)
    return_keys = Keys.index(files[1], codes[1], stocks, None) if second else keys
    notes = []
    if re.search("(?<!un)adj", spec.unadjusted_price or "", re.I):
        notes.append(
            f"{spec.unadjusted_price} was given as an unadjusted price, but its name suggests "
            "otherwise. A filter on split-adjusted prices looks ahead."
        )
    return Panel(
        keys, spec, variables, columns_left_out, catalog, metadata, notes,
        _records(table, second), return_keys, flagged_out,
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
