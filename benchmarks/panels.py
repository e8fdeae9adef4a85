"""Opening large stock panels for `sort`, beside an older checkout in the same run.

    python benchmarks/panels.py [CHECKOUT] [--size 1]

At size 1 the wide tables have 2,500 stocks and 3,780 days, and the panel of short-lived stocks has
960,000 rows of 320,000 stocks. That one is also run at a quarter of its size, to show how memory
grows with the rows. Each figure is the better of two runs in new processes.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from harness import print_table, process_cost

DAYS, MONTHS, LIFE = 3_780, 600, 3
SORT = """
import sys, factorzoo
options = dict(option.split("=") for option in sys.argv[2:])
factorzoo.sort(sys.argv[1], progress=False, **options)
"""


def write_wide(folder, stocks):
    """A signal and prices. A fifth of the stocks list late, and a fifth leave early."""
    rng, shape = np.random.default_rng(0), (DAYS, stocks)
    day = np.arange(DAYS)[:, None]
    listed = day >= rng.integers(-4 * DAYS, DAYS, stocks)
    listed &= day < rng.integers(0, 5 * DAYS, stocks)
    prices = 50 * np.exp(rng.normal(0, 0.02, shape).cumsum(axis=0))
    dates = pl.Series("date", np.busday_offset("2005-01-03", np.arange(DAYS)))
    names = [f"S{stock}" for stock in range(stocks)]
    for name, values in {"signal": rng.normal(size=shape), "prices": prices}.items():
        table = pl.DataFrame(np.where(listed, values.round(4), np.nan), names, orient="row")
        table = table.fill_nan(None).insert_column(0, dates)
        table.write_parquet(folder / f"{name}.parquet")
        table.write_csv(folder / f"{name}.csv")


def write_short_lived(path, stocks):
    rng, rows = np.random.default_rng(0), stocks * LIFE
    month = rng.integers(0, MONTHS - LIFE, (stocks, 1)) + np.arange(LIFE)
    columns = {
        "id": np.arange(rows) // LIFE,
        "month": (np.datetime64("1970-01") + month.ravel()).astype("M8[D]"),
        "ret": rng.normal(0.01, 0.1, rows),
        "x": rng.normal(size=rows),
    }
    pl.DataFrame(columns).write_parquet(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path, nargs="?")
    parser.add_argument("--size", type=float, default=1)
    given = parser.parse_args()
    checkouts = [Path(__file__).resolve().parents[1], *filter(None, [given.checkout])]
    with tempfile.TemporaryDirectory() as name:
        folder, stocks, jobs = Path(name), round(2_500 * given.size), {}
        write_wide(folder, stocks)
        for kind in ("parquet", "csv"):
            arguments = folder / f"signal.{kind}", f"prices={folder}/prices.{kind}"
            jobs[f"Wide, {stocks:,} stocks × {DAYS:,} days, {kind}"] = arguments
        for stocks in (round(80_000 * given.size), round(320_000 * given.size)):
            write_short_lived(path := folder / f"{stocks}.parquet", stocks)
            jobs[f"{stocks * LIFE:,} rows of {stocks:,} stocks"] = path, "timing=same-month"
        rows = []
        for title, arguments in jobs.items():
            costs = [
                min(process_cost("-c", SORT, *arguments, PYTHONPATH=x / "src") for _ in range(2))
                for x in checkouts
            ]
            rows.append([title, *(figure for cost in costs for figure in cost)])
    header = ["Panel", "Seconds", "GB", "Seconds, older", "GB, older"]
    print_table("sort", header[: len(rows[0])], rows)


if __name__ == "__main__":
    main()
