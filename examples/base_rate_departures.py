"""Undo each departure from the base-rate paper, and print what that does on real data.

    python examples/base_rate_departures.py DATA

DATA is a folder with stocks/ and osap/. The figures are those of docs/methods/departures.md.
"""

import argparse
import math
from pathlib import Path

import numpy as np
import polars as pl

import factorzoo
from factorzoo.methods.baserate.forecasts import Autoregression
from factorzoo.methods.baserate.pooling import pool
from factorzoo.methods.baserate.variance import exceedance

START = "1990-01"
CHANGES = {
    "defaults": {},
    "floored estimates": {"estimator": "constrained"},
    "no cap": {"cap": math.inf},
    "no scale": {"scale": 1},
    "absolute forecasts": {"absolute": True},
    "as printed": {"as_printed": True},
}


def describe(name, result):
    earned = result.net_of_threshold.filter(table="9", threshold=1)
    adjusted, benchmark = (
        earned.filter(column=strategy).row(0, named=True) for strategy in ("adjusted", "benchmark")
    )
    gross = {strategy: row["gross_sharpe"] for strategy, row in result.earned.items()}
    monthly = result.outlook["base_rate"]
    print(
        f"{name}: monthly rate {'none' if monthly is None else format(monthly, '.0%')}, "
        f"mean prior {result.prior['variance'].mean():,.2f}, "
        f"long-run rate {result.long_run['base_rate']:.0%}; adjusted and benchmark: "
        f"gross {adjusted['gross']:.2f} and {benchmark['gross']:.2f}, "
        f"net {adjusted['net']:.2f} and {benchmark['net']:.2f}, "
        f"gross Sharpe {gross['adjusted']:.2f} and {gross['benchmark']:.2f}, "
        f"net Sharpe {adjusted['sharpe']:.2f} and {benchmark['sharpe']:.2f}"
    )


def stock_panel(data):
    def run(catalog, **options):
        panel = data / "stocks" / "us_monthly_panel.parquet"
        return factorzoo.base_rate(
            panel, returns="ret_exc", timing="same-month", catalog=catalog, start=START, **options
        )

    catalog = pl.read_csv(data / "stocks" / "catalog.csv")
    results = {name: run(catalog, **options) for name, options in CHANGES.items()}
    results["learnt directions"] = run(catalog.drop("direction"))
    results["no dates"] = run(catalog.drop("published"))
    for name, result in results.items():
        describe(f"Stock panel, {name}", result)
    ours = results["defaults"]
    print(ours.estimators, ours.performance.filter(threshold=1).select("strategy", "gross"))
    print(f"Table 11 has {ours.new_variables['observations'][0]} variables.")


def wide_panel(data):
    """No option caps one side only, so that prior is pooled here from the run's own slopes."""
    panel = factorzoo.Source(
        data / "stocks" / "us_wide_panel.parquet", columns="momentum,reversal,low_vol"
    )
    result = factorzoo.base_rate(panel, timing="same-month")
    estimates = result.slopes.with_columns(moment=pl.col("slope") ** 2 - pl.col("se") ** 2)
    grid = estimates.pivot("name", index="month", values="moment").drop("month").to_numpy()
    for name, lowest in (("both sides", -16), ("upper side only", -np.inf)):
        prior = pool(Autoregression(3, 60).forecast(np.clip(grid, lowest, 16))).pooled
        rate, mean = exceedance(prior[-1:], 1 / 5)[0], np.nanmean(prior[:-1])
        print(f"Wide panel, cap on {name}: monthly rate {rate:.0%}, mean prior {mean:,.2f}")
    returns = pl.read_parquet(panel.data).remove(pl.col("ret") > 5)
    tame = factorzoo.base_rate(
        factorzoo.Source(returns, columns=panel.columns), timing="same-month"
    )
    describe("Wide panel, without the rows of returns above +500%", tame)


def osap(data):
    returns, catalog = data / "osap" / "PredictorLSretWide.csv", data / "osap" / "SignalDoc.csv"
    ours = factorzoo.base_rate(returns, catalog=catalog, start=START)
    describe("OSAP, defaults", ours)
    rate = exceedance(np.array(ours.outlook["variance"]), 1 / 5)
    print(f"OSAP, equation 9 on the upper bound: {rate:.0%}")
    printed = factorzoo.base_rate(returns, catalog=catalog, start=START, as_printed=True)
    describe("OSAP, as printed", printed)
    january = ours.variables.select("name", pl.col("published").str.replace("-12", "-01"))
    describe("OSAP, a year as January", factorzoo.base_rate(returns, catalog=january, start=START))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    folder = parser.parse_args().data
    stock_panel(folder)
    wide_panel(folder)
    osap(folder)
