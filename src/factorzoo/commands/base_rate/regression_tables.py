"""The paper's regressions, each as a long table with a row per model and term."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict

import numpy as np
import polars as pl

from factorzoo.commands.base_rate.result import CONTROLS
from factorzoo.commands.base_rate.study import Study, from_rows
from factorzoo.data.series.returns import Returns
from factorzoo.errors import require
from factorzoo.numerics.arrays import Bools, Floats, Ints
from factorzoo.stats.alphas import MIN_MONTHS
from factorzoo.stats.performance import MONTHLY, performance
from factorzoo.stats.terms import CONSTANT, TermFit, Terms, clustered, serial

_ESTIMATE = dict.fromkeys(("estimate", "se", "t", "p_value"), pl.Float64)
_FOLLOW_UP_MONTHS = 120
_PRIOR_LAGS = 3

_NOISE, _SIZE = CONTROLS
_BENCHMARK, _ADJUSTED, _DISCARDED = "held by benchmark", "held by adjusted", "discarded"
_CONSTANT_PRIOR = "held by constant prior"
_BOTH, _ONLY_ADJUSTED, _ONLY_CONSTANT = "held by both", "adjusted only", "constant prior only"
_HOLDING_MODELS = (
    (_BENCHMARK, _NOISE),
    (_ADJUSTED, _NOISE),
    (_ADJUSTED, _NOISE, _SIZE),
    (_ADJUSTED, _DISCARDED, _NOISE, _SIZE),
    (_CONSTANT_PRIOR, _NOISE, _SIZE),
    (_BOTH, _ONLY_ADJUSTED, _ONLY_CONSTANT, _NOISE, _SIZE),
)
_DIFFERENCES = {"4": (_ADJUSTED, _DISCARDED), "6": (_ONLY_ADJUSTED, _ONLY_CONSTANT)}

_Fit = tuple[Sequence[str], TermFit | None]


def _table(fits: Mapping[str, _Fit]) -> pl.DataFrame:
    rows = [
        {
            "model": model,
            "term": term,
            **asdict(fit.estimate(term)),
            "adjusted_r2": fit.adjusted_r2,
            "observations": fit.observations,
            "nw_lags": fit.nw_lags,
        }
        for model, (terms, fit) in fits.items()
        if fit is not None
        for term in (CONSTANT, *terms)
    ]
    whole = {"adjusted_r2": pl.Float64, "observations": pl.Int64, "nw_lags": pl.Int64}
    return from_rows(rows, model=pl.String, term=pl.String, **_ESTIMATE, **whole)


def _holding_terms(study: Study, cells: Bools | tuple[Ints, Ints]) -> Terms:
    held = {name: holdings.held[cells] for name, holdings in study.holdings.items()}
    fixed = study.model.holdings(study.settings.rule, study.mean_prior_variance)["adjusted"]
    constant = fixed.held[cells]
    return {
        _BENCHMARK: held["benchmark"],
        _ADJUSTED: held["adjusted"],
        _DISCARDED: held["discarded"],
        _CONSTANT_PRIOR: constant,
        _BOTH: held["adjusted"] & constant,
        _ONLY_ADJUSTED: held["adjusted"] & ~constant,
        _ONLY_CONSTANT: constant & ~held["adjusted"],
        _NOISE: study.model.noise[cells],
        _SIZE: np.abs(study.model.forecast[cells]),
    }


def _judged_cells(study: Study) -> Bools:
    months = study.reported & study.holdings["adjusted"].exists[:-1]
    return study.eligible[:-1] & months[:, None]


def selection(study: Study) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Returns on whether a strategy held the variable, and the tests of two differences."""
    cells = _judged_cells(study) & np.isfinite(study.returns)
    returns, variables = study.returns[cells], np.flatnonzero(cells) % cells.shape[1]
    terms = _holding_terms(study, np.vstack([cells, np.zeros_like(cells[0])]))
    fits = {
        str(number): (names, clustered(returns, {name: terms[name] for name in names}, variables))
        for number, names in enumerate(_HOLDING_MODELS, 1)
    }
    tests = [
        {"model": model, "difference": f"{one} − {other}", **asdict(fit.estimate(one, other))}
        for model, (one, other) in _DIFFERENCES.items()
        if (fit := fits[model][1]) is not None
    ]
    return _table(fits), from_rows(tests, model=pl.String, difference=pl.String, **_ESTIMATE)


def new_variables(study: Study) -> pl.DataFrame:
    """The next decade's return on whether a strategy held the variable as it entered the zoo."""
    entry, judged = study.model.entry, _judged_cells(study)
    chosen, later = [], []
    for i in np.argsort(entry, kind="stable"):
        if 0 <= entry[i] < study.months and judged[entry[i], i]:
            decade = performance(study.returns[entry[i] : entry[i] + _FOLLOW_UP_MONTHS, i])
            if decade.months >= MIN_MONTHS:
                chosen.append(i)
                later.append(MONTHLY * decade.mean)
    variables = np.array(chosen, dtype=np.int64)
    terms, lags = _holding_terms(study, (entry[variables], variables)), study.settings.nw_lags
    return _table(
        {
            str(number): (names, serial(np.array(later), {n: terms[n] for n in names}, lags))
            for number, names in enumerate(_HOLDING_MODELS[:4], 1)
        }
    )


def _columns(study: Study, series: Returns | None, as_returns: bool = True) -> dict[str, Floats]:
    if series is None:
        return {}
    series = series.window(study.estimates.first, study.estimates.last)
    values = series.percent if as_returns else series.values
    columns = dict(zip(series.names, values.T, strict=True))
    for name, column in columns.items():
        require(name != CONSTANT, f"{series.label}: rename the series {name}.")
        require(
            np.isfinite(column).any(),
            f"{series.label}: {name} has no value from {study.labels[0]} to {study.labels[-2]}, "
            "the months of the data. Give a series that covers them.",
        )
    return columns


def _described(study: Study, columns: Mapping[str, Floats], months: Bools) -> pl.DataFrame:
    rows = []
    for name, values in columns.items():
        if (known := months & np.isfinite(values)).any():
            start = study.labels[int(known.argmax())]
            rows.append({"name": name, "start": start, **asdict(performance(values[known]))})
    numbers = dict.fromkeys(("mean", "sd", "sharpe"), pl.Float64)
    return from_rows(rows, name=pl.String, start=pl.String, months=pl.Int64, **numbers)


def alphas(study: Study, benchmark: Returns | None) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The factors' moments, and each strategy's net return alone and on the factors."""
    factors = _columns(study, benchmark)
    fits: dict[str, _Fit] = {}
    for name, earnings in study.earnings.items():
        net = earnings.over(study.compared).net
        fits[name] = ([], serial(net, {}, study.settings.nw_lags))
        if factors:
            fits[f"{name}, with factors"] = (
                [*factors],
                serial(net, factors, study.settings.nw_lags),
            )
    return _described(study, factors, study.compared), _table(fits)


def macro(
    study: Study, series: Returns | None, benchmark: Returns | None
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The series' moments, and the prior variance on its own lags and on them."""
    columns = _columns(study, series, as_returns=False)
    if columns and benchmark is not None and benchmark.names[0] not in columns:
        columns |= _columns(study, benchmark.select(benchmark.names[:1]))
    variance, pooled = study.prior_variance, study.model.prior.pooled
    lags = {
        f"prior variance, lag {lag}": np.append(np.full(lag, np.nan), pooled)[: study.months]
        for lag in range(1, _PRIOR_LAGS + 1)
    }
    models: list[tuple[Floats, Terms]] = [(variance, lags)]
    if columns:
        shared = np.where(np.isfinite(list(columns.values())).all(axis=0), variance, np.nan)
        groups = [dict(list(columns.items())[1:])] if len(columns) > 2 else []
        groups.append(columns)
        if np.isnan(shared).sum() > np.isnan(variance).sum():
            models.append((shared, lags))
        models += [(variance, {name: values}) for name, values in columns.items()]
        models += [(shared, group) for group in groups if len(group) > 1]
        models += [(shared, lags | group) for group in groups]
    fits = {
        str(number): ([*terms], serial(response, terms, study.settings.nw_lags))
        for number, (response, terms) in enumerate(models, 1)
    }
    return _described(study, columns, np.isfinite(variance)).drop("sharpe"), _table(fits)
