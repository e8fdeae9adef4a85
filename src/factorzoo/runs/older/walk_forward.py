"""Runs of `walk-forward` from before format 3."""

import polars as pl

from factorzoo.report.page import Fact, Headline
from factorzoo.runs.older.backtests import add_backtest_fields
from factorzoo.runs.older.stored import StoredRun


def convert(run: StoredRun) -> None:
    add_backtest_fields(run)
    run.add_columns("returns", cost=pl.Float64)
    if run.version == 1:
        run.headline = _first_headline(run)


def _first_headline(run: StoredRun) -> Headline:
    """Format 1 called every removed anomaly spanned, and its tables still do."""
    months, scans = run.tables["returns"]["month"], run.tables["scans"]
    gap = run.tables["differences"].filter(weighting="equal", against="spanned").row(0, named=True)
    both = f"{gap['months']} months between {months[0]} and {months[-1]}"
    finding = f"Remaining and spanned anomalies both existed in {both}: too few to compare them."
    if gap["alpha_se"] is not None:
        clear = abs(gap["alpha"]) > 2 * gap["alpha_se"]
        finding = (
            f"Held after the scan that chose them, in the {both} when both existed, the remaining "
            f"anomalies earned an alpha {abs(gap['alpha']):.2f}% a month "
            f"{'above' if gap['alpha'] >= 0 else 'below'} the spanned ones' (standard error "
            f"{gap['alpha_se']:.2f}). "
            + ("That is more than two standard errors." if clear else "That could be chance.")
        )
    caveats = ["Returns are before trading costs."]
    if not run.values["dated"]:
        caveats.append("No publication dates were given, so publication bias is not removed.")
    return Headline(finding, [Fact("Yearly scans", str(scans.height))], caveats)
