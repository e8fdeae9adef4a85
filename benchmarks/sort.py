"""`sort` against alphalens-reloaded, tidyfinance and qweave: time, and agreement.

python benchmarks/sort.py PYTHON    # an interpreter that has those three and pyarrow
python benchmarks/sort.py --large   # the memory of 200 signals on 4 million rows
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import polars as pl
from harness import command_cost, print_table

import factorzoo

STOCKS, MONTHS, SIGNALS = 3_000, 480, 100
KEYS = "permno", "date", "ret"


def keys(stocks, months, rng):
    """Stock by stock, as CRSP's files are. `ret` is next month's return."""
    dates = (np.datetime64("1980-01") + np.arange(months)).astype("datetime64[D]")
    rows = stocks * months
    return pl.DataFrame(
        {
            "permno": np.arange(stocks).repeat(months),
            "date": np.tile(dates, stocks),
            "ret": np.expm1(rng.normal(0, 0.1, rows)),
            "size": rng.lognormal(6, 2, rows),
            "spread": rng.uniform(0, 0.02, rows),
        }
    )


def signal(rng):
    """Standardised in each month, so that a slope per unit is one per standard deviation."""
    values = rng.standard_normal((STOCKS, MONTHS))
    return ((values - values.mean(axis=0)) / values.std(axis=0)).ravel()


def sort(panel, **options):
    return factorzoo.sort(panel, returns="ret", timing="lead", progress=False, **options)


def timed(function, repeats=3):
    """The best wall and processor times."""
    runs = []
    for _ in range(repeats):
        wall, cpu = time.perf_counter(), time.process_time()
        function()
        runs.append((time.perf_counter() - wall, time.process_time() - cpu))
    return np.min(runs, axis=0)


def compare_times(panel, peers):
    one, many = panel.select(*KEYS, "s_0"), panel.drop("size", "spread")
    whole = panel.select(*KEYS, "size", "spread", "s_0")
    ours = {
        "One signal, every default table": (timed(lambda: sort(one)), "alphalens"),
        "The same with sizes and spreads: 54 designs": (
            timed(lambda: sort(whole, size="size", spread="spread")),
            "alphalens",
        ),
    }
    each = timed(lambda: sort(many), 2) / SIGNALS
    for peer in "tidyfinance", "qweave":
        ours[f"Per signal of {SIGNALS}, against {peer}"] = each, peer
    print_table(
        f"sort, {STOCKS:,} stocks × {MONTHS} months, in memory",
        ["Task", "Seconds", "Peer", "Its seconds", "Times as fast", "In processor time"],
        [
            (task, own[0], peer, peers[peer][0], *(peers[peer] / own))
            for task, (own, peer) in ours.items()
        ],
    )


def compare_numbers(panel, peers):
    def gross(**options):
        frame = panel.select(*KEYS, "size", "s_0")
        return sort(frame, weight="size", designs=False, **options).returns["gross"] / 100

    plain = sort(
        panel.select(*KEYS, "s_0", "s_1"), controls="s_1", winsorize=0, designs=False, nw_lags=5
    )
    slopes = plain.fama_macbeth.filter(regression="With controls")
    ours = {
        "alphalens gross": plain.returns["gross"] / 100,
        "alphalens ic": plain.returns["ic"],
        "alphalens ic over 12": plain.decay["ic"][-1:],
        "tidyfinance equal": plain.returns["gross"] / 100,
        "tidyfinance value": gross(),
        "tidyfinance capped": gross(weight_cap=0.8),
        "tidyfinance slopes": slopes["slope"] / 100,
        "tidyfinance t": slopes["t"],
        "qweave ic": plain.returns["ic"],
    }
    # alphalens drops the last months, which lack the longest horizon.
    gaps = {
        name: np.abs(own.to_numpy()[: len(peers[name])] - peers[name]).max()
        for name, own in ours.items()
    }
    rows = [(name, len(peers[name]), gap) for name, gap in gaps.items()]
    print_table("Agreement", ["Peer and figure", "Numbers", "Largest difference"], rows)
    if not all(gap < 1e-9 for gap in gaps.values()):
        sys.exit("sort disagrees with a peer.")


def large(folder):
    path, row = folder / "large.parquet", pl.col("row")
    signals = {f"s_{i}": (row.hash(i) / 2**64).cast(pl.Float32) for i in range(200)}
    frame = keys(8_000, 500, np.random.default_rng(0)).with_row_index("row").lazy()
    frame.with_columns(**signals).drop("row").sink_parquet(path, compression="uncompressed")
    options = "--returns", "ret", "--timing", "lead", "--size", "size", "--spread", "spread"
    cost = command_cost("sort", path, *options, "--out", folder / "out")
    title = "factorzoo sort, 200 signals × 4 million rows of Parquet, with sizes and spreads"
    print_table(title, ["Seconds", "Peak memory, GB"], [cost])


def main(argument):
    with tempfile.TemporaryDirectory() as name:
        folder, rng = Path(name), np.random.default_rng(0)
        if argument == "--large":
            return large(folder)
        panel = keys(STOCKS, MONTHS, rng)
        panel = panel.with_columns(pl.Series(f"s_{i}", signal(rng)) for i in range(SIGNALS))
        panel.write_parquet(folder / "panel.parquet", compression="uncompressed")
        command = [argument, Path(__file__).with_name("sort_peers.py"), folder]
        peers = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    compare_times(panel, peers["times"])
    return compare_numbers(panel, peers)


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) == 2 else sys.exit(__doc__))
