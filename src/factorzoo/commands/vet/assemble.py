"""A review and its ruling, as a result."""

from dataclasses import replace
from typing import Any

import numpy as np

from factorzoo.commands.common.doubts import stored, stored_doubts
from factorzoo.commands.common.models import model_fits, no_fits
from factorzoo.commands.common.total_returns import excess_assumption
from factorzoo.commands.vet import notes, tables
from factorzoo.commands.vet.background import Library
from factorzoo.commands.vet.inputs import Candidate
from factorzoo.commands.vet.questions import Verdict, rule
from factorzoo.commands.vet.result import VetResult
from factorzoo.commands.vet.review import Review
from factorzoo.data.files.months import format_month
from factorzoo.data.known import Known
from factorzoo.data.series.returns import Returns
from factorzoo.methods.baserate.variance import new_result
from factorzoo.methods.verdicts.decay import Record
from factorzoo.runs.result import left_out_table
from factorzoo.runs.running import each_once
from factorzoo.stats.mixture import INTERVAL, Mixture


def assemble(
    candidate: Candidate, library: Library, review: Review, train_share: float
) -> VetResult:
    ruling = rule(review, candidate.leak)
    search, known, member = review.search, review.background.forerunners, review.background.member
    # The whole benchmark has been checked for total returns, which a smaller model could not be.
    series = review.series and replace(review.series, undeclared=frozenset())
    outlook, lags = review.mean.outlook, review.standards.nw_lags
    believed = ruling.verdict != "suspect"
    decisive = review.decisive if believed else None
    alphas = tables.alphas(series, library, train_share, lags)
    without_extremes = _without_extremes(candidate, review) if believed else None
    left_out = [*notes.unused(candidate, review), *library.left_out, *known.left_out]
    read = [candidate.identity.returns, library, search.rivals]
    return VetResult(
        settings={
            "factors": library.benchmark.names if library.benchmark else None,
            "as_of": format_month(review.background.now),
            "direction": review.direction,
            "tried": search.tried,
        },
        inputs=each_once([record for each in read if each for record in each.inputs]),
        window=(format_month(series.first), format_month(series.last)) if series else None,
        left_out=left_out_table(left_out + search.left_out),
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
        without_extremes=without_extremes,
        in_sample=_described(outlook.before),
        after_publication=_later(review),
        model={
            **outlook.decay.described(),
            "forerunners": known.count,
            "tried": search.tried,
            "genuine_share": float(outlook.share),
            "p_noise": float(outlook.belief.weights[0, 0]),
        },
        member=member.name if member else None,
        backtest_end=None if review.backtest_end is None else format_month(review.backtest_end),
        cheaper=candidate.cheaper,
        next_month=_next_month(review) if believed else None,
        known=stored({candidate.name: _handed_on(review, ruling.verdict)}),
        benchmark_known=stored_doubts(library.benchmark),
        assumptions=_assumptions(review) if ruling.verdict == "tradable" else (),
        returns=tables.returns(series, candidate.name, review.costs),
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
    prior = (review.decisive or review.mean).prior
    return {
        "base_rate": prior.base_rate(known.volatility, review.standards.min_premium),
        "p_tradable": review.chance(review.decisive, net=True),
        "expected_return": expected,
        "sd": float(belief.sd[0]),
        "interval": _interval(belief),
        "predictive_interval": _interval(outlook.predictive),
        "expected_alpha": expected_alpha,
        "alpha_interval": alpha and _interval(alpha),
        "break_even": max(min(gain, ceiling), 0.0),
    }


def _without_extremes(candidate: Candidate, review: Review) -> dict[str, Any] | None:
    if candidate.ordinary is None or review.series is None:
        return None
    ordinary = candidate.ordinary.window(review.series.first, review.series.last)
    other = replace(
        review, series=replace(review.series, values=review.direction * ordinary.values)
    )
    return {"verdict": rule(other).verdict, **_described(other.mean.outlook.before)}


def _later(review: Review) -> dict[str, float] | None:
    """Its later record. Where that is long enough, its t is Newey-West's, like every other."""
    series, after = review.series, review.mean.outlook.after
    if series is None or after is None:
        return None
    rows = np.flatnonzero(np.isfinite(series.values[:, 0]))[-int(after.months[0]) :]
    own = Record.of(series.percent[rows[0] :], None, review.standards.nw_lags)
    return _described(after) | ({"t": float(own.t[0])} if own.usable[0] else {})


def _next_month(review: Review) -> dict[str, Any] | None:
    prior, whole = review.background.monthly_prior, review.mean.whole
    if prior is None:
        return None
    found = new_result(whole.mean[0], whole.se[0], prior.variance, prior.scale, prior.threshold)
    numbers = {name: float(value) for name, value in found._asdict().items()}
    terms = {"month": prior.month, "threshold": prior.threshold, "upper_bound": prior.upper_bound}
    return numbers | terms


def _assumptions(review: Review) -> tuple[str, ...]:
    def verdict_on(series: Returns) -> str:
        return f"it is {rule(replace(review, series=series)).verdict}"

    if review.series is None:
        return ()
    return excess_assumption(review.series, review.benchmark, "it is tradable", verdict_on)


def _handed_on(review: Review, verdict: Verdict) -> Known:
    """What was known of the candidate, with what the user said and what was found here."""
    facts, claim, member = review.facts, review.claim, review.background.member
    if claim.tried is not None or claim.trials is not None:
        p_search = review.decisive.p_search if review.decisive else None
        facts = replace(facts, tried=review.search.tried, variants=1.0, p_search=p_search)
    if claim.published is not None:
        facts = replace(facts, chosen_until=format_month(review.launch))
    dates: dict[str, Any] = member.dates if member else {}
    kind = review.costs.kinds[0] if review.costs else None
    return replace(facts, **dates, costs=kind, suspect=verdict == "suspect", prior=None, ours=True)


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
