"""Time `compare` against linearmodels, and count how often it tells equal models apart.

python benchmarks/compare.py speed
python benchmarks/compare.py size [RUNS]
"""

import sys
from functools import partial

import numpy as np
import polars as pl
from harness import best_of, print_table

import factorzoo
from factorzoo.commands.common.contest import Contest, factors_on
from factorzoo.data.series.returns import Returns
from factorzoo.methods.pricing.cross_section import Assets, TwoPass
from factorzoo.stats.alphas import Alphas

FIRST_MONTH = 1970 * 12
# Each design has the factors' monthly Sharpe ratios, and the columns of two equally good models.
DESIGNS = {
    "no factor in common": ([0.15] * 6, [0, 1, 2], [3, 4, 5]),
    "1 factor against 6": ([0.245] + [0.1] * 6, [0], [1, 2, 3, 4, 5, 6]),
    "overlapping": ([0.15] * 5, [0, 1, 2], [0, 3, 4]),
    "overlapping, with useless extras": ([0.15] + [0] * 7, [0, 1], [0, 2, 3, 4, 5, 6, 7]),
    "nested": ([0.15] * 2 + [0] * 3, [0, 1], [0, 1, 2, 3, 4]),
    "nested, on a yearly Sharpe ratio of 2": ([0.4] * 2 + [0] * 3, [0, 1], [0, 1, 2, 3, 4]),
}
NOISES = ("normal", "Student's t(5)", "GARCH", "autocorrelated")


def returns_of(percent, prefix="F"):
    names = tuple(f"{prefix}{i}" for i in range(percent.shape[1]))
    return Returns(names, FIRST_MONTH, percent / 100)


def noise(kind, random, shape):
    """(runs, months, factors) of variance 1. The factors share their tails and their volatility."""
    shocks = random.standard_normal(shape)
    if kind == "Student's t(5)":
        return shocks * np.sqrt(3 / random.chisquare(5, (*shape[:2], 1)))
    variance = np.ones((shape[0], 1))
    for month in range(1, shape[1]):
        before = shocks[:, month - 1]
        if kind == "GARCH":
            variance = 0.05 + 0.15 * before[:, :1] ** 2 + 0.8 * variance
            shocks[:, month] *= np.sqrt(variance)
        elif kind == "autocorrelated":
            shocks[:, month] = 0.15 * before + np.sqrt(1 - 0.15**2) * shocks[:, month]
    return shocks


def told_apart(sample, *columns):
    """By the published test alone, and by the verdict."""
    models = {label: returns_of(sample[:, own]) for label, own in zip("AB", columns, strict=True)}
    months, none = models["A"].months, np.full(len(sample), np.nan)
    factors = {label: factors_on(model, months) for label, model in models.items()}
    contest = Contest(models, factors, months, dict.fromkeys(models, none), none > 0, None)
    p, better = contest.differences().select("p", "better").row(0)
    return p < 0.05, better is not None


def size(runs=2000):
    random = np.random.default_rng(0)
    for months in (120, 600):
        rows = []
        for design, (sharpes, *columns) in DESIGNS.items():
            rows.append([design])
            for kind in NOISES:
                samples = sharpes + noise(kind, random, (int(runs), months, len(sharpes)))
                plain, verdict = np.mean([told_apart(x, *columns) for x in samples], axis=0)
                rows[-1].append(f"{verdict:.1%} ({plain:.1%})")
        title = f"Told apart in {months} months, by the verdict (and by p alone)"
        print_table(title, ["Models", *NOISES], rows)


def our_tests(assets, models):
    prepared = Assets.of(assets)
    return [(Alphas.of(assets, x, None), prepared.grs(x), TwoPass.of(prepared, x)) for x in models]


def their_tests(assets, models):
    """Alphas with Newey-West errors, their joint test, and the second pass by OLS and GLS."""
    from linearmodels.asset_pricing import LinearFactorModel, TradedFactorModel

    for factors in models:
        TradedFactorModel(assets, factors).fit(cov_type="kernel", bandwidth=6)
        for sigma in (None, np.cov(assets.T)):
            LinearFactorModel(assets, factors, risk_free=True, sigma=sigma).fit()


def speed():
    random, rows = np.random.default_rng(0), []
    factors = random.normal(0.3, 3, (624, 20))
    frame = returns_of(factors).to_frame()
    models = [factors[:, :6], factors[:, 6:11]]
    named = {"A": frame[:, :7], "B": frame.select("month", pl.nth(range(7, 12)))}
    for count in (25, 49, 200):
        assets = factors[:, :11] @ random.normal(0, 0.3, (11, count))
        assets += random.normal(0, 3, assets.shape)
        given = factorzoo.Source(returns_of(assets, "P").to_frame(), returns="excess")
        ours = best_of(partial(our_tests, assets, models))
        whole = best_of(partial(factorzoo.compare, named, test_assets=given))
        theirs = best_of(partial(their_tests, assets, models), 2)
        rows.append([count, theirs, ours, theirs / ours, whole, theirs / whole])
    header = [
        "Assets",
        "linearmodels, s",
        "The same tests, s",
        "Ratio",
        "All of compare, s",
        "Ratio",
    ]
    print_table("Two models on 624 months", header, rows)

    halves = {"A": frame[:, :11], "B": frame.select("month", pl.nth(range(11, 21)))}
    seconds = best_of(partial(factorzoo.compare, halves))
    print_table("Every subset", ["Factors", "All of compare, s"], [[20, seconds]])


if __name__ == "__main__":
    {"speed": speed, "size": size}[sys.argv[1]](*sys.argv[2:])
