"""The base-rate report."""

from typing import Any

import numpy as np
import polars as pl

from factorzoo.analyses.base_rate import figures, views
from factorzoo.analyses.base_rate.result import BaseRateResult
from factorzoo.baserate.long_run import MIN_MONTHS
from factorzoo.baserate.variance import exceedance
from factorzoo.report.page import Column, Fact, Page, Section

_SIGNIFICANCE = 0.05
_FEW_VARIABLES = 20
_number = Column("").show


def build_page(result: BaseRateResult) -> Page:
    rates = [_monthly_section(result), _long_run_section(result)]
    if not _has_errors(result):
        rates.reverse()
    sections = [*rates, *_trading_sections(result), *_supporting_sections(result)]
    return Page(
        title="The anomaly base rate",
        finding=" ".join([*_rate_sentences(result), _trading_sentence(result)]).strip(),
        facts=_facts(result),
        caveats=[*_caveats(result), *result.notes],
        sections=[s for s in sections if any(not isinstance(b, str | None) for b in s.blocks)],
    )


def _has_errors(result: BaseRateResult) -> bool:
    return result.settings["input"] == "panel" or bool(result.slopes["se"].count())


def _earned(result: BaseRateResult) -> dict[str, dict[str, Any]]:
    rows = result.performance.filter(threshold=result.settings["threshold"])
    return {row["strategy"]: row for row in rows.iter_rows(named=True)}


def _rate_sentences(result: BaseRateResult) -> list[str]:
    settings, outlook, lasting = result.settings, result.outlook, result.long_run
    kind = "published variable" if result.variables["published"].count() else "variable"
    sentences = []
    if outlook["base_rate"] is not None:
        sentences.append(
            f"The chance that a {kind}'s true return in {outlook['month']} is beyond "
            f"±{settings['threshold']:g}% is {outlook['base_rate']:.0%}."
        )
    if lasting["base_rate"] is not None:
        sentences.append(
            f"The chance that {'it' if sentences else f'a {kind}'} has a lasting premium beyond "
            f"±{settings['min_premium']:g}% a month is {lasting['base_rate']:.0%} "
            f"(95% interval: {lasting['lower']:.0%} to {lasting['upper']:.0%})."
        )
    else:
        sentences.append(
            f"No variable has the {MIN_MONTHS} months in the zoo that a base rate needs."
        )
    return sentences


def _trading_sentence(result: BaseRateResult) -> str:
    earned, window = _earned(result), result.settings["window"]
    if "benchmark" not in earned:
        return f"There is no strategy to judge: a forecast needs {window} earlier months."
    if "adjusted" not in earned:
        return f"The adjusted strategy needs three variables with {window} months in the zoo."
    sentence = (
        f"Net of an assumed cost of {result.settings['threshold']:g}% a month (the threshold), "
        f"trading on the base rate earned {_number(earned['adjusted']['net'])}% a "
        f"month, against {_number(earned['benchmark']['net'])}% without it"
    )
    test = result.sharpe_test.filter(returns="net").drop_nulls("p_value")
    if not test.height:
        return f"{sentence}."
    gap, p_value = test["difference"][0], test["p_value"][0]
    degree = "significantly" if p_value < _SIGNIFICANCE else "not significantly"
    chance = "p < 0.01" if p_value < 0.01 else f"p = {p_value:.2f}"
    return (
        f"{sentence}; its Sharpe ratio is {degree} {'higher' if gap > 0 else 'lower'} ({chance})."
    )


def _facts(result: BaseRateResult) -> list[Fact]:
    settings, outlook, lasting = result.settings, result.outlook, result.long_run
    facts = []
    if outlook["base_rate"] is not None:
        detail = f"{outlook['month']}; prior variance {outlook['variance']:.2f} %²"
        facts.append(Fact("Monthly base rate", f"{outlook['base_rate']:.0%}", detail))
    if lasting["base_rate"] is not None:
        detail = f"lasting premia have an sd of {lasting['variance'] ** 0.5:.2f}% a month"
        facts.append(Fact("Long-run base rate", f"{lasting['base_rate']:.0%}", detail))
    facts.append(
        Fact("Variables", f"{result.variables.height:,}", " to ".join(result.window or ()))
    )
    for name, row in _earned(result).items():
        if name in ("benchmark", "adjusted"):
            detail = (
                f"a month, over {row['months']} months; gross {_number(row['gross'])}%; "
                f"net Sharpe ratio {_number(row['sharpe'])}"
            )
            facts.append(Fact(f"{name.title()} strategy, net", f"{_number(row['net'])}%", detail))
    if result.next_month["adjusted"].count():
        held, candidates = result.next_month["adjusted"].sum(), result.next_month["benchmark"].sum()
        detail = f"of {candidates} whose forecast clears {settings['threshold']:g}%"
        facts.append(Fact(f"Held in {outlook['month']}", str(held), detail))
    return facts


def _caveats(result: BaseRateResult) -> list[str]:
    settings, caveats = result.settings, []
    if not result.variables["published"].count():
        caveats.append(
            "No publication dates were given, so each variable counts from its first month and "
            "publication bias is not removed. Add them with --catalog."
        )
    if result.long_run["base_rate"] and not result.long_run["variance_lower"]:
        caveats.append(
            "The long-run interval reaches 0: sampling error alone could spread mean returns this "
            "widely."
        )
    if result.long_run["base_rate"]:
        caveats.append(
            "The long-run rate counts premia in either direction, over all months in the zoo. "
            "vet's base rate counts only the claimed direction, from now on, so the two differ."
        )
    caveats += _dominant_variables(result)
    if not _has_errors(result):
        caveats.append(
            "Long-short returns have no monthly standard errors, so the prior variance is an upper "
            "bound, mostly volatility. It drives the strategies, but gives no monthly base rate."
        )
    if settings["portfolio"] == "slope":
        caveats.append(
            f"A variable's return is {settings['scale']:g} × its slope. That is leverage: a decile "
            "spread is nearer 3.5 × the slope."
        )
    else:
        caveats.append(f"A variable's slope is its long-short return over {settings['scale']:g}.")
    for row in result.estimators.filter(estimator=settings["estimator"]).iter_rows(named=True):
        if row["share_capped"]:
            uncapped = "infinity" if row["uncapped"] is None else _number(row["uncapped"])
            caveats.append(
                f"The cap of {settings['cap']:g} %² binds in {row['share_capped']:.2%} of "
                f"variable-months and lowers the mean variance from {uncapped} to "
                f"{_number(row['variance'])} %²."
            )
    if 0 < (pooled := result.outlook["variables"]) < _FEW_VARIABLES:
        caveats.append(f"The latest prior is noisy: it rests on only {pooled} of the variables.")
    dropped = result.left_out.filter(item="variables")["count"].sum()
    if dropped:
        caveats.append(f"Variables left out for having no publication date: {dropped}.")
    return caveats


def _dominant_variables(result: BaseRateResult) -> list[str]:
    """Warn if one or two volatile series make up most of a large zoo's long-run variance."""
    mean = result.settings["scale"] * pl.col("slope_mean")
    parts = result.variables.select("name", part=mean**2 - pl.col("premium_se") ** 2).drop_nulls()
    names, sizes = parts.sort("part", descending=True).get_columns()
    if len(sizes) < _FEW_VARIABLES or not result.long_run["variance_lower"]:
        return []
    for count in (1, 2):
        if sizes[:count].sum() > sizes[count:].sum():
            rest = np.maximum(sizes[count:].to_numpy().mean(), 0.0)
            rate = exceedance(rest, result.settings["min_premium"])
            return [
                f"Most of the long-run variance comes from {' and '.join(names[:count])}. "
                f"The other variables give an sd of {rest**0.5:.2f}% a month and a long-run base "
                f"rate of {rate:.0%}."
            ]
    return []


def _monthly_section(result: BaseRateResult) -> Section:
    measured = _has_errors(result)
    meaning = (
        "The prior variance is how widely true slopes are spread across the zoo in one month. "
        "The monthly base rate follows from it, so it is high whenever factors are volatile, "
        "whether or not any premium lasts."
    )
    return Section(
        "The monthly base rate" if measured else "The prior variance (an upper bound)",
        [
            meaning if measured else None,
            figures.prior_variance(result),
            figures.monthly_base_rate(result),
            views.prior_summary(result),
            views.estimators(result),
        ],
    )


def _long_run_section(result: BaseRateResult) -> Section:
    meaning = (
        f"This rests on the mean returns of {result.long_run['variables']} variables since they "
        "entered the zoo, less the spread that sampling error alone would give them."
    )
    return Section("The long-run base rate", [meaning, figures.long_run(result)])


def _trading_sections(result: BaseRateResult) -> list[Section]:
    rule = (
        "The benchmark holds, in equal parts, every variable whose forecast return clears "
        f"{result.settings['threshold']:g}% a month. The adjusted strategy first shrinks each "
        "forecast by the other variables' prior variance; what it drops is the discarded strategy. "
        "A month that holds nothing earns nothing and costs nothing."
    )
    controls = (
        "Forecast noise (%²) and size of forecast (%) are in the units of slopes. A dash marks a "
        "term that the sample cannot identify."
    )
    return [
        Section(f"Holdings for {result.outlook['month']}", [views.next_month(result)]),
        Section(
            "Trading on the base rate",
            [
                rule,
                figures.cumulative_returns(result),
                views.performance(result),
                views.sharpe_test(result),
                views.series_summary(
                    "factor_summary", "The benchmark factors, in % a month.", result.factor_summary
                ),
                views.regressions(
                    "alphas",
                    "Net returns, in % a month, on a constant and any benchmark factors.",
                    result.alphas,
                    "Errors are Newey-West.",
                ),
                views.robustness(result),
            ],
        ),
        Section(
            "Do the holdings predict returns?",
            [
                figures.holdings(result),
                views.regressions(
                    "selection",
                    "A variable's return, in % a month, on whether a strategy held it.",
                    result.selection,
                    "Models 5 and 6 use the whole sample's mean prior, so they look ahead. "
                    f"{controls} Errors are clustered by variable, which ignores that variables "
                    "move together in a month.",
                ),
                views.selection_tests(result),
                views.regressions(
                    "new_variables",
                    "A new variable's return over its first ten years in the zoo, in % a year, on "
                    "whether a strategy held it in the first month.",
                    result.new_variables,
                    f"A variable needs {MIN_MONTHS} of those months. {controls} Errors are "
                    "Newey-West, in order of publication.",
                ),
            ],
        ),
    ]


def _supporting_sections(result: BaseRateResult) -> list[Section]:
    return [
        Section(
            "What moves the prior variance",
            [
                views.series_summary(
                    "macro_summary", "The series, in their own units.", result.macro_summary
                ),
                views.regressions(
                    "macro_regressions",
                    "The prior variance, in %², on its own lags and any macroeconomic series.",
                    result.macro_regressions,
                    "Errors are Newey-West.",
                ),
            ],
        ),
        Section(
            "The variables",
            [
                figures.zoo_size(result),
                views.slopes(result),
                views.variances(result),
                views.usage(result),
            ],
        ),
    ]
