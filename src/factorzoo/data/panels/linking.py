"""Put a panel and its returns, from one file or two, on the same stocks and periods."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from factorzoo.data.files.sources import Provenance
from factorzoo.data.files.tables import Table, open_table
from factorzoo.data.panels import layout, prices
from factorzoo.data.panels.columns import Columns
from factorzoo.data.panels.keys import Keys, stock_codes
from factorzoo.data.panels.layout import PanelSpec
from factorzoo.data.panels.periods import (
    PanelCalendar,
    check_not_earlier,
    day_numbers,
    panel_frequency,
)
from factorzoo.data.panels.returns import StockReturns
from factorzoo.errors import listed, require
from factorzoo.numerics.arrays import Bools, Ints

_FROM_PRICES = (
    "Returns are changes in these prices, which must be adjusted for splits and dividends."
)


@dataclass(frozen=True, eq=False)
class Linked:
    """A panel's rows and their returns. `flagged_out` marks the rows that JKP's flags exclude."""

    keys: Keys
    returns: StockReturns
    spec: PanelSpec
    flagged_out: Bools
    records: tuple[Provenance, ...]


@dataclass(frozen=True, eq=False)
class PanelFiles:
    """A panel's tables before their rows are read. `spec` has the real names of the keys."""

    table: Table
    spec: PanelSpec
    second: Table | prices.Prices | None
    records: tuple[Provenance, ...]

    def own_column(self, name: str) -> str:
        """The panel's column of this name; empty if it is one that the file of returns has."""
        elsewhere = isinstance(self.second, Table) and self.second.find(name)
        if self.table.find(name) or not elsewhere:
            return self.table.column(name)
        return ""

    def link(self, columns: Sequence[str], roles: Sequence[str]) -> Linked:
        """Index the rows, ready to read these `columns` of the panel and `roles` of either file."""
        spec, flags, (record, *records) = self.spec, _flags(self.table), self.records
        files = [Columns.open(self.table, str(spec.id), str(spec.month), [*columns, *flags])]
        if isinstance(self.second, Table):
            others = [self.second.column(name) for name in roles if not self.own_column(name)]
            names = layout.second_key_columns(self.second, spec)
            files.append(Columns.open(self.second, *names, [str(spec.returns), *others]))
        elif self.second:
            found = prices.returns_for(files[0], self.second)
            files.append(found.columns)
            spec = replace(spec, timing=found.timing)
            record = record.adding(alerts=found.alerts)
        flagged_out = np.zeros(len(files[0].stocks), dtype=bool)
        for flag in flags:
            flagged_out |= files[0].numbers(flag).to_numpy() != 1
        keys, return_keys = _indexed(files, ~flagged_out if flags else None)
        returns = StockReturns.read(return_keys, str(spec.returns), int(spec.timing == "lead"))
        return Linked(keys, returns, spec, flagged_out, (record, *records))


def open_files(table: Table, spec: PanelSpec) -> PanelFiles:
    """Open the file of returns or prices, if there is one, and find the keys and the returns."""
    if spec.prices is not None:
        return _with_prices(table, spec, open_table(spec.prices))
    second = None if spec.returns_file is None else open_table(spec.returns_file)
    unit = (second or table).source.units or "decimal"
    table.source.allow("columns", "drop", *([] if second else ["units"]))
    records = [table.provenance("stock panel", None if second else unit)]
    if second:
        second.source.allow("columns", "units")
        records.append(second.provenance("stock returns", unit))
        second = layout.renamed(second)
    table = layout.with_keys_renamed(table, spec, second)
    stock, month = layout.key_columns(table, spec)
    returns = layout.return_column(second or table, spec)
    spec = replace(spec, id=stock, month=month, returns=returns)
    return PanelFiles(table, spec, second, tuple(records))


def _with_prices(table: Table, spec: PanelSpec, quotes: Table) -> PanelFiles:
    table.source.allow("columns", "drop")
    records = table.provenance("stock panel"), quotes.provenance("prices", notes=[_FROM_PRICES])
    read = prices.Prices.read(quotes, spec)
    table, spec = prices.long_signal(layout.with_keys_renamed(table, spec, None), spec, read)
    return PanelFiles(table, replace(spec, returns=prices.RETURN), read, records)


def _flags(table: Table) -> list[str]:
    flags = list(filter(None, map(table.find, layout.JKP_FLAGS)))
    return [] if flags == [table.find("common")] else flags  # Alone, it could mean anything.


def _indexed(files: Sequence[Columns], wanted: Bools | None) -> tuple[Keys, Keys]:
    """The keys of the panel and of its returns."""
    codes = stock_codes(files)
    stocks = max(int(code.max()) for code in codes) + 1
    calendar = _calendar(files, codes)
    keys = Keys.index(files[0], calendar, codes[0], stocks, wanted)
    if len(files) == 1:
        return keys, keys
    other = Keys.index(files[1], calendar, codes[1], stocks, None)
    own, theirs = (
        listed(file.stocks.drop_nulls().head(9_999).unique().sort(), 3) for file in files
    )
    require(
        (keys.present & other.present).any(),
        f"{files[0].table.label} ({own}) and {files[1].table.label} ({theirs}) have no stock in "
        "common. Name an identifier that both use with --id.",
    )
    return keys, other


def _calendar(files: Sequence[Columns], codes: Sequence[Ints]) -> PanelCalendar:
    frequencies = [
        panel_frequency(file.dates, code) for file, code in zip(files, codes, strict=True)
    ]
    frequency, labels = frequencies[0], [file.table.label for file in files]
    require(
        frequency == frequencies[-1],
        f"{labels[0]} is {frequency}, but {labels[-1]} is {frequencies[-1]}. Give returns over the "
        "panel's own periods; sort and vet also take daily prices, with --prices.",
    )
    if frequency == "monthly":
        return PanelCalendar.monthly()
    own, traded = (np.sort(day_numbers(file.dates.unique())) for file in (files[0], files[-1]))
    if frequency == "weekly":
        check_not_earlier(traded, own, frequency, labels[-1], labels[0])
    # The returns say which days are trading days: a signal may have rows for weekends too.
    return PanelCalendar.of(
        frequency, np.union1d(traded, own[(own < traded[0]) | (own > traded[-1])])
    )
