"""`rank`: a verdict on each anomaly of a zoo."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from factorzoo.analyses.common.inputs import between, catalog_of, factors_for, read_both
from factorzoo.analyses.common.running import analysis
from factorzoo.analyses.rank import tables
from factorzoo.analyses.rank.result import RankResult
from factorzoo.data.files.months import format_month
from factorzoo.data.files.sources import Inputs
from factorzoo.errors import listed, require
from factorzoo.options import DEFAULTS
from factorzoo.report.result import Folder, left_out_table
from factorzoo.stats.alphas import MIN_MONTHS, Alphas
from factorzoo.verdicts.judgement import judge
from factorzoo.verdicts.stage_one import own_lfdrs


@analysis
def rank(
    zoo: Inputs,
    benchmark: Inputs,
    *,
    factors: str | Sequence[str] | None = None,
    catalog: Inputs | None = None,
    start: str | None = None,
    end: str | None = None,
    min_premium: float | None = None,
    q: float = DEFAULTS["q"],
    unseen: int = DEFAULTS["unseen"],
    significance: float = DEFAULTS["significance"],
    train_share: float = DEFAULTS["train_share"],
    nw_lags: int | None = None,
    out: Folder | None = None,
    export: str | Sequence[str] = "",
) -> RankResult:
    """Call each anomaly's alpha negligible, tradable or undecided.

    Alphas are shrunk under a prior that is learned from the zoo, by theme where the catalog has
    themes. Each verdict's expected false share is at most `q`, counted over anomalies.

    Each series uses the months that it shares with the benchmark, so starts, ends and gaps may
    differ. One with fewer than 36 is `undecided`, with the reason in its `note`.

    Args:
        zoo: Monthly long-short returns, signed as published: files, frames, or a name like `"jkp"`.
        benchmark: Factor returns. Several inputs join into one benchmark.
        factors: The benchmark columns to use. The default is all.
        catalog: Themes, sample periods and publication dates, by name.
        start: The first month, as `YYYY-MM`. The default is the zoo's first.
        end: The last month. The default is the zoo's last.
        min_premium: The smallest |alpha| worth having, in % a month.
        q: The largest expected false share of each verdict.
        unseen: Tests that were tried but are not in the zoo. They raise the Holm,
            Benjamini-Hochberg and Benjamini-Yekutieli hurdles, and do not move the verdicts.
        significance: The level of those three hurdles.
        train_share: The share of each series' months that sets the prior of its stage-1 lfdr.
        nw_lags: Newey-West lags. The default is ⌊4 (months / 100)^(2/9)⌋, for each series.
        out: A folder for the report and the tables.
        export: Any of `"latex"`, `"pdf"` and `"png"`, to write tables and figures to `out` too.

    Raises:
        InputError: If the data or the settings cannot be used.
    """
    min_premium = 0.1 if min_premium is None else min_premium
    require(min_premium != 0, "--min-premium must be above 0: no alpha is smaller than 0 in size.")
    anomalies, model = read_both(zoo, benchmark, factors)
    known = catalog_of(anomalies, catalog, zoo)
    anomalies = between(anomalies, start, end)
    entries = known.of(anomalies.names)

    returns, exposures = 100 * anomalies.values, factors_for(anomalies, model)
    fits = Alphas.of(returns, exposures, nw_lags)
    used = fits.usable
    require(
        used.any(),
        f"No series of {anomalies.label} can be tested. Each needs {MIN_MONTHS} months in common "
        f"with {model.label}, and must vary apart from it. Check --start, --end and --factors.",
    )
    residuals = (fits.hedged(returns, exposures) - fits.alpha)[:, used]
    themes = entries["theme"].filter(used).rank("dense").fill_null(0).to_numpy().astype(np.int64)
    judged = judge(fits.alpha[used], fits.widened_se[used], residuals, themes, min_premium, q)
    lfdrs = own_lfdrs(returns, exposures, train_share)
    table = tables.anomalies(anomalies, entries, fits, judged, lfdrs, unseen)

    months = anomalies.months[np.isfinite(residuals).any(axis=1)]
    return RankResult(
        settings={"factors": model.names, "min_premium": min_premium},
        inputs=(*anomalies.inputs, *model.inputs, *known.inputs),
        window=(format_month(months[0]), format_month(months[-1])),
        left_out=_left_out(table, int(np.isfinite(returns).sum() - fits.months.sum())),
        anomalies=table,
        verdicts=tables.verdicts(table),
        hurdles=tables.hurdles(fits.t[used], significance, unseen),
        themes=tables.themes(table),
        periods=tables.periods(table),
        prior=tables.prior(judged.prior, fits.alpha[used], min_premium),
        effective_count=judged.effective_count,
    )


def _left_out(table: pl.DataFrame, without_benchmark: int) -> pl.DataFrame:
    untested = table.drop_nulls("note").group_by("note", maintain_order=True).agg("name")
    no_lfdr = table.filter(pl.col("note").is_null(), pl.col("lfdr").is_null())["name"]
    return left_out_table(
        [
            *(
                ("series", len(names), f"{note}: {listed(names)}")
                for note, names in untested.rows()
            ),
            ("returns", without_benchmark, "no benchmark in their month, so in no alpha"),
            ("lfdrs", len(no_lfdr), f"too few months for this training share: {listed(no_lfdr)}"),
        ]
    )
