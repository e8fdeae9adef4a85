"""The report of `vet`."""

from functools import partial

import polars as pl

from factorzoo.commands.common.models import loadings_view
from factorzoo.commands.vet import figures
from factorzoo.commands.vet.result import VetResult
from factorzoo.methods.verdicts.hurdle import describe_hurdle
from factorzoo.report.page import Chart, Column, Page, Section, TableView
from factorzoo.report.references import (
    CHEN_ZIMMERMANN,
    CHINCO_NEUHIERL_WEBER,
    NEWEY_WEST,
    ROMANO_WOLF,
)
from factorzoo.report.wording import chance, number
from factorzoo.stats.mixture import INTERVAL

_THRESHOLDS = (0.0, 0.1, 0.25, 0.5)
_FIT = {"alpha": Column("Alpha", below="t"), "r2": Column("Adj. R²"), "months": Column("Months")}
_UNITS = "Returns are in % a month, and Newey-West t-statistics in brackets."


def report(result: VetResult) -> Page:
    believed = result.interval is not None
    sections = [
        _forecast(result) if believed else None,
        _next_month(result),
        *([_alphas(result), _history(result)] if result.cumulative.height else []),
        _standing(result),
        _sensitivity(result) if result.sensitivity.height else None,
    ]
    return Page(
        title=f"Should you believe {result.name}?",
        sections=list(filter(None, sections)),
        methods=_methods(result) if result.verdict and believed else "",
        references=[
            *(NEWEY_WEST, CHINCO_NEUHIERL_WEBER),
            *([CHEN_ZIMMERMANN] if result.shipped_prior else []),
            *([] if result.p_search is None else [ROMANO_WOLF]),
        ],
    )


def _methods(result: VetResult) -> str:
    origin = (
        f"a prior learned from how {result.model['forerunners']:,} published anomalies fared after "
        "publication, allows for the signal being noise"
    )
    if result.member:
        origin = (
            "a model of decay that is fitted to the zoo that holds the signal, halves a published "
            "anomaly's lead over the others or allows for an unpublished one being noise"
        )
    text = (
        f"Means and alphas are estimated by least squares, with the errors of {NEWEY_WEST}. In the "
        f"spirit of {CHINCO_NEUHIERL_WEBER}, the forecast uses {origin}, and is updated by any "
        "later months. The signal is tradable if it has t > 1.96 and its alpha, net of known "
        "costs, is more likely than not to exceed "
        f"{describe_hurdle(result.settings['min_premium'])}. "
        "Given a zoo, it must also keep t > 1.96 against the zoo's series that a stepwise "
        "regression adds to the benchmark."
    )
    if result.p_search is not None:
        text += f" Its search is allowed for by the step-down test of {ROMANO_WOLF}, or a holdout."
    return text


def _on_noise(result: VetResult) -> str:
    model = result.model
    if model["genuine_share"] == 1:
        return (
            "As a published anomaly, it keeps only half of its lead over the others, or of its "
            "lag behind them: such leads have proved too spread out."
        )
    origin = f"picked from {model['tried']:,}" if model["tried"] > 1 else "that was not mined"
    return (
        f"Before its returns are seen, a signal {origin} is given a "
        f"{100 * model['genuine_share']:.3g}% chance of being like a published one, and is "
        "otherwise noise with a true mean of 0. Given its returns, the chance that this one "
        f"is noise is {chance(model['p_noise'])}."
    )


def _next_month(result: VetResult) -> Section | None:
    found = result.next_month
    if not found:
        return None
    table = TableView(
        "next_month",
        f"Equation 3 of {CHINCO_NEUHIERL_WEBER}: Bayes' rule for the true return in "
        f"{found['month']}, in % a month.",
        pl.DataFrame([dict(found)]),
        {
            "threshold": Column("Threshold"),
            "base_rate": Column("Base rate", ".0%"),
            "mean": Column("Mean", group="True return"),
            "sd": Column("Std. dev.", group="True return"),
            "probability": Column("Pr[anom | signif]", ".0%"),
        },
        "The returns had no standard errors, so the prior's variance is only an upper bound."
        if found["upper_bound"]
        else "",
    )
    return Section(
        "Under the zoo's own base rate",
        [
            "The zoo is a run of base-rate, which forecast how widely true returns will be spread "
            "in one month. Here that prior is updated by the signal's mean and its standard error. "
            "The probability is of a return beyond the threshold, of either sign, in that month. "
            "It allows for no decay and no search, so it does not decide the verdict.",
            table,
        ],
    )


def _forecast(result: VetResult) -> Section:
    model, later = result.model, result.after_publication
    rows = [(label, centre, *span) for label, centre, span in figures.forecasts(result)]
    published = Chart(
        "forerunners",
        "What each published anomaly earned in its paper's sample, and in the last ten years after "
        "publication. Larger dots are measured more precisely; triangles lie off the scale.",
        partial(figures.forerunners, result),
        (8.0, 3.8),
    )
    return Section(
        "What to expect",
        [
            Chart(
                "outlook",
                f"Bars are {INTERVAL:.0%} intervals. The next ten years add their own luck to the "
                "true mean. The dashed line is the hurdle, plus any known cost.",
                partial(figures.outlook, result),
                (8.0, 2.7),
            ),
            TableView(
                "forecast",
                f"The forecast in % a month before costs, with {INTERVAL:.0%} intervals.",
                pl.DataFrame(rows, ["what", "expected", "low", "high"], orient="row"),
                {
                    "what": Column("Forecast"),
                    "expected": Column("Expected"),
                    "low": Column("5%", group="Interval"),
                    "high": Column("95%", group="Interval"),
                },
            ),
            f"In the last ten years, anomalies already published kept {model['kept']:.0%} of their "
            f"in-sample mean, once that is shrunk for noise ({INTERVAL:.0%} interval "
            f"{model['kept_low']:.0%} to {model['kept_high']:.0%}). A true mean strays from that "
            f"rule by about {model['spread'] * result.in_sample['volatility']:.2f}% a month at "
            f"this signal's volatility of {result.in_sample['volatility']:.1f}%.",
            f"The forecast also weighs its own last {later['months']} months, when it earned "
            f"{number(later['mean'])}% a month (t = {number(later['t'])})."
            if later
            else None,
            _on_noise(result),
            published if result.forerunners.height else None,
        ],
    )


def _alphas(result: VetResult) -> Section:
    columns = {"benchmark": Column("Model"), **_FIT, "nw_lags": Column("Lags")}
    if result.alphas["p_spanned"].count() and result.interval:
        columns["p_spanned"] = Column("P(spanned)")
    alphas = TableView(
        "alphas",
        f"Alphas, each on its own months. {_UNITS}",
        result.alphas,
        columns,
        "P(spanned) is the scan's stage-1 probability that the model explains the signal."
        if "p_spanned" in columns
        else "",
    )
    spanning = TableView(
        "spanning",
        f"The regression on the benchmark and the zoo's series that help to explain it. {_UNITS}",
        result.spanning,
        {
            "term": Column("Term"),
            "estimate": Column("Estimate", below="t"),
            "months": Column("Months"),
        },
        "Any controls come first. Series are then added one at a time, while each does more than "
        "the best of so many would by luck. Loadings on the benchmark are not shown.",
    )
    neighbours = TableView(
        "neighbours",
        f"The most correlated anomalies, and the candidate's alpha against them. {_UNITS}",
        result.neighbours,
        {"name": Column("Anomaly"), "correlation": Column("Correlation"), **_FIT},
    )
    views = [alphas, loadings_view(result.models), spanning, neighbours]
    return Section("Is it new?", [view for view in views if view and view.frame.height])


def _history(result: VetResult) -> Section:
    alphas = {"alpha": Column("Alpha", below="alpha_t"), "alpha_months": Column("Alpha months")}
    return Section(
        "Is it steady?",
        [
            Chart(
                "cumulative",
                "Cumulative return. The hedge uses the whole sample's loadings.",
                partial(figures.cumulative, result.cumulative, result.backtest_end),
            ),
            TableView(
                "subsamples",
                f"Subsamples of at least three years. {_UNITS}",
                result.subsamples,
                {
                    "period": Column("Period"),
                    "start": Column("Start"),
                    "end": Column("End"),
                    "months": Column("Months"),
                    "mean": Column("Mean", below="t"),
                    **(alphas if result.subsamples["alpha"].count() else {}),
                },
            ),
        ],
    )


def _standing(result: VetResult) -> Section:
    tried = result.model["tried"]
    family = "the candidate"
    if result.forerunners.height:
        family += " and the published anomalies"
    family = f"the {tried:,} signals tried" if tried > 1 else family
    return Section(
        "Does it stand out?",
        [
            TableView(
                "hurdles",
                f"Critical values for t = {number(result.in_sample['t'])}, two-sided "
                f"at the {100 * result.settings['significance']:g}% level, for {family}.",
                result.hurdles,
                {"method": Column("Rule"), "t": Column("Critical t"), "passed": Column("Passed")},
            ),
            TableView(
                "percentiles",
                "The candidate's in-sample record among those of published anomalies.",
                result.percentiles,
                {
                    "measure": Column("Measure"),
                    "candidate": Column("Candidate"),
                    "zoo_median": Column("Zoo's median"),
                    "percentile": Column("Percentile", ".0f"),
                },
            ),
        ],
    )


def _sensitivity(result: VetResult) -> Section:
    limit = result.hurdle
    shown = {f"{threshold:.3g}": threshold for threshold in sorted({*_THRESHOLDS, limit})}
    what = "mean" if result.expected_alpha is None else "alpha"
    wide = result.sensitivity.group_by("prior", maintain_order=True).agg(
        pl.first("expected_return"),
        **{
            key: pl.col("p_tradable").filter(pl.col("min_premium") == threshold).first()
            for key, threshold in shown.items()
        },
    )
    return Section(
        "How much do the prior and the threshold matter?",
        [
            "The first row is the prior in use. “Best of N” supposes that the signal was picked "
            "from N, each real with a chance of 1 in N + 1. “Zero-mean normal” is the prior of "
            "Chinco, Neuhierl and Weber, which shrinks for noise but not for decay. “Face value” "
            "does neither. The base rate is for a signal not yet seen.",
            TableView(
                "sensitivity",
                f"The chance that the true {what}, less any known cost, exceeds each threshold, "
                "in % a month.",
                wide,
                {
                    "prior": Column("Prior"),
                    "expected_return": Column("Expected, %"),
                    **{key: Column(f"{key}%", ".0%", group="Chance above") for key in shown},
                },
            ),
            Chart(
                "sensitivity",
                "The same chances at every threshold. The thick line is the prior in use.",
                partial(figures.sensitivity, result.sensitivity, limit),
            ),
        ],
    )
