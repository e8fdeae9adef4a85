"""The tables of `vet`: the evidence under the verdict."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from factorzoo.commands.common.costs import Costs
from factorzoo.commands.common.inputs import factors_for
from factorzoo.commands.common.models import ALPHA, label_of, with_benchmark
from factorzoo.commands.vet.background import Library
from factorzoo.commands.vet.forerunners import Forerunners
from factorzoo.commands.vet.review import Measure, Review
from factorzoo.data.files.headers import simplified
from factorzoo.data.files.months import format_month, format_months
from factorzoo.data.series.returns import Returns
from factorzoo.methods.verdicts.decay import HORIZON, Record
from factorzoo.methods.verdicts.novelty import Spanning, nearest
from factorzoo.methods.verdicts.outlook import chance, other_beliefs
from factorzoo.methods.verdicts.stage_one import own_lfdrs
from factorzoo.numerics.arrays import Bools, Floats
from factorzoo.stats import corrections
from factorzoo.stats.alphas import Alphas
from factorzoo.stats.performance import yearly

_MARKET_NAMES = {"mktrf", "mkt", "market", "rmrf", "mktexcess"}
TOGETHER = "all together"
_THRESHOLDS = np.arange(21) / 20
_FIT = {"alpha": pl.Float64, "t": pl.Float64, "r2": pl.Float64, "months": pl.Int64}


def models(library: Library) -> dict[str, Returns]:
    """The named models or, with none, the market alone; then the benchmark."""
    benchmark, named = library.benchmark, library.models
    if benchmark and not named:
        market = [name for name in benchmark.names if simplified(name) in _MARKET_NAMES][:1]
        named = {"CAPM": benchmark.select(market)} if market else {}
    return with_benchmark(named, benchmark)


def alphas(
    candidate: Returns | None, library: Library, train_share: float, nw_lags: int | None
) -> pl.DataFrame:
    """The candidate's alpha under no factors and under each model. The benchmark comes last."""
    rows: list[tuple[Any, ...]] = []
    if candidate is not None:
        returns = candidate.percent
        fit = Alphas.of(returns, None, nw_lags)
        rows.append(("no factors", None, *_cells(fit), fit.lags[0], None))
        named = models(library)
        last = label_of(library.benchmark, named) if library.benchmark else None
        for label, model in sorted(named.items(), key=lambda pair: pair[0] == last):
            factors = factors_for(candidate, model)
            fit = Alphas.of(returns, factors, nw_lags)
            spanned = 1 - own_lfdrs(returns, factors, train_share)[0]
            rows.append((label, ", ".join(model.names), *_cells(fit), fit.lags[0], spanned))
    texts = {"benchmark": pl.String, "factors": pl.String}
    return _table(rows, {**texts, **_FIT, "nw_lags": pl.Int64, "p_spanned": pl.Float64})


def spanning(found: Spanning | None) -> pl.DataFrame:
    """The alpha that the zoo leaves, and the loadings on the series that were added."""
    rows = []
    if found and found.names:
        fit, places = found.fit, [0, *range(-len(found.names), 0)]
        estimates, t = fit.coefficients[0, places], (fit.coefficients / fit.errors)[0, places]
        rows = list(zip([ALPHA, *found.names], estimates, t, strict=True))
    table = _table(rows, {"term": pl.String, "estimate": pl.Float64, "t": pl.Float64})
    return table.with_columns(months=pl.lit(found and int(found.fit.months[0]), pl.Int64))


def hurdles(review: Review) -> pl.DataFrame:
    """The t that each correction asks for, given the other trials or else the published zoo."""
    search, published = review.search, review.background.forerunners.before
    t, rivals = review.mean.outlook.before.t[0], np.empty(0)
    if search.rivals:
        rivals = Record.of(search.rivals.percent, None, review.standards.nw_lags).t
    elif published and search.tried == 1:
        rivals = published.t
    unseen = max(search.tried - 1 - len(rivals), 0)
    needed = corrections.hurdles(np.r_[t, rivals], review.standards.significance, unseen)
    passed = [bool(t >= hurdle) for hurdle in needed.values()]
    return pl.DataFrame({"method": list(needed), "t": list(needed.values()), "passed": passed})


def percentiles(candidate: Record, known: Forerunners) -> pl.DataFrame:
    """Where the candidate's in-sample numbers fall among published anomalies'."""
    published = known.before or known.mean
    measures = {
        "t-statistic": (candidate.t, published.t),
        "Sharpe ratio, a year": (yearly(candidate.sharpe), yearly(published.sharpe)),
    }
    if known.before:
        measures = {"mean return, % a month": (candidate.mean, known.before.mean), **measures}
    rows = [
        (name, own[0], np.median(values), 100 * np.mean(values < own))
        for name, (own, values) in measures.items()
    ]
    numbers = dict.fromkeys(("candidate", "zoo_median", "percentile"), pl.Float64)
    return _table(rows, {"measure": pl.String, **numbers})


def neighbours(candidate: Returns | None, zoo: Returns | None, nw_lags: int | None) -> pl.DataFrame:
    """The anomalies most correlated with the candidate, and its alpha against each and all."""
    rows: list[tuple[Any, ...]] = []
    if candidate is not None and zoo is not None:
        returns, others = candidate.percent, zoo.window(candidate.first, candidate.last).percent
        closest, rho = nearest(returns[:, 0], others)

        def against(columns: Any) -> tuple[Any, ...]:
            return _cells(Alphas.of(returns, others[:, columns], nw_lags))

        rows = [(zoo.names[i], own, *against([i])) for i, own in zip(closest, rho, strict=True)]
        if len(closest) > 1:
            rows.append((TOGETHER, None, *against(closest)))
    return _table(rows, {"name": pl.String, "correlation": pl.Float64, **_FIT})


def subsamples(
    candidate: Returns | None, factors: Floats | None, published: int, nw_lags: int | None
) -> pl.DataFrame:
    """The mean and the alpha in each part of the sample that is long enough."""
    rows: list[tuple[Any, ...]] = []
    if candidate is not None:
        for label, chosen in _parts(candidate, published).items():
            part = np.where(chosen, candidate.percent[:, 0], np.nan)
            plain, months = Alphas.of(part, None, nw_lags), candidate.months[np.isfinite(part)]
            if plain.usable[0]:
                span = format_month(months[0]), format_month(months[-1]), len(months)
                fit = None if factors is None else Alphas.of(part, factors, nw_lags)
                alpha = (fit.alpha[0], fit.t[0], fit.months[0]) if fit else (None,) * 3
                rows.append((label, *span, plain.alpha[0], plain.t[0], *alpha))
    texts = dict.fromkeys(("period", "start", "end"), pl.String)
    numbers = dict.fromkeys(("mean", "t", "alpha", "alpha_t"), pl.Float64)
    return _table(rows, {**texts, "months": pl.Int64, **numbers, "alpha_months": pl.Int64})


def _parts(candidate: Returns, published: int) -> dict[str, Bools]:
    months = candidate.months
    early = months <= np.median(months[np.isfinite(candidate.values[:, 0])])
    parts = {"all months": np.ones_like(early), "first half": early, "second half": ~early}
    if published < candidate.last:
        parts |= {"to publication": months <= published, "after publication": months > published}
    parts["last ten years"] = months > candidate.last - HORIZON
    years = months // 12
    decades = years - years % 10
    return parts | {f"{decade}s": decades == decade for decade in np.unique(decades)}


def cumulative(
    candidate: Returns | None, factors: Floats | None, nw_lags: int | None
) -> pl.DataFrame:
    """Monthly returns and their running sums, plain and with the benchmark hedged out."""
    schema = {"month": pl.String, **dict.fromkeys(("ret", "cumulative", "hedged"), pl.Float64)}
    if candidate is None:
        return _table([], schema)
    returns = hedged = candidate.percent[:, 0]
    if factors is not None:
        hedged = Alphas.of(returns, factors, nw_lags).hedged(returns, factors)[:, 0]
    columns = [format_months(candidate.months), returns, returns, hedged]
    table = pl.DataFrame(dict(zip(schema, columns, strict=True)), nan_to_null=True)
    table = table.with_columns(pl.col("cumulative", "hedged").cum_sum())
    return table.with_columns(hedged=pl.lit(None, pl.Float64)) if factors is None else table


def sensitivity(measure: Measure | None, tried: int, hurdle: float, cost: float) -> pl.DataFrame:
    """The forecast under each prior and hurdle, with the prior in use first.

    Chances are net of the cost; expected returns are not.
    """
    beliefs = other_beliefs(measure.outlook, measure.prior) if measure else {}
    if measure and tried > 1:
        beliefs = {"your search": measure.outlook.belief, **beliefs}
    rows = [
        (prior, float(belief.mean.mean()), threshold, chance(belief, threshold + cost))
        for prior, belief in beliefs.items()
        for threshold in np.union1d(_THRESHOLDS, [hurdle]).tolist()
    ]
    numbers = dict.fromkeys(("expected_return", "min_premium", "p_tradable"), pl.Float64)
    return _table(rows, {"prior": pl.String, **numbers})


def returns(series: Returns | None, name: str, costs: Costs | None) -> pl.DataFrame:
    """The candidate as it is held, in the layout of `sort`, for the next command."""
    schema = {
        **dict.fromkeys(("month", "signal"), pl.String),
        **dict.fromkeys(("gross", "turnover", "cost", "net"), pl.Float64),
    }
    if series is None or costs is None:
        return _table([], schema)
    gross, net = series.percent[:, 0], costs.net(series.percent)[:, 0]
    cost = costs.charged[:, 0] if costs.known[0] and not costs.paid[0] else None
    columns = (format_months(series.months), name, gross, None, cost, net)
    table = pl.DataFrame(dict(zip(schema, columns, strict=True)), nan_to_null=True)
    return table.cast(pl.Schema(schema)).drop_nulls("gross")


def _cells(fit: Alphas) -> tuple[Any, ...]:
    return fit.alpha[0], fit.t[0], fit.adjusted_r2[0], fit.months[0]


def _table(rows: Sequence[tuple[Any, ...]], schema: dict[str, Any]) -> pl.DataFrame:
    return pl.DataFrame(rows, schema, orient="row").fill_nan(None)
