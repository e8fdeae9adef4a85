"""Check `base_rate` against simulated truth, and print the tables of docs/results/base-rate.md.

python examples/validate_base_rate.py [--seeds 100]
"""

import argparse

import numpy as np
from scipy.stats import norm

import factorzoo
from factorzoo.data.series.returns import Returns
from factorzoo.methods.baserate import long_run
from factorzoo.simulation.panel import simulate_panel

MONTHS, VOLATILITY = 240, 3.0


def lasting_premia(seeds):
    designs = {
        "60 of pure noise": (60, 0, 0, 0),
        "60, premia spread by 0.3%": (60, 0.3, 1, 0),
        "The same, in four correlated themes": (60, 0.3, 1, 0.7),
        "200, premia spread by 1%": (200, 1, 1, 0),
        "200, a tenth with such premia": (200, 1, 0.1, 0),
    }
    print("\n| Variables | Premium | Truth | Mean estimate | Range covers |\n|---|---|---|---|---|")
    premia, last = np.array([0.1, 0.5]), np.arange(MONTHS) == MONTHS - 1
    for name, (count, spread, share, common) in designs.items():
        found = []
        for seed in range(seeds):
            rng = np.random.default_rng(seed)
            themes = rng.normal(size=(MONTHS + 1, 4)).repeat(count // 4, axis=1)
            draws = common**0.5 * themes + (1 - common) ** 0.5 * rng.normal(size=themes.shape)
            returns = spread * draws[0] * (rng.random(count) < share) + VOLATILITY * draws[1:]
            fit = long_run.estimate(returns, 0.1, last)
            found.append([fit.beyond(premium) for premium in premia])
        truths = share * 2 * norm.sf(premia / (spread or 1))
        for premium, truth, (rate, lower, upper) in zip(
            premia, truths, np.transpose(found, (1, 2, 0)), strict=True
        ):
            covers = np.mean((lower <= truth) & (truth <= upper))
            print(f"| {name} | {premium}% | {truth:.0%} | {rate.mean():.0%} | {covers:.0%} |")


def gains_in_noise(seeds):
    def panel(seed):
        made = simulate_panel(seed=seed, stocks=60, variables=17, months=360, variance=0).panel
        return factorzoo.base_rate(made, timing="same-month", progress=False)

    def series(seed):
        values = np.random.default_rng(seed).normal(0, 0.04, (360, 17))
        names = tuple(f"s{i}" for i in range(17))
        return factorzoo.base_rate(Returns(names, 12 * 1990, values).to_frame(), cost=1)

    print("\n| Pure noise | Headline finds a gain | Net Sharpe ratio is significantly higher |")
    print("|---|---|---|")
    for name, run in (("17 characteristics", panel), ("17 return series", series)):
        gains = flattered = 0
        for result in map(run, range(seeds)):
            net = result.sharpe_test.filter(returns="net")
            gains += result.gain
            flattered += ((net["difference"] > 0) & (net["p_value"] < 0.05)).any()
        print(f"| {name} | {gains / seeds:.0%} | {flattered / seeds:.0%} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=100)
    seeds = parser.parse_args().seeds
    gains_in_noise(seeds)
    lasting_premia(seeds)
