"""The finding, headline numbers, caveats and methods of a grid of scans."""

import polars as pl

from factorzoo.commands.robustness.result import RobustnessResult
from factorzoo.errors import listed
from factorzoo.methods.verdicts.hurdle import SIGNIFICANT_T
from factorzoo.report import references
from factorzoo.report.page import Fact
from factorzoo.report.wording import counted

_MOST_NAMED = 30


def described_models(result: RobustnessResult) -> str:
    return "; ".join(result.settings["models"])


def described_settings(result: RobustnessResult) -> str:
    qs, shares = (listed(result.settings[name], 50) for name in ("q_grid", "train_share_grid"))
    return f"q = {qs}; training share = {shares}"


def _stopped(result: RobustnessResult) -> int:
    return int((result.scans["stages"] < result.settings["max_size"]).sum())


def _names(anomalies: pl.DataFrame, most: int) -> str:
    sign = pl.when(pl.col("highest_alpha") < 0).then(pl.lit(" (negative)")).otherwise(pl.lit(""))
    return listed(anomalies.select(pl.col("name") + sign).to_series(), most)


def finding(result: RobustnessResult) -> str:
    scans, anomalies = result.scans, result.anomalies
    holding, weak = anomalies.filter("holds"), anomalies.filter("always_remains", holds=False)
    tested = counted(anomalies.filter(tested=scans.height).height, "anomaly", "anomalies")
    sizes = (
        counted(scans["model"].n_unique(), "model"),
        counted(scans["subperiod"].n_unique(), "period"),
        counted(scans.n_unique(["q", "train_share"]), "setting"),
    )
    first, last = result.window or ("", "")
    text = f"Across {sizes[0]}, {sizes[1]} in {first} to {last} and {sizes[2]}, "
    alpha = f"an alpha that keeps one sign and a |t| above {SIGNIFICANT_T}"
    if holding.height:
        text += (
            f"{holding.height:,} of {tested} hold{'s' * (holding.height == 1)} throughout: "
            f"{_names(holding, _MOST_NAMED)}. Each remains in every scan, with {alpha}, "
            "before costs."
        )
    else:
        text += f"none of {tested} holds throughout: none remains in every scan with {alpha}."
    if weak.height:
        text += (
            f" {weak.height:,}{' more' * bool(holding.height)} remain{'s' * (weak.height == 1)} in "
            f"every scan, but without such an alpha: {listed(weak['name'], 10)}."
        )
    elif not holding.height and (most := anomalies["remaining"][0]):
        nearest = listed(anomalies.filter(remaining=most)["name"], 10)
        text += f" Nearest, remaining in {most:,} of {scans.height:,} scans: {nearest}."
    return f"Some scans are incomplete. So far: {text}" if _stopped(result) else text


def facts(result: RobustnessResult) -> list[Fact]:
    anomalies, counts = (
        result.anomalies.filter(tested=result.scans.height),
        result.scans["remaining"],
    )
    always, ever = int(anomalies["always_remains"].sum()), int((anomalies["remaining"] > 0).sum())
    spread = f"from {min(counts):,} to {max(counts):,} anomalies remain in each"
    return [
        Fact("Hold throughout", f"{len(result.holding):,}"),
        Fact("Remain in every scan", f"{always:,}"),
        Fact("Remain in some, not all", f"{ever - always:,}"),
        Fact("Remain in none", f"{anomalies.height - ever:,}"),
        Fact("Scans", f"{len(counts):,}", spread),
    ]


def caveats(result: RobustnessResult) -> list[str]:
    found = [
        "All months are in sample, and may be those in which an anomaly was discovered. A short "
        "subperiod has little power, so not holding throughout is no proof of having no alpha."
    ]
    if _stopped(result):
        found.append(
            f"{counted(_stopped(result), 'scan')} stopped at a stage with more than "
            f"{result.settings['max_groups']:,} groups, and might have removed more. Raise "
            "--max-groups, or lower --max-size."
        )
    gappy = result.anomalies.filter(pl.col("tested") < result.scans.height)["name"].sort()
    if len(gappy):
        found.append(
            "Not counted, because they have gaps in some subperiod or are factors of a model "
            f"({len(gappy):,}): {listed(gappy)}."
        )
    return found


def methods(result: RobustnessResult) -> str:
    periods = listed(result.scans["subperiod"].unique(maintain_order=True), 50)
    return (
        f"We repeat the Bayesian spanning scan of {references.CHIB_XIAO_ZHAO}, with groups of up "
        f"to {result.settings['max_size']} anomalies, for each model, period and setting. The "
        f"models are {described_models(result)}. The periods are {periods}. A setting is an "
        "expected false discovery rate q, and the share of the period's months that sets the prior "
        f"({described_settings(result)}). An anomaly holds throughout if it remains in all "
        f"{result.scans.height:,} scans, and its alpha has one sign and a t-statistic beyond "
        f"{SIGNIFICANT_T} in each period under each model. Standard errors follow "
        f"{references.NEWEY_WEST}."
    )
