"""Time a netted book of 20 signals on 3,000 stocks over 480 months: python benchmarks/book.py

The targets are 10 seconds and 2 GB, from the panel's file to the saved positions.
"""

import argparse
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from harness import command_cost, print_table

from factorzoo.data.files.months import format_months, month_number

SIGNALS = 20
OPTIONS = ["--timing", "lead", "--spread", "spread", "--weight", "size"]


def panel(stocks, months):
    """Every signal predicts a little, so that the book holds them all. Some trade fast."""
    random, shape = np.random.default_rng(0), (months, stocks)
    returns, columns = random.normal(0.01, 0.1, shape), {}
    for number, kept in enumerate(np.linspace(0.7, 0.99, SIGNALS)):
        signal = random.normal(size=shape)
        for month in range(1, months):
            signal[month] = kept * signal[month - 1] + np.sqrt(1 - kept**2) * signal[month]
        returns += 0.001 * signal
        columns[f"signal_{number:02d}"] = signal.ravel()
    return pl.DataFrame(
        {
            "id": np.tile(np.arange(stocks), months),
            "month": format_months(month_number(1985, 1) + np.arange(months).repeat(stocks)),
            "ret_lead1m": returns.ravel(),
            "size": random.lognormal(6, 1, stocks)[None].repeat(months, 0).ravel()
            * random.lognormal(0, 0.05, months * stocks),
            "spread": random.uniform(0.0005, 0.002, months * stocks),
            **columns,
        }
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--stocks", type=int, default=3000)
    parser.add_argument("--months", type=int, default=480)
    size = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, file = Path(name), Path(name) / "panel.parquet"
        panel(size.stocks, size.months).write_parquet(file)
        command_cost("sort", file, *OPTIONS, "--out", folder / "sort")  # This compiles, too.
        inputs = {"The panel": [file, *OPTIONS], "A saved sort": [folder / "sort"]}
        rows = [
            (label, *command_cost("combine", *given, "--out", folder / "book"))
            for label, given in inputs.items()
        ]
    title = f"A book of {SIGNALS} signals, {size.stocks:,} stocks, {size.months} months"
    print_table(title, ["From", "Seconds", "Peak GB"], rows)


if __name__ == "__main__":
    main()
