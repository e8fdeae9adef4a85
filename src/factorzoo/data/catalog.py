"""Catalogs: what is known about each anomaly, from the user's table or a publisher's metadata."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from factorzoo.data.files.cells import read_cells
from factorzoo.data.files.downloads import catalogs_of, resolve
from factorzoo.data.files.headers import match_names, simplified
from factorzoo.data.files.months import format_month, format_span, parse_month, to_months
from factorzoo.data.files.numbers import BLANKS, typed_numbers
from factorzoo.data.files.sources import Input, Inputs, Provenance, Source, as_sources
from factorzoo.data.files.tables import Table, open_table
from factorzoo.data.known import Known
from factorzoo.errors import InputError, listed, require
from factorzoo.numerics.arrays import Floats

SCHEMA = {
    "name": pl.String,
    "published": pl.Int32,
    "sample_start": pl.Int32,
    "sample_end": pl.Int32,
    "direction": pl.Int32,
    "theme": pl.String,
    "citation": pl.String,
    "description": pl.String,
    "cost": pl.Float64,
}
# The first of each is ours; the rest are JKP's, OSAP's and common spellings.
_HEADERS = {
    "name": ("abr_jkp", "name", "Acronym", "characteristic", "signalname", "anomaly", "variable",
             "factor", "signal"),
    "published": ("published", "publication", "publication_date", "publication_year", "pub_date",
                  "pub_year", "year_published", "Year"),
    "sample_start": ("sample_start", "SampleStartYear"),
    "sample_end": ("sample_end", "SampleEndYear"),
    "direction": ("direction", "Sign"),
    "theme": ("theme", "cluster", "Cat.Economic"),
    "citation": ("citation", "cite", "Authors"),
    "description": ("description", "name_new", "LongDescription"),
    "cost": ("cost",),
}  # fmt: skip
_YEAR_MEANS = {"published": 12, "sample_start": 1, "sample_end": 12}
_DIRECTIONS = {"1": 1, "+1": 1, "+": 1, "-1": -1, "-": -1, "positive": 1, "negative": -1}


@dataclass(frozen=True, eq=False)
class Catalog:
    """A row per name with the columns of `SCHEMA`. Dates are month numbers; unknowns are null.

    `listings` has the names in each of the `inputs`, and `directing` those that give directions.
    """

    table: pl.DataFrame
    inputs: tuple[Provenance, ...] = ()
    listings: tuple[list[str], ...] = ()
    directing: tuple[Source, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.table.height)

    @property
    def names(self) -> list[str]:
        return self.table["name"].to_list()

    def of(self, names: Sequence[str]) -> pl.DataFrame:
        """These series' rows, in their order. Case and punctuation count only if they must."""
        pairs = match_names(list(dict.fromkeys(names)), self.names)
        keys = pl.Series("name", [pairs.get(name) for name in names], pl.String)
        rows = keys.to_frame().join(self.table, on="name", how="left", maintain_order="left")
        return rows.with_columns(name=pl.Series(names, dtype=pl.String))

    def numbers(self, column: str, names: Sequence[str]) -> Floats:
        """A column of months or directions for these series, with NaN where it is unknown."""
        return self.of(names)[column].to_numpy().astype(np.float64)

    def directions(self, names: Sequence[str]) -> dict[str, float]:
        """Each series' direction by its name: 1, −1, or NaN where it is unknown."""
        return dict(zip(names, self.numbers("direction", names), strict=True))

    def completed_by(self, known: Mapping[str, Known]) -> "Catalog":
        """This catalog, with the dates that came with the series wherever it has none."""
        rows = [
            {"name": name, field: parse_month(date, field)}
            for name, facts in known.items()
            for field in _YEAR_MEANS
            if (date := getattr(facts, field))
        ]
        if not rows:
            return self
        spellings = match_names(list(known), self.names)
        carried = pl.DataFrame(rows, SCHEMA).with_columns(pl.col("name").replace(spellings))
        by_name = pl.concat([self.table, carried]).group_by("name", maintain_order=True)
        return replace(self, table=by_name.agg(pl.all().drop_nulls().first()))

    def check_covers(self, names: Sequence[str]) -> None:
        """Refuse a catalog that belongs to another zoo, since it would be ignored."""
        require(
            not self or match_names(names, self.names),
            f"{listed(record.name for record in self.inputs)} names none of the series "
            f"({listed(names, 3)}); it names {listed(self.names, 3)}. Give this zoo's catalog.",
        )

    def matched(self, names: Sequence[str]) -> "Catalog":
        """This catalog, which must cover some of these series, and says which it does not."""
        self.check_covers(names)
        inputs = list(self.inputs)
        for i, own in enumerate(self.listings):
            pairs = match_names(names, own)
            absent, paired = [name for name in names if name not in pairs], set(pairs.values())
            idle = [name for name in own if name not in paired]
            # Spare rows do no harm if every series has one, nor does a file that another completes.
            if absent and (idle or len(match_names(names, self.names)) < len(names)):
                alert = f"It lacks {len(absent):,} of {len(names):,} series: {listed(absent, 5)}."
                if idle:
                    alert += f" {len(idle):,} of its names match no series: {listed(idle, 5)}."
                inputs[i] = inputs[i].adding(alerts=[alert])
        return replace(self, inputs=tuple(inputs))


def read_catalog(catalog: Inputs | None, zoo: Input | None = None) -> Catalog:
    """Merge catalogs by name. With none, a `zoo` given by its short name brings its own."""
    sources = as_sources(catalog) or [own for z in as_sources(zoo) for own in catalogs_of(z)]
    files = [file for source in sources for file in catalogs_of(source) or resolve(source)]
    tables = [open_table(file) for file in files]
    inputs = tuple(table.provenance("catalog") for table in tables)
    rows, listings = pl.DataFrame(schema=SCHEMA), []
    for table in tables:
        own = _read_rows(table)
        names = own["name"].unique(maintain_order=True).to_list()
        spellings = match_names(names, rows["name"].unique().to_list())
        rows = pl.concat(
            [rows, own.with_columns(pl.col("name").replace(spellings)) if spellings else own]
        )
        listings.append(names)
    directing = tuple(table.source for table in tables if table.find(*_HEADERS["direction"]))
    merged = rows.group_by("name", maintain_order=True).agg(pl.all().drop_nulls().unique())
    # Only a name that is listed twice can have two values.
    for column in list(SCHEMA)[1:] if merged.height < rows.height else ():
        clashes = merged.filter(pl.col(column).list.len() > 1)
        if clashes.height:
            values = clashes[column][0].sort()
            shown = map(format_month, values) if column in _YEAR_MEANS else values
            raise InputError(
                f"{listed(record.name for record in inputs)}: {clashes['name'][0]} has more than "
                f"one {column} ({listed(shown)}). Keep one."
            )
    return Catalog(
        merged.select("name", pl.exclude("name").list.first()), inputs, tuple(listings), directing
    )


def _read_rows(table: Table) -> pl.DataFrame:
    table.source.allow()
    found = {field: table.find(*headers) for field, headers in _HEADERS.items()}
    require(
        found["name"],
        f"{table.label} has no column `name`; its columns are {listed(table.columns)}. "
        f"A catalog has `name` and any of {', '.join(list(SCHEMA)[1:])}. Say which column "
        f"has the names, as in {table.source.spelled('rename', f'{table.columns[0]}:name')}.",
    )
    taken = {field: column for field, column in found.items() if column}
    period = table.find("in-sample period")
    cells = read_cells(table, [*taken.values(), *([period] if period else [])])[0]
    cells = cells.select(pl.all().cast(pl.String).replace("", None))
    rows = cells.select(
        pl.col(taken[field]).alias(field)
        if field in taken
        else pl.lit(None, pl.String).alias(field)
        for field in SCHEMA
    )
    rows = rows.with_columns(table.as_names(rows["name"]))
    described = pl.exclude("name", "direction")
    rows = rows.with_columns(pl.when(~described.is_in(BLANKS)).then(described))
    if period:  # JKP's details hold their years inside the citation and the sample period.
        rows = rows.with_columns(
            published=pl.col("citation").str.extract(r"\b((?:19|20)\d\d)"),
            sample_start=cells[period].str.extract(r"(\d{4})"),
            sample_end=cells[period].str.extract(r"\d{4}\D+(\d{4})"),
        ).drop_nulls("name")
    elif simplified(taken.get("citation", "")) == "authors":
        rows = rows.with_columns(
            citation=pl.coalesce(pl.format("{} ({})", "citation", "published"), "citation")
        )
    require(rows.height, f"{table.label} has no rows. Export it again.")
    require(not rows["name"].has_nulls(), f"{table.label} has a row with no name. Fill it in.")
    months = [
        to_months(table.dates(rows[field], year_means=month)).alias(field)
        for field, month in _YEAR_MEANS.items()
    ]
    rows = rows.with_columns(*months, _directions(rows, table.label), _costs(rows, table))
    rows = rows.cast(pl.Schema(SCHEMA))
    backwards = rows.filter(pl.col("sample_start") > pl.col("sample_end"))
    if backwards.height:
        name, first, last = backwards.select("name", "sample_start", "sample_end").row(0)
        raise InputError(
            f"{table.label}: the sample of {name} ends before it starts "
            f"({format_span(first, last)}). Correct it, with four-digit years."
        )
    return rows


def _costs(rows: pl.DataFrame, table: Table) -> pl.Series:
    """In % a month, with or without a % sign."""
    if not rows["cost"].count():
        return rows["cost"]
    source, mark = replace(table.source, units="percent"), "." if table.separator != ";" else None
    costs = typed_numbers(rows["cost"], source, mark, lambda row: f"row {rows['name'][row]}")
    costs = costs.set(
        costs.is_in(np.atleast_1d(source.missing or []).astype(float).tolist()).fill_null(False),
        None,
    )
    require(
        not (costs < 0).any(),
        f"{table.label}: the cost of {listed(rows['name'].filter(costs < 0), 30)} is negative. "
        "Give what trading takes off the return, in % a month, or leave the cell empty.",
    )
    return costs


def _directions(rows: pl.DataFrame, label: str) -> pl.Series:
    cells = rows["direction"].str.normalize("NFKC").str.to_lowercase().str.replace("−", "-")
    cells = cells.str.replace(r"([.,]0+)?(e\+?0+)?$", "")
    directions = cells.replace_strict(_DIRECTIONS, default=None, return_dtype=pl.Int32)
    wrong = rows.filter(directions.is_null() & ~cells.is_in(BLANKS))
    if wrong.height:
        raise InputError(
            f"{label}: the direction of {wrong['name'][0]} is {wrong['direction'][0]!r}. "
            "Write 1 or -1, or leave it empty."
        )
    return directions
