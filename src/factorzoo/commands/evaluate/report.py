"""The report of an evaluation: its finding, headline numbers and caveats."""

import polars as pl

from factorzoo.commands.evaluate import sections
from factorzoo.commands.evaluate.comparison import comparison
from factorzoo.commands.evaluate.result import FULL, TOTAL, EvaluateResult
from factorzoo.report import references
from factorzoo.report.page import Column, Fact, Page

_WORKS = references.CHIB_XIAO_ZHAO, references.GIBBONS_ROSS_SHANKEN, references.NEWEY_WEST


def report(result: EvaluateResult) -> Page:
    parts = (
        sections.portfolios,
        sections.prediction,
        sections.pricing,
        comparison,
        sections.risk_prices,
        sections.spanning_check,
    )
    methods = _methods(result)
    return Page(
        "Evaluation of the remaining anomalies",
        _finding(result),
        _facts(result),
        _caveats(result),
        [section for part in parts if (section := part(result))],
        sections.sharpe_view(result),
        methods=methods,
        references=[work for work in _WORKS if str(work) in methods],
    )


def _by_group(table: pl.DataFrame, column: str) -> dict[str, float]:
    return dict(table.select("group", column).iter_rows())


def _finding(result: EvaluateResult) -> str:
    rows = result.sharpe.filter(pl.col("panel").is_in(["B", "benchmark"]))
    ratios, removed = _by_group(rows, "second_half"), result.removed_label
    if len(ratios) < 3:
        return (
            f"Portfolios of remaining and {removed} anomalies could not be compared; see why below."
        )
    verdict = (
        "That is not out of sample: the scan saw some or all of those months."
        if rows["overlaps_scan"][0]
        else "The scan saw none of those months."
    )
    return (
        f"From {rows['start'][0]} to {rows['end'][0]}, the benchmark with "
        f"{result.settings['set_size']} remaining anomalies had a mean Sharpe ratio of "
        f"{ratios['remaining']:.2f}, against {ratios[removed]:.2f} with {removed} ones and "
        f"{ratios['benchmark']:.2f} alone. {verdict}"
    )


def _facts(result: EvaluateResult) -> list[Fact]:
    removed = result.removed_label
    groups = "remaining", removed
    remaining, gone = ((result.anomalies["status"] == group).sum() for group in groups)
    across = f", in at least one of {result.scans.height} scans" if result.overlap.height else ""
    facts = [Fact("Remaining", f"{remaining:,}", f"{gone:,} {removed}{across}")]

    def add(label: str, value: str, rival: str, rows: pl.DataFrame) -> None:
        seen = "overlaps the scan" if rows["overlaps_scan"].any() else "after the scan"
        facts.append(Fact(label, value, f"{rival}; {seen}"))

    rows = result.predictive.filter(measure="log_ratio", with_benchmark=True)
    if rows.height == len(groups):
        ours, theirs = map(Column("", "+.2f").show, rows["mean"])
        add("Log predictive ratio", ours, f"{removed}: {theirs}", rows)
    rows = result.recursive_sharpe
    if rows.height:
        alone, most = rows["mean"][0], rows["mean"][-1]
        rival = f"with {rows['added'][-1]} added, {alone:.2f} with none"
        add("Recursive Sharpe ratio", f"{most:.2f}", rival, rows)
    for rows in result.pricing.filter(window=FULL).partition_by("test_assets"):
        if rows.height > len(groups):
            ours, theirs = (f"{_by_group(rows, 'rms_alpha')[group]:.2f}%" for group in groups)
            add(
                "RMS alpha",
                ours,
                f"a month, on {rows['test_assets'][0]}; {removed}: {theirs}",
                rows,
            )
    rows, others = (result.spanning_check.filter(group=group) for group in groups[::-1])
    if rows.height:
        rival = f"remaining ones, by each other: {others['priced'].sum():,} of {others.height:,}"
        add(
            f"{removed.title()} ones priced",
            f"{rows['priced'].sum():,} of {rows.height:,}",
            rival,
            rows,
        )
    for pair in result.overlap.filter(theme=TOTAL).drop_nulls("jaccard").iter_rows(named=True):
        detail = f"Jaccard index of {pair['first']} and {pair['second']}"
        facts.append(Fact("Agreement", f"{pair['jaccard']:.2f}", detail))
    return facts


def _caveats(result: EvaluateResult) -> list[str]:
    caveats = []
    if result.window == result.scan_window:
        caveats.append(
            "Every month evaluated here is one that the scan saw, which flatters the remaining "
            "anomalies. For a test out of sample, run walk-forward, or end the scan "
            "earlier and give evaluate the later months with --zoo and --benchmark."
        )
    if result.scans.height > 1:
        caveats.append(f"The benchmark used here is that of {result.scans['scan'][0]}.")
    for label in result.scans.filter(complete=False)["scan"]:
        more = f"more may be {result.removed_label}"
        caveats.append(f"The scan {label} stopped before its last stage, so {more}.")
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


def _methods(result: EvaluateResult) -> str:
    settings, (first, last) = result.settings, result.scan_window
    text = (
        f"Following {references.CHIB_XIAO_ZHAO}, we compare the anomalies that remain after a "
        f"spanning scan of {first} to {last} with those that it removed. Sets of "
        f"{settings['set_size']} anomalies from each group are added to the benchmark "
        f"({', '.join(settings['factors'])}), and figures are means over the sets: at most "
        f"{settings['max_sets']:,} of the remaining and {settings['draws']:,} of the removed, "
        "drawn at random where there are more. Tangency portfolios take their weights from the "
        "first half of the sample, or from a posterior that is renewed in each of the last "
        f"{settings['recursive_months']} months. Returns are before trading costs."
    )
    if result.pricing.height:
        text += f" Pricing errors are tested as in {references.GIBBONS_ROSS_SHANKEN}."
    if "alpha" in result.survivors:
        text += f" The survivors' t-statistics follow {references.NEWEY_WEST}."
    if result.window == result.scan_window:
        text += " The scan saw every month that is evaluated, so no figure is out of sample."
    return text
