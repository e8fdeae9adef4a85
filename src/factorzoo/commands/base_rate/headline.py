"""The finding, the key figures and the caveats of a base-rate run."""

from typing import Any

import polars as pl

from factorzoo.commands.base_rate import doubts
from factorzoo.commands.base_rate.result import BaseRateResult
from factorzoo.commands.base_rate.wording import FEWEST_VARIABLES, before_costs, net_of
from factorzoo.methods.baserate.terms import SIGNIFICANCE
from factorzoo.report.page import Fact, Headline
from factorzoo.report.wording import counted, number, percent, share
from factorzoo.stats.alphas import MIN_MONTHS

_LARGER_PREMIA = (0.3, 0.5)


def headline(result: BaseRateResult) -> Headline:
    """The rates, what trading on them earned, and the gravest doubt. Other doubts are caveats."""
    gravest_first = [
        *doubts.about_the_data(result),
        *_the_paper_disagrees(result),
        *doubts.about_the_dates(result),
        *doubts.about_the_cap(result),
    ]
    third = gravest_first[:1] or _break_even(result)
    return Headline(
        " ".join([_rates(result), _trading(result), *third]),
        [*_rate_facts(result), *_strategy_facts(result)],
        [*doubts.without_extremes(result), *gravest_first[1:], *doubts.caveats(result)],
    )


def _rates(result: BaseRateResult) -> str:
    settings, outlook, lasting = result.settings, result.outlook, result.long_run
    kind = "a published variable" if result.variables["published"].count() else "a variable"
    monthly = ""
    if outlook["base_rate"] is not None:
        monthly = (
            f"The chance that {kind}'s true return in {outlook['month']} is beyond "
            f"±{settings['threshold']:g}% is {share(outlook['base_rate'])}"
        )
    if lasting["base_rate"] is None:
        lacking = f"variable has the {MIN_MONTHS} months in the zoo that a long-run base rate needs"
        return f"{monthly}; no {lacking}." if monthly else f"No {lacking}."
    if lasting["variables"] < FEWEST_VARIABLES:
        few = counted(lasting["variables"], "variable is", "variables are")
        lacking = (
            f"{few} too few to say how often a premium lasts, which takes {FEWEST_VARIABLES} "
            f"with {MIN_MONTHS} months in the zoo"
        )
        return f"{monthly}; {lacking}." if monthly else f"{lacking}."
    sentence = f"{monthly}; the chance that it" if monthly else f"The chance that {kind}"
    sentence += (
        f" has a lasting premium beyond ±{settings['min_premium']:g}% a month is "
        f"{share(lasting['base_rate'])} (plausible range: {share(lasting['lower'])} to "
        f"{share(lasting['upper'])})"
    )
    if result.net_long_run_rate is not None:
        sentence += f", or {share(result.net_long_run_rate)} {result.own_costs}"
    if not lasting["variance_lower"]:
        sentence += ", but noise alone could have given these mean returns"
    return f"{sentence}."


def _trading(result: BaseRateResult) -> str:
    earned, window = result.earned, result.settings["window"]
    if "benchmark" not in earned:
        return (
            f"There is no strategy to judge: one needs {MIN_MONTHS} months of returns, and each "
            f"month's forecast needs {window} earlier ones."
        )
    if "adjusted" not in earned:
        return (
            f"Trading on the base rate cannot be judged: it needs {MIN_MONTHS} months of returns, "
            f"from when three variables have had {window} months in the zoo."
        )
    adjusted, benchmark = earned["adjusted"], earned["benchmark"]
    if not adjusted["traded"]:
        return "Trading on the base rate never held anything, so it shows no gain."
    net = ""
    if result.own_costs and adjusted["net"] != adjusted["gross"]:
        net = f" ({percent(adjusted['net'])} and {percent(benchmark['net'])} {net_of(result)})"
    comparison = _comparison(result, earned_more=adjusted["gross"] > benchmark["gross"])
    return (
        f"{before_costs(result)}, trading on the base rate earned {percent(adjusted['gross'])} a "
        f"month, against {percent(benchmark['gross'])} without it{net}: {comparison}."
    )


def _comparison(result: BaseRateResult, *, earned_more: bool) -> str:
    test = result.sharpe_test.filter(returns="gross").drop_nulls("p_value")
    if not test.height:
        return "no evidence of a gain"
    gap, p_value = test["difference"][0], test["p_value"][0]
    chance = "p < 0.01" if p_value < 0.01 else f"p = {p_value:.2f}"
    if result.gain:
        return f"its Sharpe ratio is significantly higher ({chance})"
    if p_value >= SIGNIFICANCE:
        return f"no evidence of a gain ({chance} for equal Sharpe ratios)"
    if gap < 0:
        still = "nonetheless " if earned_more else ""
        return f"its Sharpe ratio is {still}significantly lower ({chance})"
    if result.without_extremes and not result.without_extremes["gain"]:
        return "no evidence of a gain once extreme stock returns are left out"
    costs = " after costs" if result.own_costs else ""
    return f"no evidence of a gain, since it did not reliably beat holding nothing{costs}"


def _papers_sharpe_ratios(result: BaseRateResult) -> tuple[float, float] | None:
    """The adjusted strategy's and the benchmark's, net of the threshold."""
    rows = result.net_of_threshold.filter(table="9", threshold=result.settings["threshold"])
    sharpe = dict(rows.select("column", "sharpe").drop_nulls().rows())
    if "adjusted" in sharpe and "benchmark" in sharpe:
        return sharpe["adjusted"], sharpe["benchmark"]
    return None


def _the_paper_disagrees(result: BaseRateResult) -> list[str]:
    if not (ratios := _papers_sharpe_ratios(result)):
        return []
    adjusted, benchmark = ratios
    measure = (
        "By the paper's own measure, the Sharpe ratio net of the "
        f"{result.settings['threshold']:g}% threshold"
    )
    score = f"{number(adjusted)} to {number(benchmark)}"
    if number(adjusted) == number(benchmark):
        return []
    if not result.gain and adjusted > max(benchmark, 0):
        return [
            f"{measure}, the base rate wins by {score}, though that measure also rewards merely "
            "trading less."
        ]
    if result.gain and adjusted < benchmark:
        return [f"{measure}, the base rate loses by {score}."]
    return []


def _break_even(result: BaseRateResult) -> list[str]:
    adjusted = result.earned.get("adjusted")
    if not adjusted or adjusted["gross"] <= 0:
        return []
    return [f"It breaks even at a cost of {percent(adjusted['break_even'])} a month traded."]


def _rate_facts(result: BaseRateResult) -> list[Fact]:
    outlook, lasting, scale = result.outlook, result.long_run, result.settings["scale"]
    facts = []
    if outlook["base_rate"] is not None:
        detail = f"{outlook['month']}; prior variance {outlook['variance']:.2f} %²"
        facts.append(Fact("Monthly base rate", share(outlook["base_rate"]), detail))
        if scale != 1:
            detail = f"the paper's equation 9 as printed, without our scale of {scale:g}"
            facts.append(Fact("The same, unscaled", share(result.unscaled_base_rate), detail))
    if lasting["variables"] >= FEWEST_VARIABLES:
        larger = result.long_run_curve.filter(pl.col("premium").is_in(_LARGER_PREMIA))
        rates = larger.select("premium", "base_rate").rows()
        detail = ", ".join(f"{share(rate)} beyond ±{premium:g}%" for premium, rate in rates)
        facts.append(Fact("Long-run base rate", share(lasting["base_rate"]), detail))
    count = f"{result.variables.height:,}"
    return [*facts, Fact("Variables", count, " to ".join(result.window or ()))]


def _strategy_facts(result: BaseRateResult) -> list[Fact]:
    threshold, earned = result.settings["threshold"], result.earned
    facts = [
        _strategy(result, earned[name]) for name in ("benchmark", "adjusted") if name in earned
    ]
    if ratios := _papers_sharpe_ratios(result):
        detail = (
            f"adjusted, against the benchmark's {number(ratios[1])}; the paper's measure, net of "
            f"the {threshold:g}% threshold"
        )
        facts.append(Fact("Net Sharpe ratio", number(ratios[0]), detail))
    if "adjusted" in earned and earned["adjusted"]["gross"] > 0:
        cost = percent(earned["adjusted"]["break_even"])
        facts.append(Fact("Break-even cost", cost, "of the adjusted strategy, a month traded"))
    if result.next_month["adjusted"].count():
        held, candidates = result.next_month["adjusted"].sum(), result.next_month["benchmark"].sum()
        detail = f"of {candidates} whose forecast clears {threshold:g}%"
        facts.append(Fact(f"Held in {result.outlook['month']}", str(held), detail))
    return facts


def _strategy(result: BaseRateResult, row: dict[str, Any]) -> Fact:
    detail = (
        f"a month over {row['months']} months, trading in {share(row['traded'])} of them; "
        f"Sharpe ratio {number(row['gross_sharpe'])}"
    )
    if row["net"] != row["gross"]:
        detail += f"; {percent(row['net'])} {net_of(result)}"
    return Fact(f"{row['strategy'].title()} strategy, gross", percent(row["gross"]), detail)
