"""The tables of `rank`."""

from itertools import compress

import numpy as np
import polars as pl

from factorzoo.commands.common import periods as dates
from factorzoo.commands.rank.judging import JudgedZoo, Screening, Signs
from factorzoo.data.series.returns import Returns
from factorzoo.methods.verdicts.judgement import prior_histogram
from factorzoo.numerics.arrays import Floats
from factorzoo.stats import corrections
from factorzoo.stats.alphas import MIN_MONTHS
from factorzoo.stats.mixture import INTERVAL
from factorzoo.stats.performance import mean_and_sd

_PERIODS = {
    "mean_in_sample": "original sample",
    "mean_post_sample": "after the sample",
    "mean_post_publication": "after publication",
}
VERDICTS = ("tradable", "likely", "past", "undecided", "negligible")
TOO_GOOD = "a Sharpe ratio that is too good to be true"
FOUND_SUSPECT = "found suspect by an earlier run"


def described(zoo: Returns, entries: pl.DataFrame, screening: Screening) -> pl.DataFrame:
    """What is known of every series, and why some cannot be tested."""
    periods = (
        dates.in_sample(zoo, entries),
        dates.after(zoo, entries, "sample_end"),
        dates.after(zoo, entries, "published"),
    )
    returns, fits = zoo.percent, screening.fits
    means = (mean_and_sd(np.where(chosen, returns, np.nan))[0] for chosen in periods)
    reasons = {
        FOUND_SUSPECT: np.array([zoo.about(name).suspect for name in zoo.names]),
        f"fewer than {MIN_MONTHS} months shared with the benchmark": fits.months < MIN_MONTHS,
        "constant, or a combination of the benchmark's factors": ~fits.usable,
        TOO_GOOD: screening.suspect,
    }
    columns = {
        "name": zoo.names,
        "theme": entries["theme"],
        **dict(zip(_PERIODS, means, strict=True)),
        "months": fits.months,
        "note": pl.Series(np.select(list(reasons.values()), list(reasons), "")).replace("", None),
    }
    return pl.DataFrame(columns, nan_to_null=True)


def judged(ranking: JudgedZoo, lfdrs: Floats, unseen: int) -> pl.DataFrame:
    """A row per tested series. Alphas are those of the returns as given, however they are held."""
    fits, past, future = ranking.fits, ranking.past, ranking.future
    outlook, direction = future.outlook, ranking.signs.direction
    ends = direction * np.array(outlook.belief.interval(INTERVAL))
    shrunk_low, shrunk_high = past.posterior.interval(INTERVAL)
    p = corrections.p_values(fits.t)
    has_alpha = np.isin(ranking.verdicts, ("tradable", "likely", "past"))
    published = ranking.entries["published"].is_not_null().to_numpy()
    lost = published & ranking.clear_losers
    reversed_ = published & ranking.signs.chosen & (direction < 0)
    columns = {
        "name": ranking.zoo.names,
        "verdict": ranking.verdicts,
        "sign": np.where(has_alpha, direction, np.nan),
        "opposes_published": np.select([lost, has_alpha], [True, reversed_], np.nan),
        "p_tradable": ranking.p_tradable,
        "expected_alpha": direction * outlook.belief.mean,
        "expected_low": ends.min(axis=0),
        "expected_high": ends.max(axis=0),
        "p_noise": outlook.belief.weights[:, 0],
        "hurdle": ranking.hurdle,
        "cost": ranking.costs.mean,
        "cost_kind": pl.Series(ranking.costs.kinds, dtype=pl.String),
        "first_alpha": direction * outlook.before.mean,
        "recent_alpha": direction * future.after.mean,
        "recent_t": direction * future.after.t,
        "recent_months": future.after.months.astype(np.int64),
        "p_negligible": past.p_negligible,
        "shrunk_alpha": past.posterior.mean,
        "shrunk_low": shrunk_low,
        "shrunk_high": shrunk_high,
        "alpha": fits.alpha,
        "se": fits.se,
        "t": fits.t,
        "p": p,
        **{f"p_{m}": corrections.adjusted(p, m, unseen) for m in corrections.METHODS},
        "t_above_3": np.abs(fits.t) > corrections.T_HURDLE,
        "lfdr": lfdrs,
        "nw_lags": fits.lags,
    }
    return pl.DataFrame(columns, nan_to_null=True).with_columns(
        pl.col("sign").cast(pl.Int64), pl.col("opposes_published") > 0
    )


def anomalies(described: pl.DataFrame, judged: pl.DataFrame) -> pl.DataFrame:
    """Every series: the tradable ones first, and the likeliest of each verdict first."""
    order = "name", "theme", *judged.columns[1:], *described.columns[2:]
    return (
        described.join(judged, on="name", how="left")
        .select(order)
        .with_columns(pl.col("verdict").fill_null("undecided"))
        .sort(
            pl.col("verdict").cast(pl.Enum(VERDICTS)),
            -pl.col("p_tradable").round(9),
            "name",
            nulls_last=True,
        )
    )


def verdicts(table: pl.DataFrame) -> pl.DataFrame:
    wrong = {
        "tradable": 1 - pl.col("p_tradable"),
        "likely": 1 - pl.col("p_tradable"),
        "past": pl.col("p_negligible"),
        "undecided": pl.lit(None, pl.Float64),
        "negligible": 1 - pl.col("p_negligible"),
    }
    rows = [
        (name, *table.filter(verdict=name).select(pl.len(), efdr=wrong[name].mean()).row(0))
        for name in VERDICTS
    ]
    schema = {"verdict": pl.String, "count": pl.Int64, "efdr": pl.Float64}
    return pl.DataFrame(rows, schema, orient="row")


def decay(ranking: JudgedZoo) -> dict[str, float]:
    future = ranking.future
    counts = {"recent": int(future.after.usable.sum()), "undated": int((~future.dated).sum())}
    counts["unpublished"] = int((ranking.entries["published"] > ranking.zoo.last).sum())
    if future.borrowed:
        counts["borrowed"] = 1
    return future.outlook.decay.described() | counts


def unreversed(ranking: JudgedZoo) -> tuple[str, ...]:
    """The clear losers that were not reversed only because their costs are unknown."""
    loser = ranking.clear_losers
    losers = ranking.zoo.select(list(compress(ranking.zoo.names, loser)))
    costed = np.ones(len(losers.names), dtype=bool)
    if_costed = Signs.of(losers, ranking.entries.filter(loser), ranking.factors, costed)
    return tuple(compress(losers.names, if_costed.direction != ranking.signs.direction[loser]))


def hurdles(t: Floats, significance: float, unseen: int) -> pl.DataFrame:
    needed = corrections.hurdles(t, significance, unseen)
    passed = [int((np.abs(t) >= hurdle).sum()) for hurdle in needed.values()]
    return pl.DataFrame({"method": list(needed), "t": list(needed.values()), "passed": passed})


def themes(table: pl.DataFrame) -> pl.DataFrame:
    counts = {
        v: (pl.col("verdict") == v).sum().cast(pl.Int64) for v in VERDICTS if v != "undecided"
    }
    return (
        table.drop_nulls(["theme", "alpha"])
        .group_by("theme")
        .agg(
            pl.len().cast(pl.Int64).alias("anomalies"),
            pl.mean("alpha", "shrunk_alpha", "expected_alpha"),
            **counts,
        )
        .sort("shrunk_alpha", "theme", descending=[True, False])
    )


def periods(table: pl.DataFrame) -> pl.DataFrame:
    """Averages over the anomalies that have every period that any has, so that they compare."""
    known = [column for column in _PERIODS if table[column].count()]
    complete = table.select(known).drop_nulls()
    rows = [(_PERIODS[c], complete.height, complete[c].mean()) for c in known if complete.height]
    schema = {"period": pl.String, "anomalies": pl.Int64, "mean": pl.Float64}
    return pl.DataFrame(rows, schema, orient="row")


def prior(ranking: JudgedZoo) -> pl.DataFrame:
    """The anomalies' average prior and their estimates, in bins with 0 at the centre of one."""
    edges, probability, share = prior_histogram(
        ranking.past.prior, ranking.fits.alpha, float(np.median(ranking.hurdle))
    )
    return pl.DataFrame(
        {"low": edges[:-1], "high": edges[1:], "probability": probability, "share": share}
    )
