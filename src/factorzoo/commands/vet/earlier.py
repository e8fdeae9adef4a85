"""The top of a report for a run saved in format 1, which has a probability but no verdict."""

from factorzoo.commands.vet.result import VetResult
from factorzoo.report.page import Fact
from factorzoo.report.wording import chance, number, percent

_WORDS = (
    (0.9, "is very likely"),
    (2 / 3, "is probably"),
    (1 / 3, "may or may not be"),
    (0.1, "is probably not"),
    (0.0, "is very unlikely to be"),
)


def finding(result: VetResult) -> str:
    verdict = next(words for least, words in _WORDS if (result.p_tradable or 0) >= least)
    tried = result.model["tried"]
    picked = f", picked from {tried:,} tried," if tried > 1 else ""
    return (
        f"This signal{picked} {verdict} tradable. It earned {percent(result.in_sample['mean'])} "
        f"a month in sample (t = {number(result.in_sample['t'])}); from now on, expect "
        f"{percent(result.expected_return)}."
    )


def facts(result: VetResult) -> list[Fact]:
    doubt = "90% interval " + " to ".join(map(percent, result.interval or ()))
    if result.model["p_noise"] >= 0.9:
        doubt = f"{chance(result.model['p_noise'])} likely to be pure noise"
    hurdle = f"true mean above {result.settings['min_premium']:g}% a month"
    past = [
        Fact("Past alpha", f"{percent(alpha)} a month", f"t = {number(t)}, against {factors}")
        for alpha, t, factors in result.alphas.tail(1)
        .select("alpha", "t", "factors")
        .drop_nulls()
        .rows()
    ]
    return [
        Fact("Base rate", chance(result.base_rate), "chance that a published signal is tradable"),
        Fact(
            "Expected return",
            f"{percent(result.expected_return)} a month",
            doubt,
        ),
        Fact("Probability tradable", chance(result.p_tradable), hurdle),
        *past,
    ]


def caveats(result: VetResult) -> list[str]:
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
            f"those factors span it is {chance(result.p_spanned)}."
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
