"""Time and memory of `build-panel` on simulated extracts.

    python benchmarks/build_panel.py [--size 0.1] [--daily-as csv] [--folder DIR]

Size 1 is 5 million stock-months and over 100 million stock-days, and needs 6 GB of disk (20 GB
as CSV). No stock is filtered out by price or history, which is the worst case for memory.
"""

import argparse
import tempfile
import time
from itertools import combinations_with_replacement
from pathlib import Path

import duckdb
import numpy as np
import polars as pl
import pyarrow.parquet as pq
from harness import command_cost, print_table

from factorzoo.simulation.extracts import simulate_extracts
from factorzoo.wrds.days import reduce_days
from factorzoo.wrds.grid import month_grid
from factorzoo.wrds.readers.crsp import open_crsp_daily, read_crsp_monthly
from factorzoo.wrds.readers.french_factors import read_french_factors
from factorzoo.wrds.variables.daily import REDUCTIONS

STOCK_MONTHS = 5_000_000
TABLES = ("crsp_monthly", "compustat", "links", "french", "french_daily")

# The same sums as the package keeps, for the two query engines. Neither checks for repeated days.
TERMS = (
    ["r"], ["spread"], ["turnover"], ["mkt", "smb", "hml", "excess"], ["mkt", "before", "excess"],
    ["gain", "loss", "turnover"],
)  # fmt: skip


def write_extracts(folder, size, daily_as):
    daily, parts, months, writer = folder / "crsp_daily.parquet", [], 0, None
    while months < size * STOCK_MONTHS:
        part = simulate_extracts(100, 50, first_year=1970, part=len(parts))
        days = part.crsp_daily.to_arrow()
        writer = writer or pq.ParquetWriter(daily, days.schema)
        writer.write_table(days, row_group_size=250_000)
        parts.append({name: getattr(part, name) for name in TABLES})
        months += part.crsp_monthly.height
    writer.close()
    for name in TABLES:
        tables = [part[name] for part in (parts[:1] if name.startswith("french") else parts)]
        pl.concat(tables).write_csv(folder / f"{name}.csv")
    if daily_as == "csv":
        pl.scan_parquet(daily).sink_csv(daily.with_suffix(".csv"))
    return months, pq.read_metadata(daily).num_rows


def sums_query():
    sums = []
    for terms in TERMS:
        known = " AND ".join(f"{term} IS NOT NULL" for term in terms)
        for a, b in combinations_with_replacement(["1", *terms], 2):
            sums.append(f"sum(CASE WHEN {known} THEN {a} * {b} END) AS s{len(sums)}")
    return f"""
        SELECT permno, month, max(adjusted) AS high, {", ".join(sums)} FROM (
            SELECT *, r - rf AS excess, greatest(r, 0) AS gain, greatest(-r, 0) AS loss FROM (
                SELECT permno, extract(year FROM date) * 12 + extract(month FROM date) AS month,
                    CASE WHEN ret >= -1 THEN ret END AS r, vol / shrout / 1000 AS turnover,
                    2 * (ask - bid) / (ask + bid) AS spread, abs(prc) / cfacpr AS adjusted,
                    mkt, smb, hml, rf, before
                FROM days LEFT JOIN factors USING (date)) AS a) AS b
        GROUP BY permno, month"""


def daily_pass(folder):
    path = folder / "crsp_daily.parquet"
    grid = month_grid(read_crsp_monthly(folder / "crsp_monthly.csv").frame)
    french = read_french_factors(folder / "french_daily.csv", daily=True).frame
    factors, query = french.with_columns(before=pl.col("mkt").shift()), sums_query()
    connection = duckdb.connect()
    connection.register("factors", factors.to_arrow())
    connection.read_parquet(str(path)).create_view("days")
    context = pl.SQLContext(days=pl.scan_parquet(path), factors=factors)
    contenders = {
        "factorzoo": lambda: reduce_days(grid, open_crsp_daily(path), french, REDUCTIONS, slice),
        "DuckDB": lambda: connection.sql(query).pl(),
        "Polars, streaming": lambda: context.execute(query).collect(engine="streaming"),
    }
    # Taking turns spreads any other load on the machine over all of them.
    runs = [[seconds(function) for function in contenders.values()] for _ in range(4)]
    best = np.min(runs, axis=0)
    return [
        (name, *costs, *(costs / best[0])) for name, costs in zip(contenders, best, strict=True)
    ]


def seconds(function):
    wall, processor = time.perf_counter(), time.process_time()
    function()
    return time.perf_counter() - wall, time.process_time() - processor


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=float, default=0.1)
    parser.add_argument("--daily-as", choices=["parquet", "csv"], default="parquet")
    parser.add_argument("--folder", help="Where to put the files, which are deleted afterwards.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory(dir=arguments.folder) as scratch:
        folder = Path(scratch)
        months, days = write_extracts(folder, arguments.size, arguments.daily_as)
        options = [f"--{name.replace('_', '-')}={folder / name}.csv" for name in TABLES[1:]]
        cost = command_cost(
            "build-panel", folder / "crsp_monthly.csv", *options,
            "--crsp-daily", folder / f"crsp_daily.{arguments.daily_as}",
            "--min-price", 0, "--min-history", 0, "--out", folder / "panel",
        )  # fmt: skip
        rows = pq.read_metadata(folder / "panel" / "panel.parquet").num_rows
        print_table(
            f"build-panel, with the daily file as {arguments.daily_as}",
            ["Stock-months", "Stock-days", "Rows of the panel", "Seconds", "Peak GB"],
            [[f"{months:,}", f"{days:,}", f"{rows:,}", *cost]],
        )
        if arguments.size <= 0.25:
            header = ["", "Seconds", "CPU seconds", "Time over ours", "CPU time over ours"]
            print_table("From daily Parquet to monthly sums", header, daily_pass(folder))


if __name__ == "__main__":
    main()
