"""The report of an evaluation: its finding, headline numbers and caveats."""

import polars as pl

from factorzoo.analyses.evaluate import sections
from factorzoo.analyses.evaluate.result import EvaluateResult
from factorzoo.analyses.evaluate.scans import TOTAL
from factorzoo.report.page import Fact, Page


def evaluate_page(result: EvaluateResult) -> Page:
    parts = (
        sections.portfolios,
        sections.prediction,
        sections.pricing,
        sections.comparison,
        sections.risk_prices,
        sections.spanning_check,
    )
    return Page(
        "Evaluation of the remaining anomalies",
        _finding(result),
        _facts(result),
        _caveats(result),
        [section for part in parts if (section := part(result))],
        sections.sharpe_view(result),
    )


def _by_group(table: pl.DataFrame, column: str) -> dict[str, float]:
    return dict(table.select("group", column).iter_rows())


def _finding(result: EvaluateResult) -> str:
    remaining, spanned = ((result.anomalies["status"] == s).sum() for s in ("remaining", "spanned"))
    counts = f"{remaining:,} anomalies remain and {spanned:,} are spanned."
    if result.scans.height > 1:
        counts = (
            f"{remaining:,} anomalies remain in all {result.scans.height} scans, and "
            f"{spanned:,} are spanned in at least one."
        )
    rows = result.sharpe.filter(pl.col("panel").is_in(["B", "benchmark"]))
    ratios = _by_group(rows, "second_half")
    if len(ratios) < 3:
        return f"{counts} Their portfolios could not be compared; the reasons follow."
    verdict = (
        "The scan chose them after seeing some or all of those months, so this is not an "
        "out-of-sample test."
        if rows["overlaps_scan"][0]
        else "The scan saw none of those months."
    )
    return (
        f"{counts} From {rows['start'][0]} to {rows['end'][0]}, the benchmark with "
        f"{result.settings['set_size']} remaining anomalies had a mean Sharpe ratio of "
        f"{ratios['remaining']:.2f}, against {ratios['spanned']:.2f} with spanned ones and "
        f"{ratios['benchmark']:.2f} alone. {verdict}"
    )


def _facts(result: EvaluateResult) -> list[Fact]:
    facts = []
    rows = result.predictive.filter(measure="log_ratio", with_benchmark=True)
    if rows.height:
        ratios = ", ".join(f"{mean:+.2f} {name}" for name, mean in _by_group(rows, "mean").items())
        facts.append(Fact("Log predictive ratio", ratios, sections.months_label(rows)))
    rows = result.recursive_sharpe
    if rows.height:
        value = f"{rows['mean'][0]:.2f} alone"
        if rows.height > 1:
            value += f", {rows['mean'][-1]:.2f} adding {rows['added'][-1]}"
        facts.append(Fact("Recursive Sharpe ratio", value, sections.months_label(rows)))
    for rows in result.pricing.filter(window="full sample").partition_by("test_assets"):
        alphas = _by_group(rows, "rms_alpha")
        value = ", ".join(f"{alphas[name]:.2f}% {name}" for name in alphas if name != "benchmark")
        label = f"RMS alpha a month, {rows['test_assets'][0]}"
        facts += [Fact(label, value, sections.months_label(rows))] if value else []
    rows = result.spanning_check.filter(group="spanned")
    if rows.height:
        value = f"{rows['priced'].sum():,} of {rows.height:,}"
        facts.append(Fact("Spanned ones priced", value, sections.months_label(rows)))
    for pair in result.overlap.filter(theme=TOTAL).drop_nulls("jaccard").iter_rows(named=True):
        detail = f"Jaccard index of {pair['first']} and {pair['second']}"
        facts.append(Fact("Agreement", f"{pair['jaccard']:.2f}", detail))
    return facts


def _caveats(result: EvaluateResult) -> list[str]:
    caveats = []
    if result.window == result.scan_window:
        caveats.append(
            "Every month evaluated here is one that the scan saw, which flatters the remaining "
            "anomalies. For a test out of sample, run `factorzoo walk-forward`, or end the scan "
            "earlier and give `evaluate` the later months with --zoo and --benchmark."
        )
    if result.scans.height > 1:
        caveats.append(f"The benchmark used here is that of {result.scans['scan'][0]}.")
    for label in result.scans.filter(complete=False)["scan"]:
        caveats.append(f"The scan {label} stopped before its last stage, so more may be spanned.")
    sampled = [table.filter(group="remaining") for table in (result.predictive, result.sharpe)]
    if any(table["sampled"].any() for table in (*sampled, result.recursive_sharpe)):
        caveats.append(
            f"Where there are more than {result.settings['max_sets']:,} sets of remaining "
            "anomalies, that many were sampled. Raise --max-sets to use them all."
        )
    grouped = result.not_made.group_by("reason", maintain_order=True).agg("exhibit")
    caveats += [f"Not made ({'; '.join(names)}): {reason}" for reason, names in grouped.iter_rows()]
    if result.left_out.height:
        counts = (f"{item} ({count:,})" for item, count, _ in result.left_out.iter_rows())
        caveats.append(f"Left out, with reasons in the report: {'; '.join(counts)}.")
    return caveats
