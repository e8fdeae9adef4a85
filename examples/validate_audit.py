"""Check `audit` against simulated truth, and print the tables of docs/methods/audit.md.

    python examples/validate_audit.py [size power winner skew blends holdout] [--seeds 500]

It calls the steps that `audit` calls, without the reading and the report.
"""

import argparse

import numpy as np
from scipy.signal import lfilter

from factorzoo.methods.audit.blends import with_blends_judged
from factorzoo.methods.audit.holdout import HoldoutTest, findable_sharpe
from factorzoo.methods.audit.likeness import directions
from factorzoo.methods.audit.trials import TrialRecords, expected_sharpe, median_skewness
from factorzoo.stats.dependence import effective_count
from factorzoo.stats.performance import sharpe_ratio
from factorzoo.stats.stepdown import step_down

DAYS_A_YEAR = 252


def search(rng, rows=500, trials=100, common=0.0, persistence=0.0, shape="normal", late=False):
    """Worthless trials with a standard deviation of about 1."""
    size = rows + 50, trials + 1
    if shape == "fat":
        shocks = rng.standard_t(3, size) / 3**0.5
    elif shape == "skewed":
        shocks = 1 - rng.exponential(size=size)
    else:
        shocks = rng.standard_normal(size)
    mixed = common**0.5 * shocks[:, :1] + (1 - common) ** 0.5 * shocks[:, 1:]
    returns = lfilter([1], [1, -persistence], mixed, axis=0)[50:]
    if late:
        returns[np.arange(rows)[:, None] < np.linspace(0, rows - 36, trials)] = np.nan
    return returns


def p_values(returns, seed, factors=None):
    tested = returns if factors is None else TrialRecords.of(returns, factors).tested
    return step_down(tested, seed).p


def size(seeds):
    designs = {
        "Independent": {},
        "Correlated, 0.7": {"common": 0.7},
        "Fat-tailed, t(3)": {"shape": "fat"},
        "Skewness −2": {"shape": "skewed"},
        "Autocorrelated, 0.3": {"persistence": 0.3},
        "Correlated and autocorrelated": {"common": 0.7, "persistence": 0.3},
        "Net of costs": {},
        "Starting on different dates": {"late": True},
        "Alphas against three factors": {},
        "A single autocorrelated trial": {"trials": 1, "persistence": 0.3},
    }
    print("\n| Worthless searches passed at 5% | 500 rows | 120 rows |\n|---|---|---|")
    for name, design in designs.items():
        passed = np.zeros(2)
        for seed in range(seeds):
            for column, rows in enumerate((500, 120)):
                rng, factors = np.random.default_rng([seed, rows]), None
                returns = search(rng, rows, **design)
                if name == "Net of costs":
                    returns -= rng.uniform(0, 0.03, returns.shape[1])
                if name.startswith("Alphas"):
                    factors = rng.normal(0.2, 1, (rows, 3))
                    returns += factors @ rng.uniform(0, 1, (3, returns.shape[1]))
                passed[column] += p_values(returns, seed, factors).min() <= 0.05
        print(f"| {name} | {passed[0] / seeds:.1%} | {passed[1] / seeds:.1%} |", flush=True)


def power(seeds):
    print("\n| A Sharpe ratio of 2.5 among 200 trials of five years | Found |\n|---|---|")
    for name, per_year in (("Daily", DAYS_A_YEAR), ("Weekly", 52), ("Monthly", 12)):
        found = 0
        for seed in range(seeds):
            returns = search(np.random.default_rng([seed, 1]), 5 * per_year, 200)
            returns[:, 0] += 2.5 / per_year**0.5
            found += p_values(returns, seed)[0] <= 0.05
        print(f"| {name} | {found / seeds:.1%} |", flush=True)


def put_sellers(rng, rows, trials, chance, common=0.0):
    """Worthless trials that earn a premium, and lose it all in crashes of this chance a period."""
    shared = rng.random((rows, trials)) < common
    crashes = np.where(shared, rng.random((rows, 1)), rng.random((rows, trials))) < chance
    return 0.02 * rng.standard_normal((rows, trials)) + chance - crashes


def with_blends(returns, sizes, weighted=False, signed=False):
    """The trials, and for each size a blend of so many of the best."""
    sharpe = returns.mean(axis=0) / returns.std(axis=0)
    order = np.argsort(-np.abs(sharpe) if signed else -sharpe)
    weights = sharpe if weighted else np.sign(sharpe)
    blends = [returns[:, order[:size]] @ weights[order[:size]] / size for size in sizes]
    return np.column_stack([returns, *blends])


def blurred(rng, returns, given=100, noise=0.3):
    """The same, with noise of this share of its volatility added to each trial past those given."""
    made = returns[:, given:]
    made += noise * made.std(axis=0) * rng.standard_normal(made.shape)
    return returns


def greedy(returns, rounds):
    """Each round tries the best so far with each of the first trials, and keeps every result."""
    made = [returns]
    for _ in range(rounds):
        best = made[-1][:, np.argmax(made[-1].mean(axis=0) / made[-1].std(axis=0))]
        made.append(best[:, None] + returns)
    return np.hstack(made)


def smooth_grid(rng, rows, lead):
    """Sixty settings of one parameter, whose neighbours are almost the same trial."""
    place = np.linspace(0, 1, 60)
    loadings = np.exp(-(((place - np.linspace(0, 1, 20)[:, None]) / 0.15) ** 2))
    returns = rng.standard_normal((rows, 20)) @ (loadings / np.linalg.norm(loadings, axis=0))
    return returns + lead / rows**0.5 * np.exp(-(((place - 0.5) / 0.2) ** 2))


def with_winner(returns, t=5.0):
    returns[:, 0] += t / len(returns) ** 0.5
    return returns


def passes(returns, seed):
    test = step_down(returns, seed)
    return with_blends_judged(returns, directions(returns), test.t, test.p, 0.05)[0].min() <= 0.05


def shares_passed(title, designs, seeds, test=passes):
    print(f"\n| {title} | Passed |\n|---|---|")
    for name, make in designs.items():
        found = [test(make(np.random.default_rng([seed, 3])), seed) for seed in range(seeds)]
        print(f"| {name} | {np.mean(found):.1%} |", flush=True)


def skew(seeds):
    def beside(rng, chance):
        return np.hstack([with_winner(search(rng, 500, 95)), put_sellers(rng, 500, 5, chance)])

    designs = {
        "Worthless: 120 rows, 2 crashes each": lambda r: put_sellers(r, 120, 100, 2 / 120),
        "Worthless: 500 rows, 5 crashes each": lambda r: put_sellers(r, 500, 100, 0.01),
        "Worthless: 500 rows, 20 crashes each": lambda r: put_sellers(r, 500, 100, 0.04),
        "Worthless: 5 crashes, half shared": lambda r: put_sellers(r, 500, 100, 0.01, 0.5),
        "Worthless: 10 trials of 240 rows, 3 crashes each": lambda r: put_sellers(
            r, 240, 10, 3 / 240
        ),
        "A true t of 5 among normal trials": lambda r: with_winner(search(r)),
        "The same among fat-tailed ones, t(3)": lambda r: with_winner(search(r, shape="fat")),
        "The same among ones with skewness −2": lambda r: with_winner(search(r, shape="skewed")),
        "The same beside 5 put sellers with 20 crashes": lambda r: beside(r, 0.04),
        "The same beside 5 put sellers with 5 crashes": lambda r: beside(r, 0.01),
    }
    shares_passed("Rare large losses", designs, seeds)


def blends(seeds):
    def mixes(rng):
        return with_winner(search(rng, trials=3)) @ rng.dirichlet(np.ones(3), 50).T

    designs = {
        "Worthless: the best 5 blended": lambda r: with_blends(search(r), [5]),
        "Worthless: the best 2, 3, 5, 10 and 20": lambda r: with_blends(
            search(r), [2, 3, 5, 10, 20]
        ),
        "Worthless: the best 10 of 300, in 120 rows": lambda r: with_blends(
            search(r, 120, 300), [10]
        ),
        "Worthless: all, weighted by Sharpe ratio": lambda r: with_blends(search(r), [100], True),
        "Worthless: long the best, short the worst": lambda r: with_blends(
            search(r, common=0.3), [10], signed=True
        ),
        "Worthless: five greedy rounds": lambda r: greedy(search(r, trials=40), 5),
        "A true t of 5, and the best 5 blended": lambda r: with_blends(with_winner(search(r)), [5]),
        "A true t of 5 on a smooth grid": lambda r: smooth_grid(r, 500, 5),
        "A true t of 5 among 3 series, in 50 mixes": mixes,
    }
    shares_passed("Blends", designs, seeds)
    inexact = {
        name: lambda r, make=designs[name], given=given: blurred(r, make(r), given)
        for name, given in zip(designs, (100, 100, 300, 100, 100, 40, 100, 0, 0), strict=True)
    }
    shares_passed("The same, with noise added to what is made", inexact, seeds)


def holdout(seeds):
    def passes_holdout(returns, seed):
        best = np.argmax(sharpe_ratio(returns[:-120]))
        test = HoldoutTest.of(returns[-120:, [best]], None, median_skewness(returns))
        return test.p[0] <= 0.05

    def mined(rng):
        returns = search(rng, 360)
        best = np.argsort(-returns[:-120].mean(axis=0))[:10]
        return np.column_stack([returns, returns[:, best].mean(axis=1)])

    findable = findable_sharpe(10, 0.05) / 12**0.5
    designs = {
        "Worthless: a blend of the best": mined,
        "Worthless: autocorrelated, 0.3": lambda r: search(r, 360, persistence=0.3),
        "Worthless: put sellers": lambda r: put_sellers(r, 360, 100, 0.01),
        "One trial with the findable Sharpe ratio": lambda r: search(r, 360, 1) + findable,
    }
    shares_passed("A holdout of 120 rows, after 240", designs, seeds, passes_holdout)


def winner(seeds):
    designs = {
        "No skill": (0, 0, 0),
        "No skill, correlated 0.7": (0, 0, 0.7),
        "Skill spread by 0.5": (0.5, 0, 0),
        "Skill spread by 1": (1, 0, 0),
        "One winner of 2.5": (0, 2.5, 0),
    }
    print("\n| 200 trials of five years | Squared error, over the winner's own | Interval covers |")
    print("|---|---|---|")
    for name, (spread, lead, common) in designs.items():
        errors, covered = [], 0
        for seed in range(seeds):
            rng = np.random.default_rng([seed, 2])
            truth = (spread * rng.normal(size=200) + np.r_[lead, np.zeros(199)]) / DAYS_A_YEAR**0.5
            records = TrialRecords.of(search(rng, 5 * DAYS_A_YEAR, 200, common) + truth, None)
            best, alike = records.sharpe.argmax(), effective_count(records.hedged - records.mean)
            mean, low, high = expected_sharpe(
                records.sharpe,
                records.se,
                records.periods,
                alike,
                best,
                median_skewness(records.hedged),
            )
            errors.append([mean - truth[best], records.sharpe[best] - truth[best]])
            covered += low <= truth[best] <= high
        corrected, own = np.mean(np.square(errors), axis=0)
        print(f"| {name} | {corrected / own:.2f} | {covered / seeds:.0%} |", flush=True)


if __name__ == "__main__":
    parts = {"size": size, "power": power, "winner": winner}
    parts |= {"skew": skew, "blends": blends, "holdout": holdout}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--seeds", type=int, default=500)
    arguments = parser.parse_args()
    for part in arguments.parts:
        parts[part](arguments.seeds)
