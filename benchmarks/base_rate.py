"""The base rate's three speed targets.

    python benchmarks/base_rate.py [slopes] [after] [memory] [series]

slopes  A shuffled Parquet panel to slopes and standard errors, against DuckDB and Polars doing
        the same calendar lag and regressions. All must agree before a time counts.
        None of the three hashes the file: factorzoo does that only for a report or a saved run.
after   Everything after the slopes, for 200 variables and 700 months.
memory  The whole command on 4 million rows and 200 characteristics.

The panels are simulated into a temporary folder, which needs up to 6 GB.
"""

import sys
import tempfile
from pathlib import Path

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from harness import best_of, command_cost, print_table

import factorzoo
from factorzoo.data.files.months import format_months
from factorzoo.data.files.tables import open_table
from factorzoo.data.panels.layout import PanelSpec
from factorzoo.data.panels.panel import open_panel
from factorzoo.methods.baserate.panel_slopes import estimate_slopes
from factorzoo.methods.baserate.portfolios import Recipe
from factorzoo.numerics.workers import open_workers

MONTHS, ROW_GROUP = 500, 125_000


def write_panel(path, rows, variables, shuffled=True, compression="snappy"):
    rng = np.random.default_rng(0)
    order = rng.permutation(rows) if shuffled else np.arange(rows)
    writer = None
    for part in np.array_split(order, rows // ROW_GROUP):
        month, stock = np.divmod(part, rows // MONTHS)
        columns = {
            "permno": 10_000 + stock,
            "month": (np.datetime64("1980-01") + month).astype("datetime64[D]"),
            "ret": rng.normal(0, 0.1, len(part)),
        }
        for i in range(variables):
            missing = rng.random(len(part)) < 0.1
            columns[f"x{i:03d}"] = pa.array(rng.standard_normal(len(part)), mask=missing)
        table = pa.table(columns)
        writer = writer or pq.ParquetWriter(
            path, table.schema, compression=compression, use_dictionary=False
        )
        writer.write_table(table)
    writer.close()


def from_sums(n, xx, xy, yy):
    return 100 * xy / np.sqrt(xx * (n - 1)), 100 * np.sqrt((yy - xy**2 / xx) / ((n - 1) * (n - 2)))


def with_duckdb(path, names):
    parts = ("count", "sxx", "sxy", "syy")
    sums = ", ".join(f"regr_{part}(r.ret, c.{name})" for name in names for part in parts)
    query = f"""
        select {sums} from '{path}' c join (select permno, month, ret from '{path}') r
        on c.permno = r.permno and r.month = (c.month + interval 1 month)::date
        group by r.month order by r.month"""
    values = np.array(duckdb.sql(query).fetchall(), dtype=float)
    return from_sums(*values.reshape(len(values), -1, 4).transpose(2, 0, 1))


def with_polars(path, names):
    panel = pl.scan_parquet(path)
    later = panel.select("permno", pl.col("month").dt.offset_by("-1mo"), y="ret")
    sums = []
    for name in names:  # Plain sums, which stream: quicker than `pl.cov`.
        x = pl.col(name)
        y = pl.when(x.is_not_null()).then("y")
        parts = [x.count(), x.sum(), y.sum(), (x * x).sum(), (x * y).sum(), (y * y).sum()]
        sums += [part.alias(f"{name} {i}") for i, part in enumerate(parts)]
    query = panel.join(later, on=["permno", "month"]).group_by("month").agg(sums).sort("month")
    values = query.drop("month").collect(engine="streaming").to_numpy()
    n, x, y, xx, xy, yy = values.reshape(len(values), -1, 6).transpose(2, 0, 1)
    return from_sums(n, xx - x * x / n, xy - x * y / n, yy - y * y / n)


def with_factorzoo(path):
    panel = open_panel(open_table(path), PanelSpec(timing="same-month"))
    with open_workers() as workers:
        found = estimate_slopes(panel, panel.sample(), Recipe(), workers)
    return found.slope, found.se


def time_slopes(path, **layout):
    write_panel(path, 2_000_000, 100, **layout)
    names = [f"x{i:03d}" for i in range(100)]
    for rival in (with_duckdb, with_polars):
        np.testing.assert_allclose(with_factorzoo(path), rival(path, names), atol=1e-9)
    rivals = [best_of(lambda r=r: r(path, names), 2) for r in (with_duckdb, with_polars)]
    ours = best_of(lambda: with_factorzoo(path))
    function = best_of(lambda: factorzoo.base_rate(path, timing="same-month", progress=False), 2)
    command = command_cost("base-rate", path, "--timing", "same-month").seconds
    saving = command_cost("base-rate", path, "--timing", "same-month", "--out", path.parent / "out")
    hashing = best_of(lambda: open_table(path).provenance().sha256, 1)
    return [*rivals, ours, min(rivals) / ours, function, command, saving.seconds, hashing]


def slopes(folder):
    layouts = {
        "shuffled, Snappy": {},
        "shuffled, Zstandard": {"compression": "zstd"},
        "by month, Snappy": {"shuffled": False},
    }
    header = ["Rows", "DuckDB", "Polars", "factorzoo", "Times faster"]
    header += ["base_rate()", "Command", "Command with --out", "SHA-256 alone, for --out"]
    rows = ([name, *time_slopes(folder / "p.parquet", **how)] for name, how in layouts.items())
    title = "2 million rows × 100 to slopes, in seconds; base_rate() and the commands do it all"
    print_table(title, header, rows)


def after(folder):
    rng = np.random.default_rng(0)
    names, months = [f"x{i:03d}" for i in range(200)], format_months(12 * 1960 + np.arange(700))
    returns, errors = (
        pl.DataFrame(values, names).with_columns(months)
        for values in (rng.normal(0.003, 0.05, (700, 200)), rng.uniform(0.01, 0.02, (700, 200)))
    )
    seconds = best_of(lambda: factorzoo.base_rate(returns, standard_errors=errors, progress=False))
    title = "After the slopes: 200 variables, all in the zoo for 700 months"
    print_table(title, ["Work", "Seconds"], [["Every table, from slopes in memory", seconds]])


def memory(folder):
    write_panel(folder / "p.parquet", 4_000_000, 200)
    options = ["--timing", "same-month", "--out", folder / "out"]
    rows = (
        [name, *command_cost("base-rate", folder / "p.parquet", *options, *more)]
        for name, more in (("Slopes", []), ("Deciles", ["--portfolio", "deciles"]))
    )
    print_table("4 million rows × 200, with the report", ["Run", "Seconds", "Peak GB"], rows)


def series(folder):
    rng, rows = np.random.default_rng(0), []
    for count in (2_500, 10_000):
        zoo = pl.DataFrame(rng.normal(0.002, 0.03, (600, count)), orient="row")
        zoo.with_columns(format_months(12 * 1975 + np.arange(600))).write_parquet(
            folder / "z.parquet"
        )
        cost = command_cost("base-rate", folder / "z.parquet", "--out", folder / "out")
        rows.append([f"{count:,}", *cost])
    print_table(
        "Long-short returns of 600 months, with the report", ["Series", "Seconds", "Peak GB"], rows
    )


if __name__ == "__main__":
    for part in (slopes, after, memory, series):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            with tempfile.TemporaryDirectory() as scratch:
                part(Path(scratch))
