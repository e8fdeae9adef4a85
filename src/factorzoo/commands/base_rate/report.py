"""The base-rate report."""

from factorzoo.commands.base_rate import figures, views
from factorzoo.commands.base_rate import headline as summary
from factorzoo.commands.base_rate.result import BaseRateResult
from factorzoo.report.page import Page, Section
from factorzoo.report.references import CHINCO_NEUHIERL_WEBER, NEWEY_WEST
from factorzoo.stats.alphas import MIN_MONTHS


def report(result: BaseRateResult) -> Page:
    rates = [_monthly_section(result), _long_run_section(result)]
    if not summary.has_errors(result):
        rates.reverse()
    sections = [*rates, *_trading_sections(result), *_supporting_sections(result)]
    return Page(
        title="The anomaly base rate",
        finding=summary.finding(result),
        facts=summary.facts(result),
        caveats=[*summary.caveats(result), *result.notes],
        sections=[s for s in sections if any(not isinstance(b, str | None) for b in s.blocks)],
        methods=_methods(result),
        references=[CHINCO_NEUHIERL_WEBER, NEWEY_WEST],
    )


def _methods(result: BaseRateResult) -> str:
    settings = result.settings
    slope = f"its long-short return divided by {settings['scale']:g}"
    if settings["portfolio"] == "slope":
        slope = "that of a cross-sectional regression of returns on its lagged, standardised value"
    prior = "a normal prior" if result.is_from_0_1 else "a mixture prior per unit of volatility"
    return (
        f"Following {CHINCO_NEUHIERL_WEBER}, a variable's monthly slope is {slope}. The variance "
        f"of true slopes is estimated each month by the {settings['estimator']} estimator. Slopes "
        f"and variances are forecast by an AR({settings['order']}) fitted to the previous "
        f"{settings['window']} months, and the variance forecasts are averaged over the variables "
        f"in the zoo. A strategy holds the variables whose forecast return clears "
        f"{settings['threshold']:g}% a month, and pays {result.cost:g}% in a month in which it "
        "trades; the adjusted strategy first shrinks each forecast by the other variables' "
        "variance. The long-run base rate is the share of true mean returns beyond "
        f"±{settings['min_premium']:g}% a month, under {prior} that is fitted to the zoo. "
        f"Time-series standard errors follow {NEWEY_WEST}."
    )


def _monthly_section(result: BaseRateResult) -> Section:
    measured = summary.has_errors(result)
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
    blocks = [meaning, figures.long_run(result), views.long_run(result)]
    return Section("The long-run base rate", blocks)


def _trading_sections(result: BaseRateResult) -> list[Section]:
    rule = (
        "The benchmark holds, in equal parts, every variable whose forecast return clears "
        f"{result.settings['threshold']:g}% a month. The adjusted strategy first shrinks each "
        "forecast by the other variables' prior variance; what it drops is the discarded strategy. "
        "A month that holds nothing earns nothing and costs nothing."
    )
    controls = (
        "Forecast noise (%²) and size of forecast (%) are in the units of slopes. A dash marks a "
        "term that is not in the model, or that the sample cannot identify."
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
                    f"Returns net of {result.cost:g}% a month traded, in % a month, on a constant "
                    "and any benchmark factors.",
                    result.alphas,
                    f"{views.judged_months(result)} Errors are Newey-West.",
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
                    f"move together in a month. {views.judged_months(result)}",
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
