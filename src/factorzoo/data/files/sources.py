"""What the user names as an input, with the options that belong to that one file."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from functools import cached_property
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeAlias, Union, get_args

from factorzoo.errors import InputError, listed, require
from factorzoo.options.rules import split_names

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl


class HasReturns(Protocol):
    """A result whose series are an input in turn, as those of `sort` are."""

    def handover(self) -> object: ...


# Text is a path or a short name. The quotes spare a slow import of pandas.
Input: TypeAlias = Union[
    str, os.PathLike[str], "pl.DataFrame", "pl.LazyFrame", "pd.DataFrame", "pd.Series", "Source",
    HasReturns,
]  # fmt: skip
Inputs: TypeAlias = Input | Sequence[Input]

Units: TypeAlias = Literal["decimal", "percent", "basis-points"]
ReturnKind: TypeAlias = Literal["total", "excess"]
RateKind: TypeAlias = Literal["yearly", "per-period"]
Costs: TypeAlias = Literal["paid"]
Values: TypeAlias = Literal["as-given"]
Zeros: TypeAlias = Literal["missing", "returns"]
Blanks: TypeAlias = Literal["missing", "zero"]
DateOrder: TypeAlias = Literal["day-first", "month-first", "swapped"]
Mark: TypeAlias = Literal["point", "comma"]

# What a return of 100% is written as.
SCALES: dict[str, int] = {"decimal": 1, "percent": 100, "basis-points": 10_000}

_CHOICES = {
    "units": get_args(Units),
    "returns": get_args(ReturnKind),
    "rate": get_args(RateKind),
    "costs": get_args(Costs),
    "values": get_args(Values),
    "zeros": get_args(Zeros),
    "blanks": get_args(Blanks),
    "dates": get_args(DateOrder),
    "decimal": get_args(Mark),
}
_NUMBERS = {"shift": int, "utc_offset": float}
_FOR_ANY_TABLE = ("rename", "dates", "utc_offset", "decimal", "missing", "encoding", "sheet")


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
        more: dict[str, Any] = {"notes": (*self.notes, *notes), "alerts": (*self.alerts, *alerts)}
        return Provenance(**vars(self) | more)


@dataclass(frozen=True, eq=False)
class Source:
    """A file or frame with options for reading it. Any input can be given as one.

    In text, options follow the path: `"own.csv::units=percent::columns=USA:BAB,Global"`.

    Attributes:
        data: A path, a short name such as `"jkp"`, a pandas or Polars frame, a pandas Series, or
            the result or saved folder of a command that makes series.
        columns: The series to take, or a mapping from their names to new names.
        drop: Series to leave out.
        rename: New names for columns, in any kind of input. Other columns stay as they are.
        units: `"decimal"`, `"percent"` or `"basis-points"`. The default is the publisher's, else
            decimal.
        returns: `"total"` takes the risk-free rate off. `"excess"` says that there is none to take.
        rate: `"yearly"` or `"per-period"`, for the file's risk-free rate.
        values: `"as-given"` says that the numbers are what they are given as. Nothing is then
            refused on a guess about them.
        zeros: Whether long runs of zeros are `"missing"` or `"returns"`.
        blanks: Whether blanks within a series' life are `"missing"`, or `"zero"` returns.
        costs: `"paid"` if the returns are net of trading costs already.
        signs: A catalog by whose directions to multiply unsigned series; `"as-given"`; or
            `"unknown"`, if each series may as well be held in reverse.
        shift: Date each return this many months, weeks or days later. 0 confirms the dates.
        first_month: The month of the first row, for a file without dates.
        compound: Compound daily or weekly returns into months, even where they could be used.
        dates: `"day-first"` or `"month-first"`, for dates that could be either. `"swapped"` undoes
            a spreadsheet's exchange of day and month.
        utc_offset: Hours to add to time stamps, to get the local date.
        decimal: `"point"` or `"comma"`, for numbers that could be either.
        missing: Numbers that stand for a missing value.
        encoding: The encoding of a text file that is not UTF-8, UTF-16 or Windows-1252.
        sheet: The sheet of a workbook, the file inside a zip, or the data frame in R's file.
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
    rename: str | Mapping[str, str] | None = None
    units: Units | None = None
    returns: ReturnKind | None = None
    rate: RateKind | None = None
    values: Values | None = None
    zeros: Zeros | None = None
    blanks: Blanks | None = None
    costs: Costs | None = None
    signs: Inputs | None = None
    shift: int | None = None
    first_month: str | None = None
    compound: bool | None = None
    dates: DateOrder | None = None
    utc_offset: float | None = None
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
        require(
            self.shift is None or isinstance(self.shift, Integral),
            f"{self.label}: shift must be a whole number, not {self.shift!r}.",
        )
        require(
            self.utc_offset is None
            or (isinstance(self.utc_offset, Real) and abs(self.utc_offset) <= 14),
            f"{self.label}: utc-offset must be from -14 to 14 hours, not {self.utc_offset!r}.",
        )

    @property
    def scale(self) -> int:
        """What a return of 100% is written as, in the units that were given."""
        return SCALES[self.units or "decimal"]

    @cached_property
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
        if self.signs is not None:
            given["signs"] = listed(source.label for source in as_sources(self.signs))
        return {name: value for name, value in given.items() if value is not None}

    def spelled(self, option: str, value: str, **more: str) -> str:
        """How this user would give options, beside those given already: a message's remedy."""
        texts = {name: _as_text(getattr(self, name)) for name in self.options}
        for name, text in {option: value, **more}.items():
            adds = name in ("drop", "missing", "rename") and name in texts
            texts[name] = f"{texts.pop(name)},{text}" if adds else text
        if self.path:
            parts = (f"::{name.replace('_', '-')}={text}" for name, text in texts.items())
            return f"'{self.data}{''.join(parts)}'"
        keywords = (f"{name}={_as_code(name, text)}" for name, text in texts.items())
        return f"factorzoo.Source(data, {', '.join(keywords)})"

    def if_real(self, what: str) -> str:
        """The sentence that tells how to overrule a refusal which rests on a guess about values."""
        if self.path:
            return f"If you know that {what}, add ::values=as-given to the path."
        return f'If you know that {what}, give the data as a Source with values="as-given".'

    def allow(self, *options: str) -> None:
        """Refuse options that the reader at hand would ignore."""
        idle = [name for name in self.options if name not in (*_FOR_ANY_TABLE, *options)]
        remedy = "remove it"
        if "columns" in idle and any(a != b for a, b in renaming(self.columns or ()).items()):
            plain = replace(self, columns=None)
            remedy = f"to rename a column, write {plain.spelled('rename', _as_text(self.columns))}"
        require(not idle, f"{self.label}: {listed(idle)} does not apply to this input; {remedy}.")


def _as_text(value: Any) -> str:
    """An option's value as it is written after a path."""
    if isinstance(value, Mapping):
        return ",".join(f"{old}:{new}" for old, new in value.items())
    if isinstance(value, list | tuple):
        return ",".join(map(_as_text, value))
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Real):
        return f"{value:.10g}"
    return str(value) if isinstance(value, str | os.PathLike) else "CATALOG"


def _as_code(option: str, text: str) -> str:
    if option in _NUMBERS:
        return text
    return {"compound": str(text == "yes"), "missing": f"[{text}]"}.get(option, f'"{text}"')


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
        if name in _NUMBERS:
            return name, _NUMBERS[name](value)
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
