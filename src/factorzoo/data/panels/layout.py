"""Which column of a stock panel is what: keys, returns, flags and characteristics."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from factorzoo.data.catalog import Catalog
from factorzoo.data.files.formats import PARQUET
from factorzoo.data.files.headers import DATE_NAMES, is_unnamed, match_name, simplified
from factorzoo.data.files.sources import Input, as_sources, renaming
from factorzoo.data.files.tables import Table, open_table
from factorzoo.data.series.publishers import OSAP_NAMES
from factorzoo.errors import InputError, listed, require
from factorzoo.rules import split_names

TIMINGS = ("same-month", "lagged", "lead")
_METADATA_KEY, _METADATA_FORMAT = "factorzoo", 1
_DESCRIBED = (
    "id", "month", "returns", "timing", "weight", "size", "group", "spread", "breakpoints",
)  # fmt: skip
JKP_FLAGS = ("obs_main", "common", "exch_main", "primary_sec")

_ID_NAMES = ("id", "permno", "ticker", "gvkey", "cusip")
_MONTH_NAMES = ("eom", "yyyymm", *DATE_NAMES)
_RETURN_NAMES = ("ret_exc", "ret_excess", "exret", "ret", "mthret", "return")
_LEAD_RETURN_NAMES = ("ret_exc_lead1m", "ret_lead1m")
# fmt: off
_LABELS = {
    *map(simplified, (*_ID_NAMES, *_MONTH_NAMES, *JKP_FLAGS)), "permco", "lpermno", "lpermco",
    "iid", "ncusip", "isin", "sedol", "cik", "secid", "stockid", "firmid", "index", "year", "fyear",
    "day", "datadate", "sic", "sic2", "sich", "siccd", "hsiccd", "naics", "gics", "ff12",
    "ff48", "ff49", "industry", "sector", "exchcd", "shrcd", "dlstcd", "crspshrcd", "crspexchcd",
    "compexchg", "comptpci", "sourcecrsp", "adjfct", "fx", "retlagdif", "rf",
}
_OTHER_RETURNS = {*map(simplified, _RETURN_NAMES), "retx", "retlocal", "retadj", "dlret", "mthretx"}
# fmt: on
_FUTURE = re.compile(
    r"(^|[\W_]|ret)(lead|fwd|forward|future|next|ahead)(ret|\d|[\W_]|$)|^f\d*_?ret"
)
_TIMING_HELP = (
    "same-month if a row's characteristics are from the end of its return's month, lagged if "
    "they are from the month before, or lead if the row's return is next month's"
)


@dataclass(frozen=True)
class PanelSpec:
    """What the user says about a panel. A column that is not named is looked for by usual names."""

    id: str | None = None
    month: str | None = None
    returns: str | None = None
    timing: str | None = None
    returns_file: Input | None = None
    unadjusted_price: str | None = None
    weight: str | None = None
    prices: Input | None = None
    size: str | None = None
    group: str | None = None
    spread: str | None = None
    breakpoints: str | None = None
    within: str | None = None

    @property
    def levels(self) -> list[str]:
        """The columns that move with a stock's price."""
        return list(filter(None, (self.unadjusted_price, self.weight, self.size)))

    @property
    def roles(self) -> list[str]:
        """The columns that describe stocks, and are no signals unless they are picked."""
        breakpoints = (self.breakpoints or "").partition("=")[0].strip()
        return [*self.levels, *filter(None, (self.group, self.spread, breakpoints, self.within))]


def as_metadata(spec: PanelSpec, catalog: pl.DataFrame) -> dict[str, str]:
    """The note for a Parquet panel that lets it be read with no options."""
    layout = {name: getattr(spec, name) for name in _DESCRIBED}
    layout |= {"format": _METADATA_FORMAT, "price": spec.unadjusted_price}
    return {_METADATA_KEY: json.dumps({**layout, "catalog": catalog.to_dicts()})}


def own_metadata(table: Table) -> dict[str, Any]:
    """What factorzoo noted in a Parquet panel that it wrote; empty for any other table."""
    if not table.parquet_path:
        return {}
    with table.reading():
        text = pl.read_parquet_metadata(table.parquet_path).get(_METADATA_KEY)
        metadata = {} if text is None else json.loads(text)
    require(
        text is None or (isinstance(metadata, dict) and metadata.get("format") == _METADATA_FORMAT),
        f"{table.label} was written by another version of factorzoo. Build it again.",
    )
    if "size" not in metadata and metadata.get("weight") and "exchange" in table.columns:
        # The first panels that were built have these columns without naming them.
        nyse = "exchange=NYSE" if len(table.sample("exchange")) else None
        return {**metadata, "size": metadata["weight"], "breakpoints": nyse}
    return dict(metadata)


def offered(metadata: Mapping[str, Any]) -> PanelSpec:
    """The choices that a panel's own description allows, but does not make."""
    return PanelSpec(weight=metadata.get("weight"), breakpoints=metadata.get("breakpoints"))


def is_panel(data: Input, spec: PanelSpec) -> bool:
    """Whether an input is a stock panel: the user or the file itself must say so."""
    sources = as_sources(data)
    if spec.timing or spec.id or spec.returns_file is not None or spec.prices is not None:
        require(len(sources) == 1, "Give one panel. Returns may come from --returns-file.")
        return True
    path = sources[0].path if len(sources) == 1 else None
    if path is None or path.suffix.lower() not in PARQUET:
        return False
    return bool(own_metadata(open_table(sources[0])))


def with_metadata(spec: PanelSpec, metadata: dict[str, Any], label: str) -> PanelSpec:
    """The user's choices, completed by the panel's own description."""
    own = metadata.get("timing")
    require(
        own is None
        or spec.timing in (None, own)
        or spec.returns not in (None, metadata["returns"]),
        f"{label} says that its timing is {own}, not {spec.timing}. Leave out --timing.",
    )
    spec = replace(
        spec,
        id=spec.id or metadata.get("id"),
        month=spec.month or metadata.get("month"),
        returns=spec.returns or (metadata.get("returns") if spec.returns_file is None else None),
        timing=spec.timing or own,
        unadjusted_price=spec.unadjusted_price or metadata.get("price"),
        size=spec.size or metadata.get("size"),
        group=spec.group or metadata.get("group"),
        spread=spec.spread or metadata.get("spread"),
    )
    require(spec.timing, f"{label} is a stock panel, so it needs --timing: {_TIMING_HELP}.")
    require(spec.timing in TIMINGS, f"--timing cannot be {spec.timing!r}. It is {_TIMING_HELP}.")
    return spec


def _column(table: Table, named: str | None, usual: tuple[str, ...], option: str) -> str:
    found = table.column(named) if named else table.find(*usual)
    if found is None:
        raise InputError(
            f"Say which column of {table.label} to use with {option}. "
            f"Its columns are {listed(table.columns, 20)}."
        )
    return found


def key_columns(table: Table, spec: PanelSpec) -> tuple[str, str]:
    """The columns of the stock's identifier and of the month."""
    stock = _column(table, spec.id, _ID_NAMES, "--id")
    month = _column(table, spec.month, _MONTH_NAMES, "--month")
    require(stock != month, f"--id and --month both name the column {stock}.")
    return stock, month


def second_key_columns(table: Table, stock: str, month: str) -> tuple[str, str]:
    """The keys of a file of returns: the same identifier, and a month under any usual name."""
    dated = table.find(month, *_MONTH_NAMES)
    if dated is None:
        raise InputError(f"{table.label} has no column of months. Name that column {month}.")
    return table.column(stock), dated


def return_column(table: Table, spec: PanelSpec) -> str:
    """The column of returns, if its name does not contradict the timing."""
    lead = spec.timing == "lead"
    remedy = "--returns, or give a second file with --returns-file"
    column = _column(table, spec.returns, _LEAD_RETURN_NAMES if lead else _RETURN_NAMES, remedy)
    require(
        lead or column.lower() not in _LEAD_RETURN_NAMES,
        f"{table.label}: {column} is next month's return, so it needs --timing lead.",
    )
    return column


def is_signed(table: Table) -> bool:
    """Whether this is OSAP's wide file, where high values already mean high returns."""
    own_names = sum(table.find(name) is not None for name in OSAP_NAMES)
    return table.label.lower().startswith("signed_predictors") or bool(
        table.find("permno") and table.find("yyyymm") and own_names >= 3
    )


def choose_variables(
    table: Table, catalog: Catalog, keys: set[str], roles: set[str], timing: str
) -> tuple[dict[str, str], dict[str, list[str]]]:
    """The characteristics, as {name: column}, and the names left out, by cause.

    `roles` are the columns of returns, prices and weights. They and other returns are taken only
    when named, by the catalog or the input's `columns`; identifiers and future returns never are.
    """
    source = table.source
    names = {column: column for column in table.columns if column not in keys}
    if source.columns is not None:
        names = {table.column(old): new for old, new in renaming(source.columns).items()}
        require(
            len(set(names.values())) == len(names),
            f"{table.label}: two columns would get the same name. Give each its own.",
        )
    for name in split_names(source.drop or ()):
        names.pop(table.column(name), None)

    listed_names = {name.casefold() for name in catalog.names}
    guessing = not catalog and source.columns is None
    textual = _text_columns(table, list(names)) if guessing else set()

    def cause(column: str) -> str | None:
        simple = simplified(column)
        # Compustat's rdq is a date, but OSAP's RD_q is a signal.
        if column in keys or simple in _LABELS or column.lower() == "rdq" or is_unnamed(column):
            return "an identifier, a date or a flag"
        if guessing and simple == "bidask" and table.find("obs_main"):
            return "an identifier, a date or a flag"
        if _FUTURE.search(column.lower()) and (guessing or "ret" in simple):
            return "named as a future value"
        if catalog and names[column].casefold() not in listed_names:
            return "not in the catalog"
        if guessing and (column in roles or simple in _OTHER_RETURNS):
            return "a return, a price or a weight"
        if guessing and timing == "lagged" and simple in ("prc", "mthprc", "vol"):
            return "usually not lagged"
        return "not numbers" if column in textual else None

    taken: dict[str, str] = {}
    left_out: dict[str, list[str]] = {}
    for column, name in names.items():
        why = cause(column)
        if why is None:
            taken[name] = column
        elif column not in roles:
            left_out.setdefault(why, []).append(name)
    known = list({*table.columns, *names.values()})
    if absent := [name for name in catalog.names if match_name(name, known) is None]:
        left_out["in the catalog, but not in the panel"] = absent
    causes = "; ".join(f"{listed(group, 4)}: {why}" for why, group in left_out.items())
    require(taken, f"{table.label} has no characteristic to use ({causes or 'no other column'}).")
    return dict(sorted(taken.items())), left_out


def _text_columns(table: Table, columns: list[str]) -> set[str]:
    """Columns that are neither typed as numbers nor, near the top, mostly written as numbers."""
    kinds = {name: table.schema[name] for name in columns}
    other = [name for name, kind in kinds.items() if not (kind.is_numeric() or kind == pl.Boolean)]
    strings = [name for name in other if kinds[name] == pl.String]
    if not strings:
        return set(other)
    with table.reading():
        top = table.frame.select(strings).head(2000).collect()
    wordy = r"(?i)\pL{2}|^\W*\pL|\d[-/:]\d"
    not_words = r"(?i)^\W*(na|n/a|nan|null|none|inf|infinity)?\W*$"
    numeric = set()
    for column in top.iter_columns():
        filled = column.filter(~column.str.contains(not_words))
        if 2 * filled.str.contains(wordy).sum() <= len(filled):
            numeric.add(column.name)
    return set(other) - numeric
