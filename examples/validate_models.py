"""What do `select` and `combine` earn on real zoos, and how often does noise fool them?

    python examples/validate_models.py DATA_FOLDER [--seeds 200]

The folder holds jkp/, osap/, french/ and q/.
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl

import factorzoo
from factorzoo.data.files.months import month_number
from factorzoo.data.series.returns import Returns

ZOOS = {
    "OSAP": ("osap/PredictorLSretWide.csv", "osap/SignalDoc.csv"),
    "JKP": ("jkp/usa_all_factors_monthly_vw_cap.parquet", "jkp/factor_details.xlsx"),
}
FF5, MOMENTUM = (
    "french/F-F_Research_Data_5_Factors_2x3_CSV.zip",
    "french/F-F_Momentum_Factor_CSV.zip",
)
MONTHS = {"start": "1963-07", "test_start": "2000-01", "end": "2024-12"}


def real_zoos(folder):
    for name, (zoo, catalog) in ZOOS.items():
        given = {"catalog": folder / catalog, **MONTHS}
        models = {"FF5": folder / FF5, "FF6": [folder / FF5, folder / MOMENTUM]}
        models["q5"] = folder / "q/q5_factors_monthly_2023.csv"
        chosen = factorzoo.select(
            folder / zoo, folder / FF5, factors="Mkt-RF", model=models, **given
        )
        combined = factorzoo.combine(folder / zoo, **given)
        print(f"\n{name}", chosen.finding, chosen.record, chosen.comparison, sep="\n")
        print(combined.finding, combined.record, combined.costs, sep="\n")
        for cost in (0.05, 0.1, 0.2, 0.3, 0.4):
            record = factorzoo.combine(folder / zoo, cost=cost, **given).record
            print(f"Cost {cost}: Sharpe ratio {record['sharpe'][0]:.2f} ({record['se'][0]:.2f})")


def frame(values, prefix):
    names = tuple(f"{prefix}{i}" for i in range(values.shape[1]))
    table = Returns(names, month_number(1980, 1), values).to_frame()
    return factorzoo.Source(table, returns="excess", values="as-given")


def normal(random, months, series):
    return random.normal(0, 0.025, (months, series))


def rough(random, months, series):
    """Fat tails, a common part, volatility that persists, and an autocorrelation of 0.15."""
    shocks = random.standard_t(4, (months + 1, series)) + random.standard_t(4, (months + 1, 1))
    swings = np.convolve(random.normal(size=months + 12), np.ones(12), "valid") / 12**0.5
    shocks *= 0.012 * np.exp(0.3 * swings)[:, None]
    return shocks[1:] + 0.15 * shocks[:-1]


def copies(random, months, series):
    return normal(random, months, 1) + 0.05 * normal(random, months, series)


def noise(seeds):
    """The benchmark has no premium either, so that luck can beat it."""
    cases = [(normal, 480, 150), (rough, 480, 150), (copies, 480, 20), (rough, 156, 5)]
    for draw, months, series in cases:
        claims = []
        for random in map(np.random.default_rng, range(seeds)):
            zoo, market = (
                frame(draw(random, months, series), "s"),
                frame(normal(random, months, 1), "F"),
            )
            claims.append(
                [factorzoo.select(zoo, market, bootstraps=1).gain, factorzoo.combine(zoo).gain]
            )
        shares = "select {:.1%}, combine {:.1%}".format(*np.mean(claims, axis=0))
        print(f"{draw.__name__}, {series} series, {months} months: {shares}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=200)
    arguments = parser.parse_args()
    with pl.Config(tbl_cols=-1, tbl_width_chars=160, float_precision=3):
        real_zoos(arguments.folder)
    print("\nClaims of a gain on noise")
    noise(arguments.seeds)
