"""Which column of a stock panel is what: keys, returns, flags and characteristics."""

import json
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from typing import Any, get_args

import polars as pl

from factorzoo.data.files.formats import PARQUET
from factorzoo.data.files.headers import DATE_NAMES, simplified
from factorzoo.data.files.sources import Input, Source, as_sources, renaming
from factorzoo.data.files.tables import Table, open_table
from factorzoo.errors import InputError, listed, require
from factorzoo.options.panels import Timing

_METADATA_KEY, _METADATA_FORMAT = "factorzoo", 1
_DESCRIBED = (
    "id", "month", "returns", "timing", "weight", "size", "group", "spread", "breakpoints",
)  # fmt: skip
COUNTRY = "excntry"
JKP_FLAGS = ("obs_main", "common", "exch_main", "primary_sec")

ID_NAMES = ("id", "permno", "ticker", "gvkey", "cusip", "lpermno", "stock_id", "symbol")
MONTH_NAMES = ("eom", "yyyymm", *DATE_NAMES)
RETURN_NAMES = ("ret_exc", "ret_excess", "exret", "ret", "mthret", "return")
_LEAD_RETURN_NAMES = ("ret_exc_lead1m", "ret_lead1m")
# What stock returns are taken as. They are presumed total where nothing says which they are.
EXCESS, TOTAL, PRESUMED_TOTAL = "excess", "total", "presumed total"
EXCESS_NAME = re.compile(r"exc(ess|(?![a-z]))|^(exc?|x|e)_?ret|ret[\W_]*(rf|ex)$|^rx$", re.I)
_TIMING_HELP = (
    "same-month if a row's characteristics are from the end of its return's month, lagged if "
    "they are from the month before, or lead if the row's return is next month's. For daily or "
    "weekly data, the same words mean days or weeks"
)


@dataclass(frozen=True)
class PanelSpec:
    """What the user says about a panel. A column that is not named is looked for by usual names."""

    id: str | None = None
    month: str | None = None
    returns: str | None = None
    timing: Timing | None = None
    returns_file: Input | None = None
    unadjusted_price: str | None = None
    weight: str | None = None
    prices: Input | None = None
    size: str | None = None
    group: str | None = None
    spread: str | None = None
    breakpoints: str | None = None
    within: str | None = None
    # Further columns that describe stocks, such as volumes.
    extra: tuple[str, ...] = ()

    @property
    def levels(self) -> list[str]:
        """The columns that move with a stock's price."""
        return list(filter(None, (self.unadjusted_price, self.weight, self.size)))

    @property
    def roles(self) -> list[str]:
        """The columns that describe stocks, and are no signals unless they are picked."""
        breakpoints = (self.breakpoints or "").partition("=")[0].strip()
        others = self.group, self.spread, breakpoints, self.within, *self.extra
        return [*self.levels, *filter(None, others)]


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


def one_panel(data: Input) -> Source:
    sources = as_sources(data)
    require(len(sources) == 1, "Give one panel. Returns may come from --returns-file.")
    return sources[0]


def is_panel(data: Input, spec: PanelSpec) -> bool:
    """Whether an input is a stock panel: the user or the file itself must say so."""
    sources = as_sources(data)
    if spec.timing or spec.id or spec.returns_file is not None or spec.prices is not None:
        one_panel(data)
        return True
    path = sources[0].path if len(sources) == 1 else None
    if path is None or path.suffix.lower() not in PARQUET:
        return False
    return bool(own_metadata(open_table(sources[0])))


def with_metadata(spec: PanelSpec, metadata: dict[str, Any], label: str) -> PanelSpec:
    """The user's choices, completed by the panel's own description."""
    if spec.prices is not None:
        idle = {"--returns": spec.returns, "--returns-file": spec.returns_file}
        idle["--timing"] = None if spec.timing == "same-month" else spec.timing
        require(
            all(value is None for value in idle.values()),
            "With --prices, stocks are bought at the price of the signal's own date. Leave out "
            f"{listed(flag for flag, value in idle.items() if value is not None)}.",
        )
        require(
            metadata.get("timing") != "lagged", f"{label} has its own returns. Leave out --prices."
        )
        return replace(spec, timing="same-month")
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
    require(
        spec.timing in get_args(Timing),
        f"--timing cannot be {spec.timing!r}. It is {_TIMING_HELP}.",
    )
    return spec


def _column(table: Table, named: str | None, usual: tuple[str, ...], option: str) -> str:
    found = table.column(named) if named else table.find(*usual)
    if found is None:
        raise InputError(
            f"Say which column of {table.label} to use with {option}. "
            f"Its columns are {listed(table.columns, 20)}."
        )
    return found


def is_jkp(table: Table) -> bool:
    """Whether a table is laid out as JKP's stock-level data are."""
    return bool(table.find("eom") and table.find("obs_main", COUNTRY, "ret_exc_lead1m"))


def key_columns(table: Table, spec: PanelSpec) -> tuple[str, str]:
    """The columns of the stock's identifier and of the month."""
    stock = _column(table, spec.id, ID_NAMES, "--id")
    month = _column(table, spec.month, MONTH_NAMES, "--month")
    require(stock != month, f"--id and --month both name the column {stock}.")
    return stock, month


def second_key_columns(table: Table, spec: PanelSpec) -> tuple[str, str]:
    """The keys of a file of returns: the same identifier, and a month under any usual name."""
    stock = str(spec.id)
    # The CRSP/Compustat link table calls permno lpermno.
    same = ("permno", "lpermno") if simplified(stock) in ("permno", "lpermno") else ()
    keys = {stock: table.find(stock, *same), spec.month: table.find(str(spec.month), *MONTH_NAMES)}
    if absent := [name for name, column in keys.items() if column is None]:
        renamings = ",".join(f"COLUMN:{name}" for name in absent)
        raise InputError(
            f"{table.label} has no column {listed(absent)}; its columns are "
            f"{listed(table.columns, 20)}. Say which is meant: "
            f"{table.source.spelled('rename', renamings)}."
        )
    return str(keys[stock]), str(keys[spec.month])


def return_column(table: Table, spec: PanelSpec) -> str:
    """The column of returns, if its name does not contradict the timing."""
    lead = spec.timing == "lead"
    remedy = "--returns, or give a second file with --returns-file"
    column = _column(table, spec.returns, _LEAD_RETURN_NAMES if lead else RETURN_NAMES, remedy)
    require(
        lead or column.lower() not in _LEAD_RETURN_NAMES,
        f"{table.label}: {column} is next month's return, so it needs --timing lead.",
    )
    return column


def renamed(table: Table, only: Collection[str] | None = None) -> Table:
    """The table with the renamings in its `columns` applied: all, or `only` to these new names."""
    pairs = renaming(table.source.columns or ())
    moved = {
        table.column(old): new
        for old, new in pairs.items()
        if only is None or (old != new and simplified(new) in only)
    }
    if not moved:
        return table
    require(
        len(set(moved.values())) == len(moved),
        f"{table.label}: two columns would get the same name. Give each its own.",
    )
    kept = [name for name in table.columns if name in moved or name not in moved.values()]
    picks = {old: new for old, new in pairs.items() if table.column(old) not in moved}
    source = replace(table.source, columns=picks or None)
    return replace(table, frame=table.select(kept).rename(moved), source=source)


def with_keys_renamed(table: Table, spec: PanelSpec, second: Table | None) -> Table:
    """Apply the renamings that name a key, the returns or a role. They pick no characteristic."""
    names = [spec.id, spec.month, spec.returns, *spec.roles, *ID_NAMES, *MONTH_NAMES]
    if not second and not spec.returns and not table.find(*RETURN_NAMES, *_LEAD_RETURN_NAMES):
        names += [*RETURN_NAMES, *_LEAD_RETURN_NAMES]
    return renamed(table, {simplified(name) for name in names if name})
