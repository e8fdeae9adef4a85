"""Reading returns into a table of decimals by month, beside the same job in pandas.

pandas is told each file's layout and units, and checks nothing.
"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
from harness import JKP, OSAP, best_of, print_table

import factorzoo

SERIES, MONTHS = 20_000, 480


def by_month(frame):
    return frame.set_axis(pd.to_datetime(frame.index).to_period("M")).sort_index()


def pandas_long(read, path):
    rows = read(path)
    return by_month(rows.pivot(index="date", columns="name", values="ret"))


def pandas_wide(path, scale=1):
    return by_month(pd.read_csv(path, index_col="date")) / scale


def pandas_parquet(path):
    return by_month(pd.read_parquet(path).set_index("date"))


def write_wide(folder):
    values = np.random.default_rng(0).normal(0, 0.03, (MONTHS, SERIES)).round(6)
    frame = pl.DataFrame(values, [f"signal_{i}" for i in range(SERIES)], orient="row")
    dates = pd.date_range("1985-01-31", periods=MONTHS, freq="ME")
    frame.insert_column(0, pl.Series("date", dates).dt.date())
    frame.write_csv(folder / "wide.csv")
    frame.write_parquet(folder / "wide.parquet")


def compare(name, path, with_pandas):
    ours, theirs = factorzoo.read_returns(path), with_pandas(path)
    np.testing.assert_allclose(ours.drop("month").to_pandas()[theirs.columns], theirs)
    seconds = [best_of(partial(read, path)) for read in (factorzoo.read_returns, with_pandas)]
    return name, f"{ours.width - 1:,} × {ours.height:,}", *seconds, seconds[1] / seconds[0]


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_wide(folder)
        pl.read_parquet(JKP).write_csv(folder / "jkp.csv")
        jobs = [
            ("JKP, long Parquet", JKP, partial(pandas_long, pd.read_parquet)),
            ("JKP, long CSV", folder / "jkp.csv", partial(pandas_long, pd.read_csv)),
            ("OSAP, wide CSV", OSAP, partial(pandas_wide, scale=100)),
            ("Simulated, wide CSV", folder / "wide.csv", pandas_wide),
            ("Simulated, wide Parquet", folder / "wide.parquet", pandas_parquet),
        ]
        header = ("File", "Series × months", "factorzoo (s)", "pandas (s)", "Times as fast")
        print_table("Reading returns", header, [compare(*job) for job in jobs])


if __name__ == "__main__":
    main()
