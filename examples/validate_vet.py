"""Would `vet` have forecast what published anomalies went on to earn?

    python examples/validate_vet.py DATA_FOLDER

The folder holds osap/ and jkp/. For each anomaly, stand at the end of its publication year with
its in-sample returns, and forecast its mean over the next ten years. Four simple rules do the same
from all of the forerunners' post-publication months. Everything is in % a month.
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl
from scipy import stats

from factorzoo.commands.vet.forerunners import find_forerunners
from factorzoo.commands.vet.inputs import Identity
from factorzoo.data.catalog import read_catalog
from factorzoo.data.series.reading import read_zoo
from factorzoo.methods.verdicts.decay import backtest_and_live
from factorzoo.methods.verdicts.outlook import Outlook, chance
from factorzoo.stats.mixture import Mixture

ZOOS = {
    "OSAP": ("osap/PredictorLSretWide.csv", "osap/SignalDoc.csv"),
    "JKP": ("jkp/usa_all_factors_monthly_vw_cap.parquet", "jkp/factor_details.xlsx"),
}
MONTHS, FORERUNNERS, AHEAD, MIN_PREMIUM = 36, 15, 120, 0.1


def moments(zoo, first, last):
    """Each series' mean, that mean's sampling variance, and its number of months."""
    months = zoo.months[:, None]
    values = np.ma.masked_invalid(
        np.where((first <= months) & (months <= last), zoo.values, np.nan)
    )
    count = values.count(axis=0)
    mean, variance = 100 * values.mean(axis=0), 100**2 * values.var(axis=0, ddof=1) / count
    return mean.filled(np.nan), variance.filled(np.nan), count


def simple_rules(mean, variance, before, before_variance, after, after_variance):
    """Each rule's forecast, with the spread that the rule leaves unexplained among forerunners."""
    prior = np.maximum(after**2 - after_variance, 0).mean()
    rules = {
        "in-sample mean": lambda m, v: m,
        "zero-mean prior": lambda m, v: m * prior / (prior + v),
        "decay factor": lambda m, v: m * (before @ after) / (before @ before),
        "forerunners' mean": lambda m, v: after.mean(),
    }
    beliefs = {}
    for name, rule in rules.items():
        unexplained = np.mean((after - rule(before, before_variance)) ** 2 - after_variance)
        beliefs[name] = Mixture.of(1.0, rule(mean, variance), np.sqrt(max(unexplained, 1e-12)))
    return beliefs


def forecasts(zoo, catalog, wait=0):
    """A row per anomaly and rule, standing `wait` months after publication."""
    published, first, last = (
        catalog.numbers(column, zoo.names) for column in ("published", "sample_start", "sample_end")
    )
    mean, variance, length = moments(zoo, first, np.minimum(last, published))
    rows = []
    for i in np.flatnonzero(length >= MONTHS):
        name, now = zoo.names[i], int(published[i]) + wait
        after, after_variance, after_length = moments(zoo, published + 1, now)
        earlier = (length >= MONTHS) & (after_length >= MONTHS) & (np.arange(len(mean)) != i)
        outcome, noise, ahead = (part[i] for part in moments(zoo, now + 1, now + AHEAD))
        if ahead < MONTHS or earlier.sum() < FORERUNNERS:
            continue

        own = zoo.select([name]).window(int(first[i]), now)
        sample_end = int(min(last[i], published[i]))
        before, lately = backtest_and_live(own.percent, None, own.months > sample_end, None)
        known = find_forerunners(zoo, catalog, None, Identity((name,), own), now, None)
        outlook = Outlook(before, lately if wait else None, known.mean.decay, known.mean.t, 0.5)
        past = (part[earlier] for part in (mean, variance, after, after_variance))
        for rule, belief in {
            "vet": outlook.belief,
            **simple_rules(mean[i], variance[i], *past),
        }.items():
            # All rules get the same luck to come, judged from the in-sample volatility.
            predictive = belief.blurred(before.volatility[0] / np.sqrt(ahead))
            rows.append(
                {
                    "name": name,
                    "year": now // 12,
                    "rule": rule,
                    "outcome": outcome,
                    "noise": noise,
                    "error": outcome - belief.mean[0],
                    "log_score": np.log(predictive.density(outcome)[0]),
                    "covered": abs(predictive.below(outcome)[0] - 0.5) <= 0.45,
                    "p_above": chance(predictive, MIN_PREMIUM),
                }
            )
    weight = 1 / pl.col("noise") / (1 / pl.col("noise")).mean()
    return pl.DataFrame(rows).with_columns(weight=weight, loss=weight * pl.col("error") ** 2)


def paired(ours, theirs, column):
    """The mean difference, and its t-statistic with errors clustered by the forecast's year."""
    difference = (ours[column] - theirs[column]).to_numpy()
    years = np.unique(ours["year"], return_inverse=True)[1]
    sums = np.bincount(years, difference - difference.mean())
    se = stats.sem(sums) * len(sums) / len(years)
    return f"{difference.mean():+.3f} ({difference.mean() / se:.1f})"


def report(title, table):
    ours = table.filter(rule="vet")
    noise, weighted_noise = ours["noise"].mean(), (ours["noise"] * ours["weight"]).mean()
    print(f"\n### {title}: {ours.height} anomalies\n")
    print(
        "| Forecast | MSE | Weighted MSE | Log score | 90% coverage | Weighted bias "
        "| vet less this: weighted MSE (t) | log score (t) |"
    )
    print("|---" * 8 + "|")
    for rows in table.partition_by("rule"):
        rule = rows["rule"][0]
        versus = ["" if rule == "vet" else paired(ours, rows, c) for c in ("loss", "log_score")]
        print(
            f"| {rule} | {(rows['error'] ** 2).mean():.3f} | {rows['loss'].mean():.4f} "
            f"| {rows['log_score'].mean():.2f} | {rows['covered'].mean():.1%} "
            f"| {-(rows['error'] * rows['weight']).mean():+.2f} | {' | '.join(versus)} |"
        )
    print(f"| sampling noise | {noise:.3f} | {weighted_noise:.4f} | | | | | |")

    naive = table.filter(rule="in-sample mean")
    plain = ((ours["error"] ** 2).mean() - noise) / ((naive["error"] ** 2).mean() - noise)
    weighted = (ours["loss"].mean() - weighted_noise) / (naive["loss"].mean() - weighted_noise)
    print(
        f"\nvet expected {ours['p_above'].mean():.0%} of the outcomes to exceed {MIN_PREMIUM}% a "
        f"month, and {(ours['outcome'] > MIN_PREMIUM).mean():.0%} did."
    )
    if plain > 0 and weighted > 0:
        print(
            f"Beyond sampling noise, its error is {plain:.2f} of the in-sample mean's, and "
            f"{weighted:.2f} when weighted."
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    for title, (returns, details) in ZOOS.items():
        zoo, catalog = read_zoo(folder / returns), read_catalog(folder / details)
        report(f"{title}, at publication", forecasts(zoo, catalog))
        report(f"{title}, ten years after publication", forecasts(zoo, catalog, wait=120))


if __name__ == "__main__":
    main()
