"""The report of `vet`."""

from functools import partial
from typing import TYPE_CHECKING

import polars as pl

from factorzoo.analyses.vet import figures
from factorzoo.report.page import Chart, Column, Fact, Page, Section, TableView
from factorzoo.stats.mixture import INTERVAL

if TYPE_CHECKING:
    from factorzoo.analyses.vet.result import VetResult

_WORDS = (
    (0.9, "is very likely"),
    (2 / 3, "is probably"),
    (1 / 3, "may or may not be"),
    (0.1, "is probably not"),
    (0.0, "is very unlikely to be"),
)
_THRESHOLDS = (0.0, 0.1, 0.25, 0.5)
_FIT = {
    "alpha": Column("Alpha, %"),
    "t": Column("t"),
    "r2": Column("Adj. R²"),
    "months": Column("Months"),
}
_number = Column("").show


def vet_page(result: "VetResult") -> Page:
    with_returns = [_alphas(result), _history(result)] if result.cumulative.height else []
    return Page(
        title=f"Should you believe {result.name}?",
        finding=_finding(result),
        facts=_facts(result),
        caveats=_caveats(result),
        sections=[_forecast(result), *with_returns, _standing(result), _sensitivity(result)],
    )


def _chance(probability: float) -> str:
    if probability < 0.005:
        return "under 1%"
    return "over 99%" if probability > 0.995 else f"{probability:.0%}"


def _range(interval: tuple[float, float]) -> str:
    return f"{_number(interval[0])}% to {_number(interval[1])}%"


def _finding(result: "VetResult") -> str:
    verdict = next(words for least, words in _WORDS if result.p_tradable >= least)
    tried = result.model["tried"]
    picked = f", picked from {tried:,} tried," if tried > 1 else ""
    return (
        f"This signal{picked} {verdict} tradable. It earned {_number(result.in_sample['mean'])}% "
        f"a month in sample (t = {_number(result.in_sample['t'])}); from now on, expect "
        f"{_number(result.expected_return)}%."
    )


def _facts(result: "VetResult") -> list[Fact]:
    doubt = f"{INTERVAL:.0%} interval {_range(result.interval)}"
    if result.model["p_noise"] >= INTERVAL:
        doubt = f"{_chance(result.model['p_noise'])} likely to be pure noise"
    facts = [
        Fact("Base rate", _chance(result.base_rate), "chance that a published signal is tradable"),
        Fact(
            "Expected return",
            f"{_number(result.expected_return)}% a month",
            doubt,
        ),
        Fact(
            "Probability tradable",
            _chance(result.p_tradable),
            f"true mean above {result.settings['min_premium']:g}% a month",
        ),
    ]
    if result.alphas.height > 1 and (whole := result.alphas.row(-1, named=True))["t"] is not None:
        detail = f"t = {_number(whole['t'])}, against {whole['factors']}"
        facts.append(Fact("Past alpha", f"{_number(whole['alpha'])}% a month", detail))
    return facts


def _caveats(result: "VetResult") -> list[str]:
    settings = result.settings
    source = (
        f"The prior comes from {result.forerunners.height:,} published anomalies in {result.zoo}, "
        f"as of {settings['as_of']}. Returns are before trading costs."
    )
    if result.model["tried"] == 1:
        source += " If this signal was picked from many, say so with --tried or --trials."
    caveats = [source, *result.notes]
    if result.p_spanned is not None and result.p_spanned > 0.5:
        caveats.append(
            "It may add nothing to the benchmark: judged on its later months, the chance that "
            f"those factors span it is {_chance(result.p_spanned)}."
        )
    if result.alphas["alpha"].has_nulls():
        caveats.append("It is a combination of the benchmark's factors, so it has no alpha.")
    if "portfolio" in settings:
        caveats.append(
            f"Stocks were sorted into {settings['portfolio']} each month, high minus low, "
            f"weighted {'by ' + settings['weight'] if settings['weight'] else 'equally'}."
        )
    if settings["direction"] < 0:
        caveats.append("The claim is of negative returns, so every return here is reversed.")
    if settings["mean"] is not None:
        assumed = (
            f" Its sample is taken to be {result.in_sample['months']:,} months, the forerunners' "
            "median; --sample-months sets it."
        )
        caveats.append(
            "A quoted result has no returns to compare with a benchmark or with other anomalies."
            + assumed * (settings["sample_months"] is None)
        )
    return caveats


def _forecast(result: "VetResult") -> Section:
    model, later = result.model, result.after_publication
    origin = f"picked from {model['tried']:,}" if model["tried"] > 1 else "that was not mined"
    rows = [
        ("True mean from now on", result.expected_return, *result.interval),
        ("Mean of the next ten years", result.expected_return, *result.predictive_interval),
    ]
    return Section(
        "What to expect",
        [
            Chart(
                "outlook",
                f"Bars are {INTERVAL:.0%} intervals. The next ten years add their own luck to the "
                "true mean. The dashed line is the smallest return worth having.",
                partial(figures.outlook, result),
                (8.0, 2.4),
            ),
            TableView(
                "forecast",
                f"The forecast in % a month, with {INTERVAL:.0%} intervals.",
                pl.DataFrame(rows, ["what", "expected", "low", "high"], orient="row"),
                {
                    "what": Column("Forecast"),
                    "expected": Column("Expected"),
                    "low": Column("From"),
                    "high": Column("To"),
                },
            ),
            f"In the last ten years, anomalies already published kept {model['kept']:.0%} of their "
            f"in-sample mean, once that is shrunk for noise ({INTERVAL:.0%} interval "
            f"{model['kept_low']:.0%} to {model['kept_high']:.0%}). A true mean strays from that "
            f"rule by about {model['spread'] * result.in_sample['volatility']:.2f}% a month at "
            f"this signal's volatility of {result.in_sample['volatility']:.1f}%.",
            f"The forecast also weighs its own last {later['months']} months, all after "
            f"publication, when it earned {_number(later['mean'])}% a month "
            f"(t = {_number(later['t'])})."
            if later
            else None,
            f"Before its returns are seen, a signal {origin} is given a "
            f"{100 * model['genuine_share']:.3g}% chance of being like a published one, and is "
            "otherwise noise with a true mean of 0. Given its returns, the chance that this one "
            f"is noise is {_chance(model['p_noise'])}.",
            Chart(
                "forerunners",
                "What each forerunner earned in its paper's sample, and in the last ten years "
                "after publication. Larger dots are measured more precisely; triangles lie off "
                "the scale.",
                partial(figures.forerunners, result),
                (8.0, 3.8),
            ),
        ],
    )


def _alphas(result: "VetResult") -> Section:
    columns = {
        "factors": Column("Benchmark"),
        **_FIT,
        "nw_lags": Column("Lags"),
        "p_spanned": Column("P(spanned)"),
    }
    idle = "p_spanned" if result.settings["factors"] is None else None
    neighbours = TableView(
        "neighbours",
        "The most correlated anomalies, and the candidate's alpha against them, % a month.",
        result.neighbours,
        {"name": Column("Anomaly"), "correlation": Column("Correlation"), **_FIT},
    )
    return Section(
        "Is it new?",
        [
            "A signal can be tradable and still add nothing to factors that you already hold. "
            "P(spanned) is the scan's stage-1 probability that the benchmark explains it.",
            TableView(
                "alphas",
                "Alphas in % a month, with Newey-West t-statistics.",
                result.alphas.with_columns(pl.coalesce("factors", "benchmark")),
                {key: column for key, column in columns.items() if key != idle},
            ),
            neighbours if result.neighbours.height else None,
        ],
    )


def _history(result: "VetResult") -> Section:
    alphas = {"alpha": Column("Alpha, %"), "alpha_t": Column("Its t")}
    return Section(
        "Is it steady?",
        [
            Chart(
                "cumulative",
                "Cumulative return. The hedge uses the whole sample's loadings.",
                partial(figures.cumulative, result.cumulative, result.settings["published"]),
            ),
            TableView(
                "subsamples",
                "Subsamples of at least three years, in % a month.",
                result.subsamples,
                {
                    "period": Column("Period"),
                    "start": Column("From"),
                    "end": Column("To"),
                    "months": Column("Months"),
                    "mean": Column("Mean, %"),
                    "t": Column("t"),
                    **(alphas if result.subsamples["alpha"].count() else {}),
                },
            ),
        ],
    )


def _standing(result: "VetResult") -> Section:
    tried = result.model["tried"]
    family = f"the {tried:,} signals tried" if tried > 1 else "the candidate and its forerunners"
    return Section(
        "Does it stand out?",
        [
            TableView(
                "hurdles",
                f"Its t of {_number(result.in_sample['t'])} against two-sided hurdles at the "
                f"{100 * result.settings['significance']:g}% level, among {family}.",
                result.hurdles,
                {"method": Column("Rule"), "t": Column("t needed"), "passed": Column("Passed")},
            ),
            TableView(
                "percentiles",
                "Its in-sample record among the forerunners' in-sample records.",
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


def _sensitivity(result: "VetResult") -> Section:
    limit = result.settings["min_premium"]
    shown = {f"{threshold:g}": threshold for threshold in sorted({*_THRESHOLDS, limit})}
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
            "The first row is the verdict. “Best of N” supposes that the signal was picked from N, "
            "of which at most one is real. “Zero-mean normal” is the prior of Chinco, "
            "Neuhierl and Weber, which shrinks for noise but not for decay. “Face value” does "
            "neither. The base rate is for a signal not yet seen.",
            TableView(
                "sensitivity",
                "The chance that the true mean exceeds each threshold, in % a month.",
                wide,
                {
                    "prior": Column("Prior"),
                    "expected_return": Column("Expected, %"),
                    **{key: Column(f"Above {key}%", ".0%") for key in shown},
                },
            ),
            Chart(
                "sensitivity",
                "The same chances at every threshold. The thick line is the verdict.",
                partial(figures.sensitivity, result.sensitivity, limit),
            ),
        ],
    )
