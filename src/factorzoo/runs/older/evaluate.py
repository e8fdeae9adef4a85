"""Runs of `evaluate` in formats 1 and 2."""

import polars as pl

from factorzoo.report.page import Headline
from factorzoo.runs.older.stored import StoredRun

# Format 1 called all that a scan removed spanned. Its columns stay, beside today's names.
_SPANNED_COLUMNS = {
    "anomalies": ("spanned_by", "spanned_by_all"),
    "overlap": ("spanned_first", "spanned_second"),
    "recursive_sharpe": ("spanned_mean",),
    "scans": ("spanned",),
}


def convert(run: StoredRun) -> None:
    if run.version == 1:
        for table, names in _SPANNED_COLUMNS.items():
            copies = {name.replace("spanned", "removed"): name for name in names}
            run.tables[table] = run.tables[table].with_columns(**copies)
        run.headline = _headline(run)
    figures = "mean", "mean_t", "alpha", "t", "sharpe", "cost", "net_alpha", "net_t"
    run.add_columns("survivors", **dict.fromkeys(figures, pl.Float64))
    run.add_columns("sharpe", second_half_net=pl.Float64)
    run.values |= {"chosen_until": run.values["scan_window"][1], "known": {}, "benchmark_known": {}}


def _headline(run: StoredRun) -> Headline:
    rows = run.tables["sharpe"].filter(pl.col("panel").is_in(["B", "benchmark"]))
    ratios = dict(rows.select("group", "second_half").iter_rows())
    caveats = [f"Not made ({name}): {why}" for name, why in run.tables["not_made"].iter_rows()]
    if not ratios.keys() >= {"remaining", "spanned", "benchmark"}:
        finding = "Portfolios of remaining and spanned anomalies could not be compared."
        return Headline(finding, caveats=caveats)
    verdict = "The scan saw none of those months."
    if rows["overlaps_scan"][0]:
        verdict = "That is not out of sample: the scan saw some or all of those months."
    finding = (
        f"From {rows['start'][0]} to {rows['end'][0]}, the benchmark with "
        f"{run.settings['set_size']} remaining anomalies had a mean Sharpe ratio of "
        f"{ratios['remaining']:.2f}, against {ratios['spanned']:.2f} with spanned ones and "
        f"{ratios['benchmark']:.2f} alone. {verdict}"
    )
    return Headline(finding, caveats=caveats)
