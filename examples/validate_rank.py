"""Does `rank` judge a window's alphas rightly? Simulated zoos with JKP's residual covariance.

    python examples/validate_rank.py DATA_FOLDER [--zoos 200] [--min-premium 0.1]

The folder holds jkp/ and french/. A share of the 153 anomalies gets an alpha of a few standard
errors and the rest get 0. A verdict is false when the true |alpha| is on the other side of
--min-premium. Each cell is the false share of the verdicts, averaged over zoos; a zoo with no such
verdict counts as 0.
"""

import argparse
from itertools import product
from pathlib import Path

import numpy as np
from scipy import stats

import factorzoo
from factorzoo.data.catalog import read_catalog
from factorzoo.data.files.months import month_number
from factorzoo.data.series.reading import read_benchmark, read_zoo
from factorzoo.methods.verdicts.judgement import judge
from factorzoo.stats.alphas import Alphas
from factorzoo.stats.mixture import INTERVAL

Q = 0.2
WINDOW = month_number(1985, 1), month_number(2024, 12)


class Simulator:
    """Zoos with the real benchmark, loadings and residual covariance, in % a month."""

    def __init__(self, folder):
        self.zoo = read_zoo(folder / "jkp/usa_all_factors_monthly_vw_cap.parquet").window(*WINDOW)
        self.benchmark = read_benchmark(sorted((folder / "french").glob("F-F_*.zip"))).window(
            *WINDOW
        )
        self.factors, returns = 100 * self.benchmark.values, 100 * self.zoo.values
        fits = Alphas.of(returns, self.factors, None)
        hedged = fits.hedged(returns, self.factors)
        self.exposure, self.root = returns - hedged, np.linalg.cholesky(np.cov(hedged.T))
        design = np.column_stack([np.ones(len(returns)), self.factors])
        self.se = hedged.std(axis=0) * np.sqrt(np.linalg.inv(design.T @ design)[0, 0])
        themes = read_catalog(folder / "jkp/cluster_labels.csv").of(self.zoo.names)["theme"]
        self.themes = np.unique(themes.to_list(), return_inverse=True)[1]

    def alphas(self, rng, share, size, layout):
        count = len(self.se)
        order, signs = rng.random(count), rng.choice([-1, 1], count)
        if layout == "by theme":
            order, signs = order + rng.permutation(13)[self.themes], signs[self.themes]
        chosen = order.argsort().argsort() < share * count
        size = rng.uniform(2, 4, count) if size == "2 to 4" else size
        return chosen * size * self.se * (1 if layout == "positive" else signs)

    def returns(self, rng, alphas):
        return alphas + self.exposure + rng.standard_normal(self.exposure.shape) @ self.root.T


def plain_verdicts(p_negligible):
    """The EFDR rule and the one-half rule, with no allowance for error in the prior."""
    verdicts = []
    for wrong in (1 - p_negligible, p_negligible):
        chosen = wrong < 0.5
        chosen[chosen] = factorzoo.select_efdr(wrong[chosen], Q)
        verdicts.append(chosen)
    return verdicts


def npmle_verdicts(fits, min_premium):
    """From an unpenalised maximum-likelihood prior on the t-statistics."""
    grid = np.linspace(-8, 8, 81)
    likelihood, weights = stats.norm.pdf(fits.t[:, None] - grid), np.full(len(grid), 1 / len(grid))
    for _ in range(500):
        weights *= (1 / (likelihood @ weights)) @ likelihood / len(likelihood)
    small = np.abs(grid) * fits.se[:, None] < min_premium
    return plain_verdicts(np.minimum((likelihood * small) @ weights / (likelihood @ weights), 1))


def false_share(called, wrong):
    return (called & wrong).sum() / max(called.sum(), 1)


def scores(negligible, tradable, large):
    right = (negligible & ~large).sum() + (tradable & large).sum()
    return false_share(negligible, large), false_share(tradable, ~large), right


def run_design(simulator, rng, design, options):
    min_premium = options.min_premium
    rows = []
    for _ in range(options.zoos):
        truth = simulator.alphas(rng, *design)
        returns, large = simulator.returns(rng, truth), np.abs(truth) >= min_premium
        fits = Alphas.of(returns, simulator.factors, None)
        residuals = fits.hedged(returns, simulator.factors) - fits.alpha
        themes = simulator.themes if design[2] == "by theme" else None
        ours = judge(fits.alpha, fits.widened_se, residuals, themes, min_premium, Q)
        low, high = ours.posterior.interval(INTERVAL)
        rows.append(
            (
                *scores(ours.negligible, ours.tradable, large),
                np.mean((low <= truth) & (truth <= high)),
                *scores(*npmle_verdicts(fits, min_premium), large),
            )
        )
    return np.mean(rows, axis=0), stats.sem(rows)[:2].max()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--zoos", type=int, default=200)
    parser.add_argument("--min-premium", type=float, default=0.1)
    options = parser.parse_args()
    simulator, rng = Simulator(options.folder), np.random.default_rng(2)

    print(
        "| Alphas | Share | Size, se | False negligible | False alpha | Right calls | Coverage "
        "| NPMLE: false negligible | false alpha | right calls |"
    )
    print("|---" * 10 + "|")
    shares, largest_error = (0.2, 0.5, 0.8), 0
    designs = [
        *product(["positive", "either sign"], shares, (2, 3, 4)),
        *product(["by theme"], shares, (2, "2 to 4")),
    ]
    formats = (".2f", ".2f", ".0f", ".0%", ".2f", ".2f", ".0f")
    for layout, share, size in designs:
        design = share, size, layout
        means, error = run_design(simulator, rng, design, options)
        cells = [layout, f"{share:.0%}", str(size), *map(format, means, formats)]
        print("| " + " | ".join(cells) + " |", flush=True)
        largest_error = max(largest_error, error)
    print(f"\nThe largest standard error of one of rank's false shares is {largest_error:.3f}.")


if __name__ == "__main__":
    main()
