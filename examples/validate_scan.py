"""How often a scan's `spanned` and `removed` anomalies have an alpha above the hurdle.

    python examples/validate_scan.py DATA_FOLDER [--zoos 40]

The folder holds JKP's factors in jkp/ and Fama and French's in french/. Simulated zoos keep the
real factors, loadings and residual covariance of 1985 to 2024, and get known alphas.
"""

import argparse
from itertools import product
from pathlib import Path

import numpy as np
import polars as pl

import factorzoo

WINDOW = {"start": "1985-01", "end": "2024-12", "progress": False}


class Simulator:
    def __init__(self, scan):
        self.benchmark, self.catalog = scan.benchmark_returns, scan.anomalies["name", "theme"]
        self.names = self.catalog["name"].to_list()
        returns = scan.zoo_returns.select(self.names).to_numpy()
        design = np.column_stack([np.ones(len(returns)), self.benchmark.drop("month")])
        coefficients = np.linalg.lstsq(design, returns)[0]
        residuals = returns - design @ coefficients
        self.exposure = design[:, 1:] @ coefficients[1:]
        self.root = np.linalg.cholesky(np.cov(residuals.T))
        self.se = residuals.std(axis=0) * np.sqrt(np.linalg.inv(design.T @ design)[0, 0])
        self.themes = self.catalog["theme"].rank("dense").to_numpy() - 1

    def alphas(self, rng, layout, share, size):
        order, signs = rng.random(len(self.se)), rng.choice([-1, 1], len(self.se))
        if layout == "by theme":
            order = order + rng.permutation(self.themes.max() + 1)[self.themes]
            signs = signs[self.themes]
        chosen = order.argsort().argsort() < share * len(order)
        return chosen * size * self.se * (1 if layout == "positive" else signs)

    def outcome(self, rng, design):
        """For the spanned and for all the removed: how many, and the share above the hurdle."""
        alphas = self.alphas(rng, *design)
        returns = alphas + self.exposure + rng.standard_normal(self.exposure.shape) @ self.root.T
        zoo = pl.from_numpy(returns, self.names).with_columns(self.benchmark["month"])
        catalog = self.catalog if design[0] == "by theme" else None
        scan = factorzoo.scan(zoo, self.benchmark, catalog=catalog, max_size=3, **WINDOW)
        large = 100 * np.abs(alphas) > scan.anomalies["hurdle"].to_numpy()
        called = (np.isin(self.names, names) for names in (scan.spanned, scan.removed))
        return [(own.sum(), (own & large).sum() / max(own.sum(), 1)) for own in called]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--zoos", type=int, default=40, help="how many to simulate per design")
    options = parser.parse_args()
    zoo = options.data / "jkp/usa_all_factors_monthly_vw_cap.parquet"
    benchmark = sorted((options.data / "french").glob("F-F_*.zip"))
    real = factorzoo.scan(zoo, benchmark, catalog=options.data / "jkp/cluster_labels.csv", **WINDOW)
    print(f"On the real returns, {len(real.spanned)} of {len(real.removed)} removed are spanned.\n")
    simulator, rng = Simulator(real), np.random.default_rng(0)
    print("| Alphas | Share | Size, s.e. | Spanned | Above the hurdle | Removed | Above it |")
    print("|---" * 7 + "|")
    for design in product(("positive", "either sign", "by theme"), (0.2, 0.5, 0.8), (2, 4)):
        means = np.mean([simulator.outcome(rng, design) for _ in range(options.zoos)], axis=0)
        cells = " | ".join(f"{count:.0f} | {share:.0%}" for count, share in means)
        print("| {} | {:.0%} | {} | ".format(*design) + cells + " |", flush=True)


if __name__ == "__main__":
    main()
