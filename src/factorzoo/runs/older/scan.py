"""Runs of `scan` in formats 1 and 2."""

import polars as pl

from factorzoo.report.page import Fact, Headline
from factorzoo.report.wording import share
from factorzoo.runs.older.stored import StoredRun


def convert(run: StoredRun) -> None:
    if run.version == 1:
        _without_alphas(run)
    tables = run.tables
    tables["anomalies"] = tables["anomalies"].with_columns(
        cost=pl.lit(None, pl.Float64), net_alpha=pl.col("alpha").abs(), net_t=pl.col("t").abs()
    )
    removed = pl.col("spanned") + pl.col("removed")
    share_removed = (removed / (removed + pl.col("remaining"))).fill_nan(None)
    tables["themes"] = tables["themes"].with_columns(share_removed=share_removed)
    tables["remaining_returns"] = _remaining_returns(run)
    run.values |= {"known": {}, "benchmark_known": {}}


def _remaining_returns(run: StoredRun) -> pl.DataFrame:
    remaining = run.tables["anomalies"].filter(status="remaining")["name"].implode()
    long = run.tables["zoo_returns"].unpivot(index="month", variable_name="_name", value_name="_r")
    return long.filter(pl.col("_name").is_in(remaining)).select(
        "month", anomaly="_name", percent=100 * pl.col("_r"), cost=pl.lit(None, pl.Float64)
    )


def _without_alphas(run: StoredRun) -> None:
    """Format 1 had no alphas, and called all that it removed spanned."""
    tables = run.tables
    run.add_columns("anomalies", alpha=pl.Float64, t=pl.Float64, hurdle=pl.Float64)
    tables["stages"] = tables["stages"].with_columns(spanned="removed")
    tables["themes"] = tables["themes"].with_columns(removed=pl.lit(0, pl.Int64))
    run.settings |= {"min_premium": None, "nw_lags": None}

    own_lfdrs = tables["anomalies"].filter(status="spanned")["lfdr"]
    spanned, remaining = len(own_lfdrs), tables["anomalies"].filter(status="remaining").height
    first, last = run.window or ("", "")
    opening = "The" if run.values["next_groups"] is None else "The scan is incomplete. So far the"
    finding = (
        f"{opening} benchmark ({', '.join(run.settings['factors'])}) explains {spanned:,} of the "
        f"{spanned + remaining:,} anomalies tested over {first} to {last}. The other {remaining:,} "
        "are not shown to be spanned, which is not the same as shown to be real."
    )
    facts = [Fact("Spanned", f"{spanned:,}"), Fact("Remaining", f"{remaining:,}")]
    if spanned:
        meaning = "mean own lfdr of those removed; q does not bound it"
        mean = share(float(own_lfdrs.sum()) / spanned, 1)
        facts.append(Fact("Expected errors among anomalies", mean, meaning))
    caveat = "This run calls all that it removed spanned. Scan again to have their alphas tested."
    run.headline = Headline(finding, facts, [caveat])
