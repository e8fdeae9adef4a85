"""What the user names as an input, with the options that belong to that one file."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, Union, get_args

from factorzoo.errors import InputError, listed, require
from factorzoo.rules import split_names

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl

# Text is a path or a short name. The quotes spare a slow import of pandas.
Input: TypeAlias = Union[
    str, os.PathLike[str], "pl.DataFrame", "pl.LazyFrame", "pd.DataFrame", "pd.Series", "Source"
]
Inputs: TypeAlias = Input | Sequence[Input]

Units: TypeAlias = Literal["decimal", "percent"]
DateOrder: TypeAlias = Literal["day-first", "month-first"]
Mark: TypeAlias = Literal["point", "comma"]

_CHOICES = {"units": get_args(Units), "dates": get_args(DateOrder), "decimal": get_args(Mark)}
_FOR_ANY_TABLE = ("dates", "decimal", "missing", "encoding", "sheet")


class _Digest:
    """A hash that may be given as a function, which is called when the hash is first needed."""

    def __get__(self, record: object, owner: type) -> str | None:
        if record is None:
            raise AttributeError  # This tells `dataclass` that the field has no default.
        digest: str | Callable[[], str | None] | None = vars(record)["sha256"]
        known = vars(record)["sha256"] = digest() if callable(digest) else digest
        return known

    def __set__(self, record: object, digest: str | Callable[[], str | None] | None) -> None:
        vars(record)["sha256"] = digest


@dataclass(frozen=True)
class Provenance:
    """Where one input came from and how it was read, as `run.json` records it.

    `notes` are listed at the end of a report; `alerts` stand beside the finding.

    A large file is hashed only when `sha256` is read, as it is for a report or a saved run. If the
    file has changed or gone since the analysis opened it, `sha256` is None.
    """

    name: str
    sha256: _Digest = _Digest()
    layout: str = "table"
    units: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    download: Mapping[str, str] | None = None
    alerts: tuple[str, ...] = ()

    def adding(self, *, notes: Sequence[str] = (), alerts: Sequence[str] = ()) -> "Provenance":
        """A copy with more to say. Unlike `dataclasses.replace`, this does not hash the file."""
        more = {"notes": (*self.notes, *notes), "alerts": (*self.alerts, *alerts)}
        return Provenance(**vars(self) | more)


@dataclass(frozen=True, eq=False)
class Source:
    """A file or frame with options for reading it. Any input can be given as one.

    In text, options follow the path: `"own.csv::units=percent::columns=USA:BAB,Global"`.

    Attributes:
        data: A path, a short name such as `"jkp"`, a pandas or Polars frame, or a pandas Series.
        columns: The series to take, or a mapping from their names to new names.
        drop: Series to leave out.
        units: `"decimal"` or `"percent"`. The default is the publisher's, else decimal.
        first_month: The month of the first row, for a file without dates.
        compound: Compound daily returns into monthly ones.
        dates: `"day-first"` or `"month-first"`, for dates that could be either.
        decimal: `"point"` or `"comma"`, for numbers that could be either.
        missing: Numbers that stand for a missing value.
        encoding: The encoding of a text file, if it is not UTF-8.
        sheet: The sheet of a workbook, or the file inside a zip. By default, the first table.
        location: The country or region to take from JKP's data.
        weighting: The weighting to take from JKP's data: `"vw_cap"`, `"vw"` or `"ew"`.
        release: The release of a publisher's data set, as in `"osap::release=2025.10"`.

    Example:
        >>> import factorzoo
        >>> one = factorzoo.Source("demo/inputs/zoo.csv", columns={"sim_001": "mine"})
        >>> factorzoo.read_returns(one).columns
        ['month', 'mine']
    """

    data: Any
    _: KW_ONLY
    columns: Sequence[str] | Mapping[str, str] | None = None
    drop: Sequence[str] | None = None
    units: Units | None = None
    first_month: str | None = None
    compound: bool | None = None
    dates: DateOrder | None = None
    decimal: Mark | None = None
    missing: Sequence[float] | None = None
    encoding: str | None = None
    sheet: str | None = None
    location: str | None = None
    weighting: str | None = None
    release: str | None = None

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            value = getattr(self, name)
            require(
                value is None or value in choices,
                f"{self.label}: {name} must be {' or '.join(choices)}, not {value!r}.",
            )

    @property
    def path(self) -> Path | None:
        return Path(self.data).expanduser() if isinstance(self.data, str | os.PathLike) else None

    @property
    def label(self) -> str:
        """The input's name in messages."""
        return self.path.name or str(self.data) if self.path else f"the {type(self.data).__name__}"

    @property
    def options(self) -> dict[str, Any]:
        """The options that were given."""
        given = {option.name: getattr(self, option.name) for option in fields(self)[1:]}
        return {name: value for name, value in given.items() if value is not None}

    def spelled(self, option: str, value: str) -> str:
        """How this user would give an option, for the remedy in a message."""
        if self.path:
            return f"'{self.data}::{option.replace('_', '-')}={value}'"
        literal = {"compound": "True", "missing": f"[{value}]"}.get(option, f'"{value}"')
        return f"factorzoo.Source(data, {option}={literal})"

    def allow(self, *options: str) -> None:
        """Refuse options that the reader at hand would ignore."""
        idle = [name for name in self.options if name not in (*_FOR_ANY_TABLE, *options)]
        require(not idle, f"{self.label}: {listed(idle)} does not apply to this input; remove it.")


def renaming(columns: str | Sequence[str] | Mapping[str, str]) -> dict[str, str]:
    """Each picked name with its new name. In text, `old:new` renames."""
    if isinstance(columns, Mapping):
        return {str(old): str(new) for old, new in columns.items()}
    if not isinstance(columns, str):
        return {name: name for name in split_names(columns)}
    pairs = (name.partition(":") for name in split_names(columns))
    return {old.strip(): new.strip() or old.strip() for old, _, new in pairs}


def _parse_option(text: str, whole: str) -> tuple[str, Any]:
    key, _, value = (part.strip() for part in text.partition("="))
    name = key.lower().replace("-", "_")
    known = [option.name for option in fields(Source)[1:]]
    require(
        name in known,
        f"{whole}: {key!r} is no option of an input. "
        f"The options are {', '.join(known).replace('_', '-')}.",
    )
    try:
        if name == "compound":
            return name, {"": True, "yes": True, "true": True, "no": None, "false": None}[value]
        if name == "missing":
            return name, [float(code) for code in value.split(",")]
    except (KeyError, ValueError):
        raise InputError(f"{whole}: {value!r} is no value for {key}.") from None
    require(value, f"{whole}: {key} needs a value, as in {key}=VALUE.")
    return name, value.lower() if name in _CHOICES else value


def as_source(given: Input) -> Source:
    """One input as a Source, with any `::option=value` parts of its text applied."""
    source = given if isinstance(given, Source) else Source(given)
    if source.path is None or "::" not in str(source.data):
        return source
    if os.path.exists(source.path):  # noqa: PTH110 (Path.exists fails on a very long name)
        return source
    path, *options = str(source.data).split("::")
    return replace(source, data=path, **dict(_parse_option(o, str(source.data)) for o in options))


def as_sources(given: Inputs | None) -> list[Source]:
    """No input, one or several, as a list of Sources."""
    if given is None:
        return []
    return [as_source(item) for item in (given if isinstance(given, list | tuple) else [given])]
