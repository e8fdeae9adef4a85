"""The paper's regressions, each as a long table with a row per model and term."""

from collections.abc import Mapping
from dataclasses import asdict

import numpy as np
import polars as pl

from factorzoo.commands.base_rate.tables.shapes import from_rows, numbers
from factorzoo.data.files.months import format_month, format_span
from factorzoo.data.series.returns import Returns
from factorzoo.errors import require
from factorzoo.methods.baserate import regressions
from factorzoo.methods.baserate.regressions import Regression
from factorzoo.methods.baserate.study import Study
from factorzoo.numerics.arrays import Bools, Floats
from factorzoo.stats.performance import performance
from factorzoo.stats.terms import CONSTANT

_ESTIMATE = numbers("estimate", "se", "t", "p_value")


def tables(
    study: Study, benchmark: Returns | None, macro: Returns | None
) -> dict[str, pl.DataFrame]:
    """Every table of regressions, and the moments of the series in them, by name."""
    factors = _by_name(study, benchmark)
    series = _by_name(study, macro, as_returns=False)
    if series and factors:  # The paper counts the market's return among its series.
        market = next(iter(factors))
        series.setdefault(market, factors[market])
    selection = regressions.selection(study)
    return {
        "selection": _table(selection),
        "selection_tests": _differences(selection),
        "new_variables": _table(regressions.new_variables(study)),
        "alphas": _table(regressions.alphas(study, factors)),
        "factor_summary": _moments(study, factors, study.compared),
        "macro_summary": _moments(study, series, np.isfinite(study.prior_variance)).drop("sharpe"),
        "macro_regressions": _table(regressions.macro(study, series)),
    }


def _table(models: Mapping[str, Regression]) -> pl.DataFrame:
    rows = [
        {
            "model": model,
            "term": term,
            **asdict(fit.estimate(term)),
            "adjusted_r2": fit.adjusted_r2,
            "observations": fit.observations,
            "nw_lags": fit.nw_lags,
        }
        for model, (terms, fit) in models.items()
        if fit is not None
        for term in (CONSTANT, *terms)
    ]
    whole = {"adjusted_r2": pl.Float64, "observations": pl.Int64, "nw_lags": pl.Int64}
    return from_rows(rows, model=pl.String, term=pl.String, **_ESTIMATE, **whole)


def _differences(selection: Mapping[str, Regression]) -> pl.DataFrame:
    rows = [
        {"model": model, "difference": f"{one} − {other}", **asdict(fit.estimate(one, other))}
        for model, (one, other) in regressions.DIFFERENCES.items()
        if (fit := selection[model].fit) is not None
    ]
    return from_rows(rows, model=pl.String, difference=pl.String, **_ESTIMATE)


def _by_name(study: Study, series: Returns | None, as_returns: bool = True) -> dict[str, Floats]:
    """Each series on the study's months."""
    if series is None:
        return {}
    series = series.window(study.zoo.first, study.zoo.last)
    values = series.percent if as_returns else series.values
    columns = dict(zip(series.names, values.T, strict=True))
    for name, column in columns.items():
        require(name != CONSTANT, f"{series.label}: rename the series {name}.")
        require(
            np.isfinite(column).any(),
            f"{series.label}: {name} has no value from {format_span(series.first, series.last)}, "
            "the months of the data. Give a series that covers them.",
        )
    return columns


def _moments(study: Study, columns: Mapping[str, Floats], months: Bools) -> pl.DataFrame:
    rows = []
    for name, values in columns.items():
        if (known := months & np.isfinite(values)).any():
            start = format_month(study.zoo.first + int(known.argmax()))
            rows.append({"name": name, "start": start, **asdict(performance(values[known]))})
    moments = numbers("mean", "sd", "sharpe")
    return from_rows(rows, name=pl.String, start=pl.String, months=pl.Int64, **moments)
