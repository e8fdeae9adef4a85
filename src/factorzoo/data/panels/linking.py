"""Put a panel and its returns, from one file or two, on the same stocks and periods."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from factorzoo.data.files.sources import Provenance
from factorzoo.data.files.tables import Table, open_table
from factorzoo.data.panels import delistings, layout, priced, prices
from factorzoo.data.panels.columns import Columns
from factorzoo.data.panels.keys import Keys, stock_codes
from factorzoo.data.panels.layout import PanelSpec
from factorzoo.data.panels.matrix_keys import MatrixColumns, indexed
from factorzoo.data.panels.periods import (
    PanelCalendar,
    check_not_earlier,
    day_numbers,
    panel_frequency,
)
from factorzoo.data.panels.return_checks import check_adjusted
from factorzoo.data.panels.returns import StockReturns
from factorzoo.data.panels.signal_dates import follows_calendar, on_trading_days
from factorzoo.errors import InputError, listed, require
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
    end: int | None
    wide: MatrixColumns | None = None

    def own_column(self, name: str) -> str:
        """The panel's column of this name; empty if it is one that the file of returns has."""
        elsewhere = isinstance(self.second, Table) and self.second.find(name)
        if self.table.find(name) or not elsewhere:
            return self.table.column(name)
        return ""

    def link(self, columns: Sequence[str], roles: Sequence[str]) -> Linked:
        """Index the rows, ready to read these `columns` of the panel and `roles` of either file."""
        spec, flags, records = self.spec, _flags(self.table), list(self.records)
        wanted = [*columns, *flags, *([] if self.second else _return_columns(self.table, spec))]
        wanted += filter(None, [self.table.find(layout.COUNTRY)])
        files = [self.wide or Columns.open(self.table, str(spec.id), str(spec.month), wanted)]
        if isinstance(self.second, Table):
            others = [self.second.column(name) for name in roles if not self.own_column(name)]
            names = layout.second_key_columns(self.second, spec)
            others += _return_columns(self.second, spec)
            files.append(Columns.open(self.second, *names, others))
        elif self.second:
            found = priced.returns_for(files[0], self.second)
            files.append(found.columns)
            spec = replace(spec, timing=found.timing)
            records[0] = records[0].adding(alerts=found.signal_alerts)
            records[1] = records[1].adding(alerts=found.price_alerts)
        flagged_out = np.zeros(len(files[0]), dtype=bool)
        for flag in flags:
            flagged_out |= files[0].numbers(flag).to_numpy() != 1
        keys, return_keys = _indexed(files, ~flagged_out if flags else None)
        if spec.prices is not None:
            returns = StockReturns.of_prices(return_keys, priced.RETURN, self.end)
        else:
            ahead = int(spec.timing == "lead")
            returns = StockReturns.read(return_keys, str(spec.returns), ahead, self.end)
            doubts = check_adjusted(returns.values, return_keys, str(spec.returns))
            returns, alerts = delistings.with_delistings(returns, spec)
            records[-1] = records[-1].adding(alerts=[*doubts, *alerts])
        return Linked(keys, returns, spec, flagged_out, tuple(records))


def open_files(table: Table, spec: PanelSpec, end: int | None = None) -> PanelFiles:
    """Open the file of returns or prices, if there is one, and find the keys and the returns."""
    if spec.prices is not None:
        return _with_prices(table, spec, open_table(spec.prices), end)
    second = None if spec.returns_file is None else open_table(spec.returns_file)
    unit = (second or table).source.units or "decimal"
    table.source.allow("columns", "drop", "values", *([] if second else ["units", "returns"]))
    records = [table.provenance("stock panel", None if second else unit)]
    if second:
        second.source.allow("columns", "drop", "units", "returns", "values")
        records.append(second.provenance("stock returns", unit))
        second = layout.renamed(second)
    table = layout.with_keys_renamed(table, spec, second)
    stock, month = layout.key_columns(table, spec)
    returns = layout.return_column(second or table, spec)
    spec = replace(spec, id=stock, month=month, returns=returns)
    return PanelFiles(table, spec, second, tuple(records), end)


def _with_prices(table: Table, spec: PanelSpec, quotes: Table, end: int | None) -> PanelFiles:
    table.source.allow("columns", "drop", "values", "shift")
    require(
        not table.source.shift,
        f"{table.label}: a signal takes only shift=0, which confirms its dates. To trade it later, "
        "use --lag.",
    )
    with ThreadPoolExecutor(1) as pool:  # The files are hashed while they are read.
        digests = pool.map(Table.digest, (table, quotes))
        read = prices.Prices.read(quotes, spec, end)
        signal, spec = priced.read_signal(layout.with_keys_renamed(table, spec, None), spec, read)
        records = (
            table.provenance("stock panel", digest=next(digests)),
            quotes.provenance("prices", notes=[_FROM_PRICES], digest=next(digests)),
        )
    spec = replace(spec, returns=priced.RETURN)
    if isinstance(signal, Table):
        return PanelFiles(signal, spec, read, records, end)
    return PanelFiles(signal.table, spec, read, records, end, signal)


def _return_columns(table: Table, spec: PanelSpec) -> list[str]:
    return [str(spec.returns), *filter(None, [delistings.delisting_column(table, spec)])]


def _flags(table: Table) -> list[str]:
    flags = list(filter(None, map(table.find, layout.JKP_FLAGS)))
    return [] if flags == [table.find("common")] else flags  # Alone, it could mean anything.


def _indexed(files: Sequence[Columns], wanted: Bools | None) -> tuple[Keys, Keys]:
    """The keys of the panel and of its returns."""
    codes = stock_codes(files)
    stocks = max(int(code.max()) for code in codes) + 1
    calendar, dates = _calendar(files, codes)
    files = [files[0].on_dates(dates), *files[1:]]
    keys = indexed(files[0], calendar, codes[0], stocks, wanted)
    if len(files) == 1:
        return keys, keys
    other = indexed(files[1], calendar, codes[1], stocks, None)
    if (keys.present & other.present).any():
        return keys, other
    own, theirs = (
        listed(file.axes[0].drop_nulls().head(9_999).unique().sort(), 3) for file in files
    )
    raise InputError(
        f"{files[0].table.label} ({own}) and {files[1].table.label} ({theirs}) have no stock in "
        "common. Name an identifier that both use with --id."
    )


def _calendar(files: Sequence[Columns], codes: Sequence[Ints]) -> tuple[PanelCalendar, pl.Series]:
    """The periods of the returns, and the panel's dates on them."""
    panel, returns = files[0], files[-1]
    dates, owners = panel.axes[1], panel.owners(codes[0])
    frequency = panel_frequency(returns.axes[1], returns.owners(codes[-1]))
    own = frequency if returns is panel else panel_frequency(dates, owners)
    if own == frequency == "monthly":
        return PanelCalendar.monthly(), dates
    traded = np.sort(day_numbers(returns.axes[1].unique()))
    if frequency == "daily" and returns is not panel:
        own = own if follows_calendar(dates, owners, own, traded) else "daily"
        dates = on_trading_days(dates, traded)
    require(
        own == frequency,
        f"{panel.table.label} is {own}, but {returns.table.label} is {frequency}. Give returns "
        "over the panel's own periods; sort and vet also take daily prices, with --prices.",
    )
    days = np.sort(day_numbers(dates.unique()))
    if frequency == "weekly":
        check_not_earlier(traded, days, frequency, returns.table.label, panel.table.label)
    # The returns say which days are trading days: a signal may have rows for weekends too.
    outside = days[(days < traded[0]) | (days > traded[-1])]
    return PanelCalendar.of(frequency, np.union1d(traded, outside)), dates
