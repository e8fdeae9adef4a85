"""Check `audit` against simulated truth, and print the tables of docs/methods/audit.md.

    python examples/validate_audit.py [size] [power] [winner] [--seeds 500]

It calls the steps that `audit` calls, without the reading and the report.
"""

import argparse

import numpy as np
from scipy.signal import lfilter

from factorzoo.methods.audit.trials import TrialRecords, expected_sharpe
from factorzoo.stats.dependence import effective_count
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
                records.sharpe, records.se, records.periods, alike, best
            )
            errors.append([mean - truth[best], records.sharpe[best] - truth[best]])
            covered += low <= truth[best] <= high
        corrected, own = np.mean(np.square(errors), axis=0)
        print(f"| {name} | {corrected / own:.2f} | {covered / seeds:.0%} |", flush=True)


if __name__ == "__main__":
    parts = {"size": size, "power": power, "winner": winner}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--seeds", type=int, default=500)
    arguments = parser.parse_args()
    for part in arguments.parts:
        parts[part](arguments.seeds)
