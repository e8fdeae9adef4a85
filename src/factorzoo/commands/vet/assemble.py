"""A review and its ruling, as a result."""

from dataclasses import replace
from typing import Any

import numpy as np

from factorzoo.commands.common.doubts import stored
from factorzoo.commands.common.models import model_fits, no_fits
from factorzoo.commands.vet import notes, tables
from factorzoo.commands.vet.background import Library
from factorzoo.commands.vet.candidate import Candidate, claimed
from factorzoo.commands.vet.questions import Ruling, Verdict, rule
from factorzoo.commands.vet.result import VetResult
from factorzoo.commands.vet.review import Review
from factorzoo.data.files.months import format_month
from factorzoo.data.known import Known
from factorzoo.methods.verdicts.decay import HORIZON, Record
from factorzoo.runs.result import left_out_table
from factorzoo.runs.running import each_once
from factorzoo.stats.mixture import INTERVAL, Mixture


def assemble(
    candidate: Candidate, library: Library, review: Review, ruling: Ruling, train_share: float
) -> VetResult:
    series, search, known = review.series, review.search, review.background.forerunners
    # The whole benchmark has ruled out total returns, which a smaller model could not.
    series = series and replace(series, undeclared=frozenset())
    outlook, lags = review.mean.outlook, review.standards.nw_lags
    believed = ruling.verdict != "suspect"
    decisive = review.decisive.outlook if review.decisive and believed else None
    alphas = tables.alphas(series, library, train_share, lags)
    read = [candidate.identity.returns, library, search.rivals]
    return VetResult(
        settings={
            "factors": library.benchmark.names if library.benchmark else None,
            "as_of": format_month(review.background.now),
        },
        inputs=each_once([record for each in read if each for record in each.inputs]),
        window=(format_month(series.first), format_month(series.last)) if series else None,
        left_out=left_out_table(notes.unused(candidate, review) + known.left_out + search.left_out),
        name=candidate.name,
        verdict=ruling.verdict,
        answers=ruling.table(),
        zoo=known.source,
        shipped_prior=known.shipped,
        hurdle=review.hurdle,
        cost=review.cost,
        **(_forecasts(review, ruling.verdict) if believed else _NO_FORECASTS),
        p_spanned=alphas["p_spanned"].last() if believed else None,  # type: ignore[arg-type]
        p_search=review.decisive.p_search if review.decisive else None,
        without_extremes=_without_extremes(candidate, review) if believed else None,
        in_sample=_described(outlook.before),
        after_publication=_described(outlook.after) if outlook.after else None,
        model={
            **outlook.prior.decay.described(),
            "forerunners": known.count,
            "tried": search.tried,
            "genuine_share": outlook.share,
            "p_noise": float(outlook.belief.weights[0, 0]),
        },
        known=stored({candidate.name: Known(only_survivors=candidate.only_survivors)}),
        notes=(*notes.warnings(candidate, review, library), *candidate.notes),
        sensitivity=tables.sensitivity(decisive, search.tried, review.hurdle, review.cost or 0.0),
        forerunners=known.table,
        alphas=alphas,
        models=model_fits(series, tables.models(library), lags) if series else no_fits(),
        spanning=tables.spanning(review.spanning),
        hurdles=tables.hurdles(review),
        percentiles=tables.percentiles(outlook.before, known),
        neighbours=tables.neighbours(series, review.background.peers, lags),
        subsamples=tables.subsamples(series, review.factors, review.launch, lags),
        cumulative=tables.cumulative(series, review.factors, lags),
    )


_NO_FORECASTS = dict.fromkeys(
    (
        *("base_rate", "p_tradable", "expected_return", "sd", "interval", "predictive_interval"),
        *("expected_alpha", "alpha_interval", "break_even"),
    )
)


def _forecasts(review: Review, verdict: Verdict) -> dict[str, Any]:
    outlook, known = review.mean.outlook, review.background.forerunners
    belief = outlook.belief
    alpha = review.alpha.outlook.belief if review.alpha else None
    expected = float(belief.mean[0])
    # An exact combination of the factors has an alpha of 0, for certain.
    expected_alpha = None if review.factors is None else float(alpha.mean[0]) if alpha else 0.0
    gain = expected if expected_alpha is None else expected_alpha
    # A forecast that live returns have refuted can pay for no more than they did.
    ceiling = float(outlook.after.mean[0]) if outlook.after and verdict == "broken" else gain
    prior = (review.decisive or review.mean).outlook.prior
    return {
        "base_rate": prior.base_rate(known.volatility, review.standards.min_premium),
        "p_tradable": review.chance(review.decisive, net=True),
        "expected_return": expected,
        "sd": float(belief.sd[0]),
        "interval": _interval(belief),
        "predictive_interval": _interval(
            belief.blurred(outlook.before.volatility[0] / np.sqrt(HORIZON))
        ),
        "expected_alpha": expected_alpha,
        "alpha_interval": alpha and _interval(alpha),
        "break_even": max(min(gain, ceiling), 0.0),
    }


def _without_extremes(candidate: Candidate, review: Review) -> dict[str, Any] | None:
    if candidate.ordinary is None:
        return None
    other = replace(review, series=claimed(candidate.ordinary, review.claim, review.background.now))
    return {"verdict": rule(other, None).verdict, **_described(other.mean.outlook.before)}


def _interval(belief: Mixture) -> tuple[float, float]:
    low, high = belief.interval(INTERVAL)
    return float(low[0]), float(high[0])


def _described(record: Record) -> dict[str, float]:
    return {
        "mean": float(record.mean[0]),
        "t": float(record.t[0]),
        "months": int(record.months[0]),
        "volatility": float(record.volatility[0]),
    }
