"""What a grid of scans says first."""

import polars as pl

from factorzoo.commands.common.costs import cost_basis
from factorzoo.commands.common.spanned import cost_kinds, inherited_warnings
from factorzoo.commands.robustness.result import RobustnessResult
from factorzoo.errors import listed
from factorzoo.methods.verdicts.hurdle import SIGNIFICANT_T
from factorzoo.report.page import Fact, Headline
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


def basis(result: RobustnessResult) -> str:
    """What the verdicts are net of."""
    return cost_basis(cost_kinds(result.known, result.anomalies["name"]))


def headline(result: RobustnessResult) -> Headline:
    first, _ = result.window or ("", "")
    warnings = inherited_warnings(result.known, result.benchmark_known, first)
    if runners_up := _runners_up(result):
        warnings.append(runners_up)
    finding = " ".join([_verdict(result), *warnings[:1]])
    return Headline(finding, _facts(result), [*warnings[1:], *_caveats(result)])


def _verdict(result: RobustnessResult) -> str:
    scans, holding = result.scans, result.anomalies.filter("holds")
    tested = counted(result.anomalies.filter(tested=scans.height).height, "anomaly", "anomalies")
    first, last = result.window or ("", "")
    across = (
        f"Across {counted(scans['model'].n_unique(), 'model')}, "
        f"{counted(scans['subperiod'].n_unique(), 'period')} in {first} to {last} and "
        f"{counted(scans.n_unique(['q', 'train_share']), 'setting')}"
    )
    if _stopped(result):
        across += f", with {_stopped(result):,} of {scans.height:,} scans incomplete"
    alpha = f"an alpha that keeps one sign and a |t| above {SIGNIFICANT_T}, {basis(result)}"
    if not holding.height:
        why = f"none remains in every scan with {alpha}"
        return f"{across}, none of {tested} holds throughout: {why}."
    verb = "holds" if holding.height == 1 else "hold"
    return (
        f"{across}, {holding.height:,} of {tested} {verb} throughout: "
        f"{_names(holding, _MOST_NAMED)}. Each remains in every scan, with {alpha}."
    )


def _runners_up(result: RobustnessResult) -> str | None:
    """A sentence on the anomalies that came nearest to holding throughout, if it is of use."""
    anomalies = result.anomalies
    weak = anomalies.filter("always_remains", holds=False)["name"]
    if len(weak):
        count = f"{len(weak):,} more" if result.holding else f"{len(weak):,}"
        verb = "remains" if len(weak) == 1 else "remain"
        return f"{count} {verb} in every scan, but without such an alpha: {listed(weak, 10)}."
    most = anomalies["remaining"][0]
    if result.holding or not most:
        return None
    nearest = listed(anomalies.filter(remaining=most)["name"], 10)
    return f"Nearest, remaining in {most:,} of {result.scans.height:,} scans: {nearest}."


def _facts(result: RobustnessResult) -> list[Fact]:
    anomalies = result.anomalies.filter(tested=result.scans.height)
    counts = result.scans["remaining"]
    always, ever = int(anomalies["always_remains"].sum()), int((anomalies["remaining"] > 0).sum())
    spread = f"from {min(counts):,} to {max(counts):,} anomalies remain in each"
    return [
        Fact("Hold throughout", f"{len(result.holding):,}"),
        Fact("Remain in every scan", f"{always:,}"),
        Fact("Remain in some, not all", f"{ever - always:,}"),
        Fact("Remain in none", f"{anomalies.height - ever:,}"),
        Fact("Scans", f"{len(counts):,}", spread),
    ]


def _caveats(result: RobustnessResult) -> list[str]:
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
    if result.suspects:
        found.append(
            f"Left out, because an earlier run found them suspect ({len(result.suspects):,}): "
            f"{listed(result.suspects)}."
        )
    gappy = result.anomalies.filter(pl.col("tested") < result.scans.height)["name"].sort()
    if len(gappy):
        found.append(
            "Not counted, because they have gaps in some subperiod or are factors of a model "
            f"({len(gappy):,}): {listed(gappy)}."
        )
    return found
