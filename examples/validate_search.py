"""Check `Search` against simulated truth, and print the table of docs/guides/search.md.

python examples/validate_search.py [--seeds 100] [--steps 200]
"""

import argparse
import tempfile

import numpy as np
import polars as pl

import factorzoo

STOCKS, MONTHS, HOLDOUT_MONTHS, FEATURES = 50, 240, 120, 40
VOLATILITY = 0.1


def panel_of(returns):
    dates = pl.date_range(pl.date(2000, 1, 1), pl.date(2019, 12, 1), "1mo", eager=True)
    keys = {"id": np.tile(np.arange(STOCKS), MONTHS), "date": np.repeat(dates.to_numpy(), STOCKS)}
    return pl.DataFrame({**keys, "later": returns})


def mined(seed, steps, holdout_t):
    """Try each feature; then add one at random to the best so far, and keep any improvement."""
    random = np.random.default_rng(seed)
    features = random.standard_normal((FEATURES, STOCKS * MONTHS))
    # Outer quintiles of 50 normal values lie 2.74 apart, and each has ten stocks.
    slope = holdout_t / HOLDOUT_MONTHS**0.5 * VOLATILITY * (2 / 10) ** 0.5 / 2.74
    returns = slope * features[0] + VOLATILITY * random.standard_normal(STOCKS * MONTHS)
    options = {"returns": "later", "timing": "lead", "portfolio": 5, "trade_cost": 0}
    with tempfile.TemporaryDirectory() as folder:
        search = factorzoo.Search.start(panel_of(returns), holdout="2010-01", out=folder, **options)
        best, best_t = 0, -np.inf
        for step in range(steps):
            values = features[step % FEATURES]
            if step >= FEATURES:
                values = best + random.normal(0, 0.7) * features[random.integers(FEATURES)]
            if (t := search.score(values).t) > best_t:
                best, best_t = values, t
        found = search.finish(progress=False)
    return found.p_best <= 0.05, found.verdict == "real"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=100)
    parser.add_argument("--steps", type=int, default=200)
    given = parser.parse_args()
    designs = {
        f"Noise, {given.steps} greedy steps": (given.steps, 0),
        f"One real feature among {FEATURES}, each tried once": (FEATURES, 4),
        f"The same, with {given.steps} greedy steps": (given.steps, 4),
    }
    print("| Search | Beats luck before the holdout | Passes the holdout |\n|---|---|---|")
    for name, design in designs.items():
        before, after = np.mean([mined(seed, *design) for seed in range(given.seeds)], axis=0)
        print(f"| {name} | {before:.0%} | {after:.0%} |", flush=True)
