"""The tables of `rank`."""

import numpy as np
import polars as pl

from factorzoo.analyses.common import periods as dates
from factorzoo.data.series.returns import Returns
from factorzoo.numerics.arrays import Floats
from factorzoo.stats import corrections
from factorzoo.stats.alphas import MIN_MONTHS, Alphas
from factorzoo.stats.mixture import INTERVAL, Mixture
from factorzoo.verdicts.judgement import Judgement

_PERIODS = {
    "mean_in_sample": "original sample",
    "mean_post_sample": "after the sample",
    "mean_post_publication": "after publication",
}
_BINS = 40
_MOST_PRIORS = 500


def anomalies(
    zoo: Returns, entries: pl.DataFrame, fits: Alphas, judged: Judgement, lfdrs: Floats, unseen: int
) -> pl.DataFrame:
    used = fits.usable

    def spread(values: Floats) -> Floats:
        """From the tested series to all of them."""
        full = np.full(len(used), np.nan)
        full[used] = values
        return full

    verdict = np.full(len(used), "undecided", dtype="U10")
    verdict[used] = np.select(
        [judged.tradable, judged.negligible], ["tradable", "negligible"], "undecided"
    )
    shrunk, (low, high) = spread(judged.posterior.mean), judged.posterior.interval(INTERVAL)
    sign = np.where(verdict == "tradable", np.sign(shrunk), np.nan)
    p = corrections.p_values(fits.t[used])
    periods = (
        dates.in_sample(zoo, entries),
        dates.after(zoo, entries, "sample_end"),
        dates.after(zoo, entries, "published"),
    )
    columns = {
        "name": zoo.names,
        "theme": entries["theme"],
        "verdict": verdict,
        "sign": sign,
        "opposes_published": sign,  # Long-short returns come signed as published.
        "p_negligible": spread(judged.p_negligible),
        "shrunk_alpha": shrunk,
        "shrunk_low": spread(low),
        "shrunk_high": spread(high),
        "alpha": fits.alpha,
        "se": fits.se,
        "t": fits.t,
        "p": spread(p),
        **{f"p_{m}": spread(corrections.adjusted(p, m, unseen)) for m in corrections.METHODS},
        "t_above_3": np.abs(fits.t),
        "lfdr": np.where(used, lfdrs, np.nan),
        **{
            name: 100 * dates.means(zoo.values, chosen)
            for name, chosen in zip(_PERIODS, periods, strict=True)
        },
        "months": fits.months,
        "nw_lags": fits.lags,
    }
    note = (
        pl.when(pl.col("months") < MIN_MONTHS)
        .then(pl.lit(f"fewer than {MIN_MONTHS} months shared with the benchmark"))
        .when(pl.col("alpha").is_null())
        .then(pl.lit("constant, or a combination of the benchmark's factors"))
    )
    return (
        pl.DataFrame(columns, nan_to_null=True)
        .with_columns(
            pl.col("sign").cast(pl.Int64),
            pl.col("opposes_published") < 0,
            pl.col("t_above_3") > corrections.T_HURDLE,
            note=note,
        )
        .sort(pl.col("p_negligible").round(9), -pl.col("t").abs(), "name", nulls_last=True)
    )


def verdicts(table: pl.DataFrame) -> pl.DataFrame:
    p = {
        verdict: table.filter(verdict=verdict)["p_negligible"]
        for verdict in ("tradable", "undecided", "negligible")
    }
    return pl.DataFrame(
        {
            "verdict": list(p),
            "count": [len(values) for values in p.values()],
            "efdr": [p["tradable"].mean(), None, (1 - p["negligible"]).mean()],
        },
        schema_overrides={"efdr": pl.Float64},
    )


def hurdles(t: Floats, significance: float, unseen: int) -> pl.DataFrame:
    needed = corrections.hurdles(t, significance, unseen)
    passed = [int((np.abs(t) >= hurdle).sum()) for hurdle in needed.values()]
    return pl.DataFrame({"method": list(needed), "t": list(needed.values()), "passed": passed})


def themes(table: pl.DataFrame) -> pl.DataFrame:
    counts = {v: (pl.col("verdict") == v).sum().cast(pl.Int64) for v in ("tradable", "negligible")}
    return (
        table.drop_nulls(["theme", "alpha"])
        .group_by("theme")
        .agg(pl.len().cast(pl.Int64).alias("anomalies"), pl.mean("alpha", "shrunk_alpha"), **counts)
        .sort("shrunk_alpha", "theme", descending=[True, False])
    )


def periods(table: pl.DataFrame) -> pl.DataFrame:
    """Averages over the anomalies that have every period that any has, so that they compare."""
    known = [column for column in _PERIODS if table[column].count()]
    complete = table.select(known).drop_nulls()
    rows = [(_PERIODS[c], complete.height, complete[c].mean()) for c in known if complete.height]
    schema = {"period": pl.String, "anomalies": pl.Int64, "mean": pl.Float64}
    return pl.DataFrame(rows, schema, orient="row")


def prior(priors: Mixture, alpha: Floats, min_premium: float) -> pl.DataFrame:
    """The anomalies' average prior and their estimates, in bins with 0 at the centre of one."""
    low, high = np.quantile(np.r_[alpha, -min_premium, min_premium, 0], [0.005, 0.995])
    width = 1.2 * (high - low) / _BINS or 0.01
    edges = width * (np.arange(np.floor(low / width) - 3, np.ceil(high / width) + 3) + 0.5)
    some = priors[np.argsort(alpha)[:: len(alpha) // _MOST_PRIORS + 1]]
    return pl.DataFrame(
        {
            "low": edges[:-1],
            "high": edges[1:],
            "probability": np.diff([some.below(edge).mean() for edge in edges]),
            "share": np.histogram(alpha, edges)[0] / len(alpha),
        }
    )
