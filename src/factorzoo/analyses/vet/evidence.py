"""The referee's checks. They are shown beside the verdict, and do not move it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from factorzoo.analyses.common.inputs import factors_for
from factorzoo.analyses.vet.search import Search
from factorzoo.data.files.headers import simplified
from factorzoo.data.files.months import format_month, format_months
from factorzoo.data.series.returns import Returns
from factorzoo.numerics.arrays import Bools, Floats
from factorzoo.stats import corrections
from factorzoo.stats.alphas import MIN_MONTHS, Alphas
from factorzoo.stats.dependence import correlations
from factorzoo.verdicts.decay import HORIZON, Record
from factorzoo.verdicts.stage_one import own_lfdrs

_MARKET_NAMES = {"mktrf", "mkt", "market", "rmrf", "mktexcess"}
_NEIGHBOURS = 5
_FIT = {"alpha": pl.Float64, "t": pl.Float64, "r2": pl.Float64, "months": pl.Int64}


def alphas(
    candidate: Returns | None,
    benchmark: Returns | None,
    files: Sequence[Returns],
    train_share: float,
    nw_lags: int | None,
) -> pl.DataFrame:
    """Under no factors, the market, each file and all files together, without repeats."""
    rows: list[tuple[Any, ...]] = []
    if candidate is not None:
        returns = 100 * candidate.values
        fit = Alphas.of(returns, None, nw_lags)
        rows.append(("no factors", None, *_cells(fit), fit.lags[0], None))
    if candidate is not None and benchmark is not None:
        for names, label in _models(benchmark, files).items():
            factors = factors_for(candidate, benchmark.select(names))
            fit = Alphas.of(returns, factors, nw_lags)
            spanned = 1 - own_lfdrs(returns, factors, train_share)[0]
            rows.append((label, ", ".join(names), *_cells(fit), fit.lags[0], spanned))
    texts = {"benchmark": pl.String, "factors": pl.String}
    return _table(rows, {**texts, **_FIT, "nw_lags": pl.Int64, "p_spanned": pl.Float64})


def _models(benchmark: Returns, files: Sequence[Returns]) -> dict[tuple[str, ...], str]:
    market = tuple(name for name in benchmark.names if simplified(name) in _MARKET_NAMES)[:1]
    models = {market: "market"}
    for file in files:
        models.setdefault(tuple(name for name in benchmark.names if name in file.names), file.label)
    models.setdefault(benchmark.names, "all together")
    models[benchmark.names] = models.pop(benchmark.names)  # The whole benchmark comes last.
    return {names: label for names, label in models.items() if names}


def hurdles(t: float, search: Search, significance: float) -> pl.DataFrame:
    needed = corrections.hurdles(np.r_[t, search.rival_t], significance, search.unseen)
    passed = [bool(t >= hurdle) for hurdle in needed.values()]
    return pl.DataFrame({"method": list(needed), "t": list(needed.values()), "passed": passed})


def percentiles(candidate: Record, forerunners: Record) -> pl.DataFrame:
    """Where the candidate's in-sample numbers fall among the forerunners'."""

    def measures(record: Record) -> dict[str, Floats]:
        return {
            "mean return, % a month": record.mean,
            "t-statistic": record.t,
            "Sharpe ratio, a year": np.sqrt(12) * record.mean / record.volatility,
        }

    own = measures(candidate)
    rows = [
        (name, own[name][0], np.median(values), 100 * np.mean(values < own[name]))
        for name, values in measures(forerunners).items()
    ]
    numbers = dict.fromkeys(("candidate", "zoo_median", "percentile"), pl.Float64)
    return _table(rows, {"measure": pl.String, **numbers})


def neighbours(candidate: Returns | None, zoo: Returns, nw_lags: int | None) -> pl.DataFrame:
    """The anomalies most correlated with the candidate, and its alpha against each and all."""
    rows: list[tuple[Any, ...]] = []
    if candidate is not None:
        returns = 100 * candidate.values
        others = zoo.window(candidate.first, candidate.last).values
        rho = correlations(returns[:, 0], others, MIN_MONTHS)
        nearest = np.argsort(-np.abs(rho), kind="stable")[
            : min(_NEIGHBOURS, np.isfinite(rho).sum())
        ]

        def against(columns: Any) -> tuple[Any, ...]:
            return _cells(Alphas.of(returns, 100 * others[:, columns], nw_lags))

        rows = [(zoo.names[i], rho[i], *against([i])) for i in nearest]
        if len(nearest) > 1:
            rows.append(("all together", None, *against(nearest)))
    return _table(rows, {"name": pl.String, "correlation": pl.Float64, **_FIT})


def subsamples(
    candidate: Returns | None, factors: Floats | None, published: int | None, nw_lags: int | None
) -> pl.DataFrame:
    """The mean and the alpha in each part of the sample that is long enough."""
    rows: list[tuple[Any, ...]] = []
    if candidate is not None:
        for label, chosen in _parts(candidate, published).items():
            part = np.where(chosen, 100 * candidate.values[:, 0], np.nan)
            plain, months = Alphas.of(part, None, nw_lags), candidate.months[np.isfinite(part)]
            if plain.usable[0]:
                span = format_month(months[0]), format_month(months[-1]), len(months)
                alpha = (
                    (None, None) if factors is None else _cells(Alphas.of(part, factors, nw_lags))
                )
                rows.append((label, *span, plain.alpha[0], plain.t[0], *alpha[:2]))
    texts = dict.fromkeys(("period", "start", "end"), pl.String)
    numbers = dict.fromkeys(("mean", "t", "alpha", "alpha_t"), pl.Float64)
    return _table(rows, {**texts, "months": pl.Int64, **numbers})


def _parts(candidate: Returns, published: int | None) -> dict[str, Bools]:
    months = candidate.months
    early = months <= np.median(months[np.isfinite(candidate.values[:, 0])])
    parts = {"all months": np.ones_like(early), "first half": early, "second half": ~early}
    if published is not None and published < candidate.last:
        parts |= {"to publication": months <= published, "after publication": months > published}
    parts["last ten years"] = months > candidate.last - HORIZON
    decades = months // 120 * 10
    return parts | {f"{decade}s": decades == decade for decade in np.unique(decades)}


def cumulative(
    candidate: Returns | None, factors: Floats | None, nw_lags: int | None
) -> pl.DataFrame:
    """Monthly returns and their running sums, plain and with the benchmark hedged out."""
    schema = {"month": pl.String, **dict.fromkeys(("ret", "cumulative", "hedged"), pl.Float64)}
    if candidate is None:
        return _table([], schema)
    returns = hedged = 100 * candidate.values[:, 0]
    if factors is not None:
        hedged = Alphas.of(returns, factors, nw_lags).hedged(returns, factors)[:, 0]
    columns = [format_months(candidate.months), returns, returns, hedged]
    table = pl.DataFrame(dict(zip(schema, columns, strict=True)), nan_to_null=True)
    table = table.with_columns(pl.col("cumulative", "hedged").cum_sum())
    return table.with_columns(hedged=pl.lit(None, pl.Float64)) if factors is None else table


def _cells(fit: Alphas) -> tuple[Any, ...]:
    return fit.alpha[0], fit.t[0], fit.adjusted_r2[0], fit.months[0]


def _table(rows: Sequence[tuple[Any, ...]], schema: dict[str, Any]) -> pl.DataFrame:
    return pl.DataFrame(rows, schema, orient="row").fill_nan(None)
