"""The scan's finding, headline numbers, caveats and methods."""

import polars as pl

from factorzoo.commands.common.own_factors import IS_A_FACTOR
from factorzoo.commands.scan.result import ScanResult
from factorzoo.errors import listed
from factorzoo.methods.scan.evidence import Sample
from factorzoo.methods.verdicts.hurdle import SIGNIFICANT_T, describe_hurdle
from factorzoo.report import references
from factorzoo.report.page import Fact
from factorzoo.report.wording import counted, share

REFERENCES = (references.CHIB_XIAO_ZHAO, references.CHIB_ZENG_ZHAO, references.NEWEY_WEST)
ROBUSTNESS = (
    "What remains depends on the window, the benchmark and the training share. To see which "
    "anomalies hold throughout, run factorzoo robustness on the same files."
)


def has_alphas(result: ScanResult) -> bool:
    """A scan saved by version 0.1 has none, and called all that it removed spanned."""
    return "alpha" in result.anomalies


def benchmark_name(result: ScanResult) -> str:
    return ", ".join(result.settings["factors"])


def prior_and_test_months(result: ScanResult) -> tuple[str, str]:
    months = result.benchmark_returns["month"]
    training = Sample.split(len(months), result.settings["train_share"]).training
    return f"{months[0]} to {months[training - 1]}", f"{months[training]} to {months[-1]}"


def finding(result: ScanResult) -> str:
    spanned, removed, remaining = map(len, (result.spanned, result.removed, result.remaining))
    first, last = result.window or ("", "")
    tested = f"{removed + remaining:,} anomalies tested over {first} to {last}"
    benchmark = f"The benchmark ({benchmark_name(result)})"
    sentences = [] if result.complete else ["The scan is incomplete. So far:"]
    if not has_alphas(result):
        sentences.append(f"{benchmark} explains {spanned:,} of the {tested}.")
    elif spanned:
        sentences.append(
            f"{benchmark} explains {spanned:,} of the {tested}: removed by the scan, with "
            "negligible alphas."
        )
    else:
        sentences.append(f"{benchmark} is not shown to explain any of the {tested}.")
    if removed > spanned:
        large = result.anomalies.filter(pl.col("t").abs() > SIGNIFICANT_T, status="removed").height
        sentences.append(
            f"The scan removed {removed - spanned:,}{' more' * bool(spanned)} whose alphas may "
            f"still matter{f' ({large:,} with |t| above {SIGNIFICANT_T})' * bool(large)}."
        )
    sentences.append(
        f"{remaining:,} remain{'s' * (remaining == 1)}: not shown to be spanned, which is not the "
        "same as shown to be real."
    )
    return " ".join(sentences)


def facts(result: ScanResult) -> list[Fact]:
    spanned, removed, remaining = map(len, (result.spanned, result.removed, result.remaining))

    def count(label: str, number: int, meaning: str = "") -> Fact:
        part = share(number / (removed + remaining))
        return Fact(label, f"{number:,}", f"{part} of those tested{meaning}")

    bound = f"group-level EFDR, at most q = {result.settings['q']:.3g}"
    errors = [Fact("Expected errors among groups", share(result.group_efdr, 1), bound)]
    if not has_alphas(result):
        own = "mean own lfdr of those removed; q does not bound it"
        errors.append(Fact("Expected errors among anomalies", share(result.anomaly_lfdr, 1), own))
        return [count("Spanned", spanned), count("Remaining", remaining), *errors * bool(removed)]
    prior, test = prior_and_test_months(result)
    return [
        count(
            "Spanned", spanned, f"; alpha under {describe_hurdle(result.settings['min_premium'])}"
        ),
        count("Removed, not spanned", removed - spanned),
        count("Remaining", remaining),
        *errors * bool(removed),
        Fact("Months that only set the prior", prior, f"the stages test {test}"),
    ]


def caveats(result: ScanResult) -> list[str]:
    found = []
    if result.next_groups is not None:
        found.append(
            f"Stage {result.stages.height + 1} was not started: its {result.next_groups:,} groups "
            f"are past the limit of {result.settings['max_groups']:,}. To go on, run again with "
            f"--max-groups {result.next_groups} or more, and --cluster if that is too much for one "
            f"machine. To stop here, use --max-size {result.stages.height}."
        )
    own = result.anomalies.filter(reason=IS_A_FACTOR)["name"].to_list()
    gappy = [name for name in result.untested if name not in own]
    for names, why in ((gappy, "of gaps in the window"), (own, "they are benchmark factors")):
        if names:
            found.append(f"Untested, because {why} ({len(names):,}): {listed(names)}.")
    return [*found, ROBUSTNESS] if has_alphas(result) else found


def methods(result: ScanResult) -> str:
    prior, test = prior_and_test_months(result)
    tested = counted(len(result.removed) + len(result.remaining), "anomaly", "anomalies")
    text = (
        f"We apply the Bayesian spanning scan of {references.CHIB_XIAO_ZHAO} to {tested}, against "
        f"the factors {benchmark_name(result)}. The months {prior} set a prior modelled on "
        f"{references.CHIB_ZENG_ZHAO}, and {test} give the marginal likelihoods. Stage s tests "
        f"every group of s remaining anomalies, up to s = {result.stages.height}, selects groups "
        f"at an expected false discovery rate of {result.settings['q']:g}, and removes their "
        "members."
    )
    if has_alphas(result):
        text += (
            " A removed anomaly is called spanned if its alpha over the whole window is "
            f"negligible: under {describe_hurdle(result.settings['min_premium'])}, by an "
            "empirical Bayes prior learned from all the alphas, at the same false discovery rate. "
            f"The alphas' standard errors follow {references.NEWEY_WEST}."
        )
    return text
