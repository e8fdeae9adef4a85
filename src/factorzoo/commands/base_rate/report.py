"""The base-rate report."""

from factorzoo.commands.base_rate import figures
from factorzoo.commands.base_rate.result import BaseRateResult
from factorzoo.commands.base_rate.views import rates, regressions, strategies
from factorzoo.commands.base_rate.wording import net_of
from factorzoo.report.page import Block, Page, Section, TableView
from factorzoo.report.references import CHINCO_NEUHIERL_WEBER, NEWEY_WEST
from factorzoo.report.wording import counted


def report(result: BaseRateResult) -> Page:
    leading = [_monthly_rate(result), _long_run_rate(result)]
    if not result.has_errors:
        leading.reverse()
    sections = [*leading, *_trading(result), *_supporting(result)]
    return Page(
        title="The anomaly base rate",
        sections=[*filter(None, sections), _other_exhibits(result)],
        methods=_methods(result),
        references=[CHINCO_NEUHIERL_WEBER, NEWEY_WEST],
    )


def _section(title: str, *blocks: Block | None) -> Section | None:
    """A section without its empty tables; None if it then has only text."""
    shown = [x for x in blocks if x and not (isinstance(x, TableView) and x.frame.is_empty())]
    return None if all(isinstance(x, str) for x in shown) else Section(title, shown)


def _methods(result: BaseRateResult) -> str:
    settings = result.settings
    slope = f"its long-short return divided by {settings['scale']:g}"
    if settings["portfolio"] == "slope":
        slope = "that of a cross-sectional regression of returns on its lagged, standardised value"
    size = " in either direction" if settings["absolute"] else ""
    return (
        f"Following {CHINCO_NEUHIERL_WEBER}, a variable's monthly slope is {slope}. The variance "
        f"of true slopes is estimated each month by the {settings['estimator']} estimator. Slopes "
        f"and variances are forecast by an AR({settings['order']}) fitted to the previous "
        f"{settings['window']} months, and the variance forecasts are averaged over the variables "
        f"in the zoo. A strategy holds the variables whose forecast return clears "
        f"{settings['threshold']:g}% a month{size}; the adjusted strategy first shrinks each "
        f"forecast by the other variables' variance. Alphas are {net_of(result)}. "
        "The long-run base rate is the share of true mean returns beyond "
        f"±{settings['min_premium']:g}% a month, under a mixture prior per unit of volatility that "
        f"is fitted to the zoo. Time-series standard errors follow {NEWEY_WEST}."
    )


def _monthly_rate(result: BaseRateResult) -> Section | None:
    meaning = (
        "The prior variance is how widely true slopes are spread across the zoo in one month. "
        "The monthly base rate follows from it, so it is high whenever factors are volatile, "
        "whether or not any premium lasts."
    )
    return _section(
        "The monthly base rate" if result.has_errors else "The prior variance (an upper bound)",
        meaning if result.has_errors else None,
        figures.prior_variance(result),
        figures.monthly_base_rate(result),
        rates.prior_summary(result),
        rates.estimators(result),
    )


def _long_run_rate(result: BaseRateResult) -> Section | None:
    variables = counted(result.long_run["variables"], "variable", "variables")
    return _section(
        "The long-run base rate",
        f"This rests on the mean returns of {variables} since entering the zoo, less the spread "
        "that sampling error alone would give them. It is not in the paper.",
        figures.long_run(result),
        rates.long_run(result),
    )


def _trading(result: BaseRateResult) -> list[Section | None]:
    size = " in either direction" if result.settings["absolute"] else ""
    return [
        _section(f"Holdings for {result.outlook['month']}", strategies.next_month(result)),
        _section(
            "Trading on the base rate",
            "The benchmark holds, in equal parts, every variable whose forecast return clears "
            f"{result.settings['threshold']:g}% a month{size}. The adjusted strategy first shrinks "
            "each forecast by the other variables' prior variance; what it drops is the discarded "
            "strategy. A month that holds nothing earns nothing and costs nothing. The paper "
            "judges them net of the threshold. That rewards merely trading less, so we also "
            "judge them before costs.",
            figures.cumulative_returns(result),
            strategies.printed(result, "9"),
            strategies.break_even(result),
            strategies.sharpe_test(result),
            regressions.factor_summary(result),
            regressions.alphas(result),
        ),
        _section(
            "Do the holdings predict returns?",
            figures.holdings(result),
            regressions.selection(result),
            regressions.selection_tests(result),
            regressions.new_variables(result),
        ),
        _section(
            "Other choices",
            *(strategies.printed(result, number) for number in ("C1", "C2", "C3")),
            strategies.robustness(result),
        ),
    ]


def _supporting(result: BaseRateResult) -> list[Section | None]:
    return [
        _section(
            "What moves the prior variance",
            regressions.macro_summary(result),
            regressions.macro(result),
        ),
        _section(
            "The variables",
            figures.zoo_size(result),
            rates.slopes(result),
            rates.variances(result),
            rates.usage(result),
        ),
    ]


def _other_exhibits(result: BaseRateResult) -> Section:
    sentences = ["Its Figures 2 to 5 are simulations, which factorzoo simulate makes."]
    if result.macro_summary.is_empty():
        sentences.append("Its Table 5, and most of Table 6, need --macro.")
    if result.factor_summary.is_empty():
        sentences.append("The factors of its Table 10 need --benchmark.")
    if "adjusted" not in result.earned:
        sentences.append("These data are too short for most of its exhibits on strategies.")
    elif result.new_variables.is_empty():
        sentences.append("Its Table 11 needs more variables published while the strategies run.")
    return Section("The paper's other exhibits", [" ".join(sentences)])
