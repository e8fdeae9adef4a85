"""`sort` under each design against the default, one signal's score, and short-lived stocks.

python benchmarks/sort_designs.py [SCALE]    # SCALE below 1 shrinks the numbers of stocks
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import polars as pl
from harness import command_cost, print_table
from sort import keys, timed

import factorzoo
from factorzoo.commands.sort.inputs import market_of
from factorzoo.methods.sorts.sorting import sort_values

READING = {"returns": "ret", "timing": "lead", "signal": "x", "size": "size", "spread": "spread"}
DESIGNS = {
    "default": {},
    "--hold 12": {"hold": 12},
    "--rebalance 3": {"rebalance": 3},
    "--rebalance june": {"rebalance": "june"},
    "--band": {"band": True},
    "--lag 1": {"lag": 1},
    "--neutral sector,beta": {"neutral": "sector,beta"},
    "--long-only": {"long_only": True},
    "--volume, --capital": {"volume": "size", "capital": 1e4},
    "--borrow-fee 1": {"borrow_fee": 1},
    "--positions all": {"positions": "all"},
}


def designs(stocks, rng):
    panel = keys(stocks, 480, rng)
    x, beta = rng.normal(size=(2, panel.height))
    panel = panel.with_columns(x=x, beta=beta, sector=pl.col("permno") % 12)
    times = {
        name: timed(lambda own=own: factorzoo.sort(panel, progress=False, **READING, **own))
        for name, own in DESIGNS.items()
    }
    print_table(
        f"sort, {stocks:,} stocks × 480 months, with sizes and spreads",
        ["Design", "Seconds", "Times the default", "In processor time"],
        [(name, own[0], *(own / times["default"])) for name, own in times.items()],
    )
    market = market_of({"panel": panel, **READING})
    values = market.signal("x")
    seconds = timed(lambda: sort_values(market, values), 10)[1]
    print_table("One signal's record, on an open panel", ["Processor ms"], [[1000 * seconds]])


def short_lived(stocks, rng, folder):
    month = (np.arange(stocks) % 480).repeat(3) + np.tile(np.arange(3), stocks)
    dates = (np.datetime64("1980-01") + month).astype("datetime64[D]")
    ret, x = rng.normal(0, 0.1, (2, 3 * stocks))
    columns = {"id": np.arange(stocks).repeat(3), "month": dates, "ret": ret, "x": x}
    pl.DataFrame(columns).write_parquet(folder / "short.parquet")
    cost = command_cost("sort", folder / "short.parquet", "--timing", "same-month")
    title = f"factorzoo sort, {3 * stocks:,} rows of {stocks:,} stocks"
    print_table(title, ["Seconds", "Peak memory, GB"], [cost])


if __name__ == "__main__":
    scale, rng = float(sys.argv[1]) if sys.argv[1:] else 1.0, np.random.default_rng(0)
    designs(int(3_000 * scale), rng)
    with tempfile.TemporaryDirectory() as name:
        short_lived(int(320_000 * scale), rng, Path(name))
