"""What an evaluation says first."""

import polars as pl

from factorzoo.commands.common.costs import cost_basis
from factorzoo.commands.common.doubts import doubt_sentences, last_choice, restored
from factorzoo.commands.common.spanned import cost_kinds
from factorzoo.commands.evaluate.result import FULL, GROUPS, TOTAL, EvaluateResult
from factorzoo.report.page import Fact, Headline
from factorzoo.report.wording import number


def headline(result: EvaluateResult) -> Headline:
    doubts = doubt_sentences(restored(result.benchmark_known) | restored(result.known))
    finding = " ".join([_comparison(result), *doubts[:1]])
    return Headline(finding, _facts(result), [*doubts[1:], *_caveats(result)])


def has_costs(result: EvaluateResult) -> bool:
    return result.sharpe["second_half_net"].count() > 0


def basis(result: EvaluateResult) -> str:
    """What the second half's Sharpe ratios in the finding are net of."""
    tested = result.anomalies.filter(pl.col("status") != "untested")["name"]
    return cost_basis(cost_kinds(result.known, tested) if has_costs(result) else [])


def overlap_label(result: EvaluateResult, rows: pl.DataFrame) -> str:
    """Whether the months of these rows are out of sample, in a few words."""
    if not rows["overlaps_scan"].any():
        return "after the scan"
    if min(rows["start"]) <= result.scan_window[1]:
        return "overlaps the scan's months"
    return f"overlaps an earlier run's choice, made on months up to {result.chosen_until}"


def _by_group(table: pl.DataFrame, column: str) -> dict[str, float]:
    return dict(table.select("group", column).iter_rows())


def _hindsight(result: EvaluateResult, start: str) -> str | None:
    """The choice before the scan, if any, that saw months from `start` on."""
    if until := last_choice(restored(result.benchmark_known), start):
        return f"the benchmark was chosen in hindsight, on months up to {until}"
    if result.chosen_until >= start and result.chosen_until > result.scan_window[1]:
        return f"an earlier run chose some of these series on months up to {result.chosen_until}"
    return None


def _comparison(result: EvaluateResult) -> str:
    rows = result.sharpe.filter(pl.col("panel").is_in(["B", "benchmark"]))
    ratios = _by_group(rows, "second_half_net" if has_costs(result) else "second_half")
    if not ratios.keys() >= {*GROUPS, "benchmark"}:
        return "Portfolios of remaining and removed anomalies could not be compared; see why below."
    start, end = rows["start"][0], rows["end"][0]
    reasons = ["the scan saw some or all of those months"] if start <= result.scan_window[1] else []
    if hindsight := _hindsight(result, start):
        reasons.append(hindsight)
    verdict = "The scan saw none of those months."
    if reasons:
        verdict = f"That is not out of sample: {', and '.join(reasons)}."
    return (
        f"From {start} to {end}, the benchmark with {result.settings['set_size']} remaining "
        f"anomalies had a mean Sharpe ratio of {number(ratios['remaining'])}, against "
        f"{number(ratios['removed'])} with removed ones and {number(ratios['benchmark'])} alone, "
        f"{basis(result)}. {verdict}"
    )


def _facts(result: EvaluateResult) -> list[Fact]:
    remaining, removed = ((result.anomalies["status"] == group).sum() for group in GROUPS)
    across = f", in at least one of {result.scans.height} scans" if result.overlap.height else ""
    facts = [Fact("Remaining", f"{remaining:,}", f"{removed:,} removed{across}")]

    def add(label: str, value: str, rival: str, rows: pl.DataFrame) -> None:
        facts.append(Fact(label, value, f"{rival}; {overlap_label(result, rows)}"))

    rows = result.predictive.filter(measure="log_ratio", with_benchmark=True)
    if rows.height == len(GROUPS):
        ours, theirs = (number(mean, "+.2f") for mean in rows["mean"])
        add("Log predictive ratio", ours, f"removed: {theirs}", rows)
    rows = result.recursive_sharpe
    if rows.height > 1:
        rival = f"with {rows['added'][-1]} added, {number(rows['mean'][0])} with none"
        if has_costs(result):
            rival += ", with no costs taken off"
        add("Recursive Sharpe ratio", number(rows["mean"][-1]), rival, rows)
    for rows in result.pricing.filter(window=FULL).partition_by("test_assets"):
        alphas = _by_group(rows, "rms_alpha")
        if alphas.keys() >= set(GROUPS):
            rival = f"a month, on {rows['test_assets'][0]}; removed: {alphas['removed']:.2f}%"
            add("RMS alpha", f"{alphas['remaining']:.2f}%", rival, rows)
    others, rows = (result.spanning_check.filter(group=group) for group in GROUPS)
    if rows.height:
        rival = f"remaining ones, by each other: {others['priced'].sum():,} of {others.height:,}"
        add("Removed ones priced", f"{rows['priced'].sum():,} of {rows.height:,}", rival, rows)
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
    if has_costs(result):
        caveats.append(
            "Only the second half's Sharpe ratios are net of the anomalies' costs, at their means "
            "in the scan's months. The benchmark's factors pay none."
        )
    if result.scans.height > 1:
        caveats.append(f"The benchmark used here is that of {result.scans['scan'][0]}.")
    for label in result.scans.filter(complete=False)["scan"]:
        caveats.append(f"The scan {label} stopped before its last stage, so more may be removed.")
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
