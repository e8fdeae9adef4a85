"""Time of `simulate` at the paper's size, and of one point drawn stock by stock."""

import tempfile

import numpy as np
from harness import best_of, command_cost, print_table

import factorzoo
from factorzoo.simulation.experiments import CrossSection

RUNS, STOCKS = 10_000, 1_000


def stock_by_stock(rng, truth):
    """Vectorised NumPy, with one standardised characteristic for all runs."""
    x = rng.standard_normal(STOCKS)
    x = (x - x.mean()) / x.std(ddof=1)
    n = STOCKS - 1
    returns = truth[:, None] * x + np.sqrt(n) * rng.standard_normal((RUNS, STOCKS))
    slope = returns @ x / n
    return slope, np.sqrt((returns.var(axis=1, ddof=1) - slope**2) / (n - 1))


def main():
    rng = np.random.default_rng(0)
    truth = rng.standard_normal(RUNS)
    with tempfile.TemporaryDirectory() as folder:
        rows = [
            ("One point, stock by stock in NumPy", best_of(lambda: stock_by_stock(rng, truth))),
            ("One point, factorzoo", best_of(lambda: CrossSection(STOCKS, 1.0).draw(rng, truth))),
            ("Everything, `factorzoo.simulate()`", best_of(factorzoo.simulate)),
            ("`factorzoo simulate`", command_cost("simulate").seconds),
            ("`factorzoo simulate --out DIR`", command_cost("simulate", "--out", folder).seconds),
        ]
    print_table(f"simulate: {RUNS:,} runs of {STOCKS:,} stocks", ["", "Seconds"], rows)


if __name__ == "__main__":
    main()
