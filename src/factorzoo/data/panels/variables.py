"""Which columns of a stock panel are characteristics, and why the others are not."""

import re
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from factorzoo.data.catalog import Catalog
from factorzoo.data.files.headers import is_unnamed, match_names, simplified
from factorzoo.data.files.sources import renaming
from factorzoo.data.files.tables import Table
from factorzoo.data.panels.layout import ID_NAMES, JKP_FLAGS, MONTH_NAMES, RETURN_NAMES, is_jkp
from factorzoo.errors import listed, require
from factorzoo.options.rules import split_names

NOT_IN_PANEL = "in the catalog, but not in the panel"

# fmt: off
_LABELS = {
    *map(simplified, (*ID_NAMES, *MONTH_NAMES, *JKP_FLAGS)), "permco", "lpermno", "lpermco",
    "iid", "ncusip", "isin", "sedol", "cik", "secid", "stockid", "firmid", "index", "year", "fyear",
    "day", "datadate", "sic", "sic2", "sich", "siccd", "hsiccd", "naics", "gics", "ff12",
    "ff48", "ff49", "industry", "sector", "exchcd", "shrcd", "dlstcd", "crspshrcd", "crspexchcd",
    "compexchg", "comptpci", "sourcecrsp", "adjfct", "fx", "retlagdif", "rf",
}
_OTHER_RETURNS = {*map(simplified, RETURN_NAMES), "retx", "retlocal", "retadj", "dlret", "mthretx"}
_JKP_BOOKKEEPING = {
    "me", "mecompany", "melag1", "shares", "tvol", "dolvol", "prclocal", "prchigh", "prclow",
    "bidask", "retexcwins", "retintraday", "retovernight", "retintradaylocal", "retovernightlocal",
}
# fmt: on
_FUTURE = re.compile(
    r"(^|[\W_]|ret)(lead|fwd|forward|future|next|ahead)(ret|\d|[\W_]|$)|^f\d*_?ret"
)


def is_future_return(column: str) -> bool:
    """Whether a column's name says that it holds a later period's returns."""
    return "ret" in column.lower() and bool(_FUTURE.search(column.lower()))


def is_named_as_return(column: str) -> bool:
    """Whether a column's name says that it holds returns, or values from the future."""
    return simplified(column) in _OTHER_RETURNS or bool(_FUTURE.search(column.lower()))


@dataclass(frozen=True, eq=False)
class VariableChoice:
    """The rules for one table. Identifiers and returns named as future ones are never taken.

    `roles` are the columns of returns, prices, weights and the like. They and other returns are
    taken only when named, by the catalog or the input's `columns`.
    """

    table: Table
    catalog: Catalog
    keys: set[str]
    roles: set[str]
    lagged: bool

    def made(self, *, required: bool = True) -> tuple[dict[str, str], dict[str, list[str]]]:
        """The characteristics, as {name: column}, and the names left out, by cause."""
        taken: dict[str, str] = {}
        left_out: dict[str, list[str]] = {}
        for column, name in self._names.items():
            why = self._cause(column)
            if why is None:
                taken[name] = column
            elif column not in self.roles:
                left_out.setdefault(why, []).append(name)
        known = list({*self.table.columns, *self._names.values()})
        matched = match_names(self.catalog.names, known)
        if absent := [name for name in self.catalog.names if name not in matched]:
            left_out[NOT_IN_PANEL] = absent
        causes = "; ".join(f"{listed(group, 4)}: {why}" for why, group in left_out.items())
        require(
            taken or not required,
            f"{self.table.label} has no characteristic to use ({causes or 'no other column'}).",
        )
        return dict(sorted(taken.items())), left_out

    @cached_property
    def _names(self) -> dict[str, str]:
        """The columns in question, each with the name that results give it."""
        table, source = self.table, self.table.source
        names = {column: column for column in table.columns if column not in self.keys}
        if self._picked:
            names = {table.column(old): new for old, new in renaming(source.columns or ()).items()}
            require(
                len(set(names.values())) == len(names),
                f"{table.label}: two columns would get the same name. Give each its own.",
            )
        for name in split_names(source.drop or ()):
            names.pop(table.column(name), None)
        return names

    @property
    def _picked(self) -> bool:
        return self.table.source.columns is not None

    @cached_property
    def _catalogued(self) -> dict[str, str]:
        return match_names(list(self._names.values()), self.catalog.names)

    @cached_property
    def _textual(self) -> set[str]:
        return text_columns(self.table, list(self._names))

    def _cause(self, column: str) -> str | None:
        simple, guessing = simplified(column), not self.catalog and not self._picked
        # Compustat's rdq is a date, but OSAP's RD_q is a signal.
        is_label = simple in _LABELS or column.lower() == "rdq" or is_unnamed(column)
        if column in self.keys or is_label:
            return "an identifier, a date or a flag"
        if _FUTURE.search(column.lower()) and (guessing or "ret" in simple):
            return "named as a future value"
        if self.catalog and self._names[column] not in self._catalogued:
            return "not in the catalog"
        if not guessing:
            return None
        if column in self.roles or simple in _OTHER_RETURNS:
            return "a return, a price or a weight"
        if simple in _JKP_BOOKKEEPING and is_jkp(self.table):
            return "JKP's bookkeeping"
        if self.lagged and simple in ("prc", "mthprc", "vol"):
            return "usually not lagged"
        return "not numbers" if column in self._textual else None


def text_columns(table: Table, columns: list[str]) -> set[str]:
    """Columns that are neither typed as numbers nor, near the top, mostly written as numbers."""
    kinds = {name: table.schema[name] for name in columns}
    other = [name for name, kind in kinds.items() if not (kind.is_numeric() or kind == pl.Boolean)]
    strings = [name for name in other if kinds[name] == pl.String]
    if not strings:
        return set(other)
    with table.reading():
        top = table.select(strings).head(2000).collect()
    wordy = r"(?i)\pL{2}|^\W*\pL|\d[-/:]\d"
    not_words = r"(?i)^\W*(na|n/a|nan|null|none|inf|infinity)?\W*$"
    numeric = set()
    for name, cells in zip(strings, top.get_columns(), strict=True):
        column = cells.alias("")
        filled = column.filter(~column.str.contains(not_words))
        if 2 * filled.str.contains(wordy).sum() <= len(filled):
            numeric.add(name)
    return set(other) - numeric
