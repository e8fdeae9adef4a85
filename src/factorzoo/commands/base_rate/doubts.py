"""What could overturn the finding of a base-rate run, and its lesser caveats."""

import math

from factorzoo.commands.base_rate.result import COPIES, SUSPECTS, BaseRateResult
from factorzoo.commands.base_rate.wording import FEWEST_VARIABLES
from factorzoo.commands.common.doubts import doubt_sentences, picking_sentences, restored
from factorzoo.errors import listed
from factorzoo.options.base_rate import AS_PRINTED
from factorzoo.options.table import flag
from factorzoo.report.wording import counted, number, percent, share

_FEW_VARIABLES = 20
# Changes that a reader would act on: in a base rate, and in a mean return (% a month).
_NOTABLE_RATE, _NOTABLE_RETURN = 0.05, 0.2


def about_the_data(result: BaseRateResult) -> list[str]:
    """Doubts that came with the series or were found in them, the gravest first."""
    found = []
    if result.negative_means:
        found.append(
            f"The returns look unsigned, since {result.negative_means:,} of "
            f"{result.variables.height:,} means are negative: if they are plain high-minus-low "
            "returns, give --no-signed, or the strategies hold them the wrong way round."
        )
    if result.settings["input"] != "panel":
        return found + doubt_sentences(restored(result.known))
    for what, notable, new, old in _with_and_without_extremes(result):
        if notable:
            return [
                "A few extreme stock returns, which may be errors, matter here: without them "
                f"{what} {new}, not {old}."
            ]
    return []


def about_the_dates(result: BaseRateResult) -> list[str]:
    """Reasons why the months in the zoo may not be out of sample."""
    found = []
    entered = dict(result.variables.select("name", "entered").rows())
    chosen = {
        name: facts.chosen_until
        for name, facts in restored(result.known).items()
        if facts.chosen_until and facts.chosen_until >= entered[name]
    }
    if chosen:
        found.append(
            f"Months up to {max(chosen.values())} helped to choose {listed(chosen, 3)}, so they "
            "are not out of sample and flatter these figures."
        )
    else:
        found += picking_sentences(restored(result.known), max(entered.values()))
    if not result.variables["published"].count():
        found.append(
            "No publication dates were given (--catalog), so each variable counts from its first "
            "month and publication bias is not removed."
        )
    return found


def about_the_cap(result: BaseRateResult) -> list[str]:
    """Without a cap, as the paper prints it, the monthly rate can be anything."""
    if result.outlook["base_rate"] is None or math.isfinite(result.settings["cap"]):
        return []
    return [
        "Nothing caps the variance estimates, as in the paper's text, so a few huge ones can "
        "throw the monthly rate far off: compare it with a run under the default --cap."
    ]


def _with_and_without_extremes(result: BaseRateResult) -> list[tuple[str, bool, str, str]]:
    """Each key figure: its name, whether it changes notably, and its text without and with them."""
    if not (without := result.without_extremes):
        return []
    gross = {name: row["gross"] for name, row in result.earned.items()}
    rates = {
        "the monthly base rate is": (without["monthly"], result.outlook["base_rate"]),
        "the long-run base rate is": (without["long_run"], result.long_run["base_rate"]),
    }
    means = {
        f"the {name} strategy earns": (without[name], gross.get(name))
        for name in ("adjusted", "benchmark")
    }
    return [
        (what, abs(new - old) >= notable, text(new), text(old))
        for figures, notable, text in (
            (rates, _NOTABLE_RATE, share),
            (means, _NOTABLE_RETURN, percent),
        )
        for what, (new, old) in figures.items()
        if new is not None and old is not None
    ]


def without_extremes(result: BaseRateResult) -> list[str]:
    """All the key figures that extreme stock returns change, as they are printed."""
    figures = _with_and_without_extremes(result)
    changes = [f"{what} {new} (not {old})" for what, _, new, old in figures if new != old]
    return [f"Without the extreme stock returns, {'; '.join(changes)}."] if changes else []


def caveats(result: BaseRateResult) -> list[str]:
    return [*_as_printed(result), *_left_out(result), *_of_the_method(result), *result.notes]


def _as_printed(result: BaseRateResult) -> list[str]:
    settings = result.settings
    if not settings["as_printed"]:
        return []
    printed = {**AS_PRINTED, "cost": settings["threshold"]}
    overruled = [flag(name) for name, value in printed.items() if settings[name] != value]
    exception = f", but for your own {listed(overruled)}" if overruled else ""
    return [
        f"This run follows the paper's text{exception}. As printed, each variance estimate is "
        "floored at 0, which finds a base rate even in pure noise; nothing caps it; returns are "
        "unscaled slopes; a large forecast of either sign is held; and the threshold is the cost."
    ]


def _left_out(result: BaseRateResult) -> list[str]:
    def count(item: str) -> int:
        return int(result.left_out.filter(item=item)["count"].sum())

    found = []
    if suspects := result.left_out.filter(item=SUSPECTS)["reason"].to_list():
        found.append(f"Left out as {suspects[0]}.")
    if copies := count(COPIES):
        found.append(
            f"Identical variables count once: left_out names {counted(copies, 'copy', 'copies')}."
        )
    if undated := count("variables"):
        found.append(f"Variables left out for having no publication date: {undated}.")
    return found


def _of_the_method(result: BaseRateResult) -> list[str]:
    settings, found = result.settings, []
    if result.long_run["base_rate"] and result.long_run["variables"] >= FEWEST_VARIABLES:
        found.append(
            "The long-run rate counts premia in either direction, over all months in the zoo. "
            "vet's base rate counts only the claimed direction, from now on, so the two differ."
        )
    if not result.has_errors:
        found.append(
            "Long-short returns have no monthly standard errors, so the prior variance is an upper "
            "bound, mostly volatility. It drives the strategies, but gives no monthly base rate."
        )
    if settings["scale"] != 1 and settings["portfolio"] == "slope":
        found.append(
            f"A variable's return is {settings['scale']:g} × its slope. That is leverage: a decile "
            "spread is nearer 3.5 × the slope."
        )
    elif settings["scale"] != 1:
        found.append(f"A variable's slope is its long-short return over {settings['scale']:g}.")
    for row in result.estimators.filter(estimator=settings["estimator"]).iter_rows(named=True):
        if row["share_capped"]:
            uncapped = "infinity" if row["uncapped"] is None else number(row["uncapped"], ",.2f")
            capped = number(row["variance"], ",.2f")
            effect = f"takes the mean variance from {uncapped} to {capped} %²"
            if capped == uncapped:
                effect = f"leaves the mean variance at {capped} %²"
            found.append(
                f"The cap of {settings['cap']:g} %² binds in {row['share_capped']:.2%} of "
                f"variable-months and {effect}."
            )
    if 0 < (pooled := result.outlook["variables"]) < _FEW_VARIABLES:
        found.append(f"The latest prior is noisy: it rests on only {pooled} of the variables.")
    return found
