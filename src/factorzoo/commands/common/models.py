"""Several named factor models side by side: reading them, fitting them and showing the fits."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TypeAlias

import numpy as np
import polars as pl

from factorzoo.commands.common.doubts import without_suspects
from factorzoo.commands.common.inputs import factors_for
from factorzoo.data.files.downloads import dataset_of
from factorzoo.data.files.sources import Inputs, Source, as_source, as_sources
from factorzoo.data.series.reading import read_benchmark
from factorzoo.data.series.returns import Returns
from factorzoo.report.estimates import side_by_side
from factorzoo.report.page import Column, TableView
from factorzoo.stats.alphas import Alphas

NamedInputs: TypeAlias = Inputs | Mapping[str, Inputs]

ALPHA = "Alpha"
_NAMED = re.compile(r"([^=:/\\]+)=(.+)")
_SCHEMA = {
    **dict.fromkeys(("name", "model", "term"), pl.String),
    **dict.fromkeys(("estimate", "t", "r2"), pl.Float64),
    "months": pl.Int64,
}
_NOTE = "Newey-West t-statistics are in brackets. Each regression uses its model's months."


def named_inputs(given: NamedInputs | None, noun: str) -> dict[str, list[Source]]:
    """Each input stands alone, unless several are given the same name, as in `NAME=FILE`."""
    if isinstance(given, Mapping):
        return {str(name): as_sources(inputs) for name, inputs in given.items()}
    items = [] if given is None else given if isinstance(given, list | tuple) else [given]
    sets: dict[str, list[Source]] = {}
    for number, item in enumerate(items, 1):
        named = _NAMED.fullmatch(item) if isinstance(item, str) else None
        if named and not Path(named[0].partition("::")[0]).exists():
            sets.setdefault(named[1], []).append(as_source(named[2]))
            continue
        source = as_source(item)
        name = source.path.stem if source.path else f"{noun} {number}"
        if dataset_of(source) and not name.startswith("q"):  # The field writes FF6, but q5.
            name = name.upper()
        sets[f"{name} ({number})" if name in sets else name] = [source]
    return sets


def read_models(given: NamedInputs | None) -> dict[str, Returns]:
    """The factors of each model, in the order given."""
    named = named_inputs(given, "model")
    return {name: trusted(read_benchmark(sources)) for name, sources in named.items()}


def main_benchmark(
    benchmark: Inputs | None, factors: str | Sequence[str] | None, models: Mapping[str, Returns]
) -> Returns | None:
    """What verdicts are against: the benchmark or, without one, the (last) largest named model."""
    if benchmark is not None or factors is not None:
        return trusted(read_benchmark(() if benchmark is None else benchmark, factors))
    return max(reversed(list(models.values())), key=lambda model: len(model.names), default=None)


def trusted(model: Returns) -> Returns:
    """A model, or a set of test assets, without any series that an earlier run found suspect."""
    kept, rows = without_suspects(model)
    return kept.saying([f"Left out as {reason}." for *_, reason in rows]) if rows else kept


def label_of(benchmark: Returns, models: Mapping[str, Returns]) -> str:
    """The benchmark's name among the models or, if it is none of them, a name of its own."""
    same = (
        name
        for name, model in models.items()
        if model.names == benchmark.names
        and np.array_equal(model.values, benchmark.values, equal_nan=True)
    )
    return next(same, "Benchmark" if "Benchmark" not in models else "Judging benchmark")


def with_benchmark(models: Mapping[str, Returns], benchmark: Returns | None) -> dict[str, Returns]:
    """The models in their order, then the benchmark if it is another."""
    return {**models, **({label_of(benchmark, models): benchmark} if benchmark else {})}


def no_fits() -> pl.DataFrame:
    return pl.DataFrame(schema=_SCHEMA)


def model_fits(series: Returns, models: Mapping[str, Returns], nw_lags: int | None) -> pl.DataFrame:
    """A row per series, model and term: the alpha in % a month, then the loadings."""
    tables = [no_fits()]
    for label, model in models.items():
        fit = Alphas.of(series.percent, factors_for(series, model), nw_lags, loadings=True)
        terms = [ALPHA, *model.names]
        columns = {
            "name": np.repeat(series.names, len(terms)),
            "model": [label] * fit.coefficients.size,
            "term": terms * len(series.names),
            "estimate": fit.coefficients.ravel(),
            "t": (fit.coefficients / fit.errors).ravel(),
            "r2": fit.adjusted_r2.repeat(len(terms)),
            "months": fit.months.repeat(len(terms)),
        }
        tables.append(pl.DataFrame(columns, _SCHEMA, nan_to_null=True))
    return pl.concat(tables)


def loadings_view(fits: pl.DataFrame, most_series: int = 20) -> TableView | None:
    """For one series, a column per model. For several, a panel per model and a row per series."""
    if not fits.height:
        return None
    names = fits["name"].unique(maintain_order=True)
    caption = "Alphas, in % a month, and factor loadings under each model."
    if len(names) > 1:
        shown = fits.filter(pl.col("name").is_in(names.head(most_series).to_list()))
        frame, columns = side_by_side(shown, ["model", "name", "r2"], "term")
        columns = {"name": Column("Series"), **columns, "r2": Column("Adj. R²")}
        cut = len(names) > most_series
        rest = f" The first {most_series} series; models.csv has all." if cut else ""
        return TableView(
            "loadings", caption, frame, columns, _NOTE + rest, panel="model", shows=("models",)
        )
    fit = fits.filter(term=ALPHA).with_columns(t=pl.lit(None, pl.Float64))
    extras = {"Adjusted R²": pl.col("r2"), "Months": pl.col("months").cast(pl.Float64)}
    rows = [fit.with_columns(term=pl.lit(term), estimate=x) for term, x in extras.items()]
    frame, columns = side_by_side(pl.concat([fits, *rows]), ["term"], "model")
    frame = frame.with_columns(format=pl.when(term="Months").then(pl.lit(",.0f")))
    columns = {"term": Column("Term"), **columns}
    return TableView(
        "loadings", caption, frame, columns, _NOTE, row_format="format", shows=("models",)
    )


def alphas_view(fits: pl.DataFrame) -> TableView | None:
    """A column per model and a row per series."""
    frame, columns = side_by_side(fits.filter(term=ALPHA), ["name"], "model")
    caption = "Alphas under each model, in % a month."
    view = TableView("model_alphas", caption, frame, {"name": Column("Series"), **columns}, _NOTE)
    return view if fits.height else None
