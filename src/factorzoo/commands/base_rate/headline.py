"""The finding, the headline numbers and the caveats of a base-rate run."""

from typing import Any

import polars as pl

from factorzoo.commands.base_rate import earlier
from factorzoo.commands.base_rate.result import BaseRateResult
from factorzoo.methods.baserate.study import SIGNIFICANCE
from factorzoo.report.page import Fact
from factorzoo.report.wording import number, percent, share
from factorzoo.stats.alphas import MIN_MONTHS

_FEW_VARIABLES = 20
_LARGER_PREMIA = (0.3, 0.5)


def finding(result: BaseRateResult) -> str:
    return " ".join([*_rate_sentences(result), _trading_sentence(result)])


def has_errors(result: BaseRateResult) -> bool:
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
        like_noise = not (lasting["variance_lower"] or result.is_from_0_1)
        doubt = ", but noise alone could have given these mean returns" if like_noise else ""
        sentences.append(
            f"The chance that {'it' if sentences else f'a {kind}'} has a lasting premium beyond "
            f"±{settings['min_premium']:g}% a month is {lasting['base_rate']:.0%} "
            f"({'95% interval' if result.is_from_0_1 else 'plausible range'}: "
            f"{lasting['lower']:.0%} to {lasting['upper']:.0%}){doubt}."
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
    if result.is_from_0_1:
        return earlier.trading_sentence(result, earned)
    adjusted, benchmark = earned["adjusted"], earned["benchmark"]
    if not adjusted["traded"]:
        return "Trading on the base rate never held anything, so it shows no gain."
    even = ""
    if adjusted["gross"] > 0:
        even = f" It breaks even at a cost of {percent(adjusted['break_even'])} a month traded."
    return (
        f"Before costs, trading on the base rate earned {percent(adjusted['gross'])} a month, "
        f"against {percent(benchmark['gross'])} without it: {_comparison(result)}.{even}"
    )


def _comparison(result: BaseRateResult) -> str:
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
        return f"its Sharpe ratio is significantly lower ({chance})"
    if result.without_extremes and not result.without_extremes["gain"]:
        return "no evidence of a gain once extreme stock returns are left out"
    return "no evidence of a gain, since it did not reliably beat holding nothing"


def facts(result: BaseRateResult) -> list[Fact]:
    settings, outlook, lasting = result.settings, result.outlook, result.long_run
    facts = []
    if outlook["base_rate"] is not None:
        detail = f"{outlook['month']}; prior variance {outlook['variance']:.2f} %²"
        facts.append(Fact("Monthly base rate", f"{outlook['base_rate']:.0%}", detail))
    if lasting["base_rate"] is not None:
        larger = result.long_run_curve.filter(pl.col("premium").is_in(_LARGER_PREMIA))
        detail = ", ".join(f"{share(row[1])} beyond ±{row[0]:g}%" for row in larger.rows())
        if result.is_from_0_1:
            detail = f"lasting premia have an sd of {lasting['variance'] ** 0.5:.2f}% a month"
        facts.append(Fact("Long-run base rate", f"{lasting['base_rate']:.0%}", detail))
    facts.append(
        Fact("Variables", f"{result.variables.height:,}", " to ".join(result.window or ()))
    )
    for name, row in _earned(result).items():
        if name in ("benchmark", "adjusted"):
            old = result.is_from_0_1
            facts.append(earlier.strategy_fact(name, row) if old else _strategy(result, name, row))
    if result.next_month["adjusted"].count():
        held, candidates = result.next_month["adjusted"].sum(), result.next_month["benchmark"].sum()
        detail = f"of {candidates} whose forecast clears {settings['threshold']:g}%"
        facts.append(Fact(f"Held in {outlook['month']}", str(held), detail))
    return facts


def _strategy(result: BaseRateResult, name: str, row: dict[str, Any]) -> Fact:
    detail = (
        f"a month over {row['months']} months, trading in {share(row['traded'])} of them; "
        f"Sharpe ratio {number(row['gross_sharpe'])}"
    )
    if cost := result.settings["cost"]:
        detail += f"; {percent(row['net'])} net of {cost:g}% a month traded"
    return Fact(f"{name.title()} strategy, gross", percent(row["gross"]), detail)


def _without_extremes(result: BaseRateResult) -> list[str]:
    """Those of the headline's numbers that extreme stock returns change, as they are printed."""
    if not (tamed := result.without_extremes):
        return []
    gross = {name: row["gross"] for name, row in _earned(result).items()}
    pairs = {
        "the monthly base rate is": map(share, (tamed["monthly"], result.outlook["base_rate"])),
        "the long-run base rate is": map(share, (tamed["long_run"], result.long_run["base_rate"])),
        **{
            f"the {name} strategy earns": map(percent, (tamed[name], gross.get(name)))
            for name in ("adjusted", "benchmark")
        },
    }
    changes = [f"{what} {new} (not {old})" for what, (new, old) in pairs.items() if new != old]
    return [f"Without the extreme stock returns, {'; '.join(changes)}."] if changes else []


def caveats(result: BaseRateResult) -> list[str]:
    settings, caveats = result.settings, _without_extremes(result)
    if not result.variables["published"].count():
        caveats.append(
            "No publication dates were given, so each variable counts from its first month and "
            "publication bias is not removed. Add them with --catalog."
        )
    if (
        result.is_from_0_1
        and result.long_run["base_rate"]
        and not result.long_run["variance_lower"]
    ):
        caveats.append(
            "The long-run interval reaches 0: sampling error alone could spread mean returns this "
            "widely."
        )
    if result.long_run["base_rate"]:
        caveats.append(
            "The long-run rate counts premia in either direction, over all months in the zoo. "
            "vet's base rate counts only the claimed direction, from now on, so the two differ."
        )
    if result.is_from_0_1:
        caveats += earlier.dominant_variables(result)
    if not has_errors(result):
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
            uncapped = "infinity" if row["uncapped"] is None else number(row["uncapped"])
            caveats.append(
                f"The cap of {settings['cap']:g} %² binds in {row['share_capped']:.2%} of "
                f"variable-months and lowers the mean variance from {uncapped} to "
                f"{number(row['variance'])} %²."
            )
    if 0 < (pooled := result.outlook["variables"]) < _FEW_VARIABLES:
        caveats.append(f"The latest prior is noisy: it rests on only {pooled} of the variables.")
    dropped = result.left_out.filter(item="variables")["count"].sum()
    if dropped:
        caveats.append(f"Variables left out for having no publication date: {dropped}.")
    return caveats
