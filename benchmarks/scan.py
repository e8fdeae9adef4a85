"""The scan against its two baselines, and at scale: python benchmarks/scan.py [reference] [large]

reference  JKP and the six factors, 1985 to 2024: the long form, batched NumPy and ours, per group.
large      OSAP, and simulated zoos that the kernel was not tuned on, through the command.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from harness import FF6, FF6_OPTIONS, JKP, OSAP, best_of, command_cost, print_table

import factorzoo
from factorzoo.methods.scan.stages import ScanInput, ScanSettings, run_stages
from factorzoo.numerics.workers import core_count, open_workers
from factorzoo.simulation.zoo import simulate_zoo

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from tests.reference.scan import batched_lfdrs, long_lfdr

WINDOW = {"start": "1985-01", "end": "2024-12"}
WINDOW_OPTIONS = ["--start", WINDOW["start"], "--end", WINDOW["end"]]
STACK = 20_000


def reference():
    result = factorzoo.scan(JKP, FF6, **WINDOW)
    zoo, factors = result.zoo_returns.drop("month"), result.benchmark_returns.drop("month")
    arrays = factors.to_numpy(), zoo.to_numpy()
    groups = result.stages["groups"].to_numpy()
    rng = np.random.default_rng(0)

    # The baselines would take days, so each stage is timed on a sample and weighted by its groups.
    long_form = batched = 0.0
    for size, share in enumerate(groups / groups.sum(), 1):
        sample = rng.random((STACK, zoo.width)).argsort(axis=1)[:, :size]
        batched += share * best_of(lambda s=sample: batched_lfdrs(*arrays, s), 2) / STACK
        long_form += share * best_of(lambda s=sample: long_lfdr(arrays[0], arrays[1][:, s[0]]))

    def ours(threads, skip=True):
        scan = ScanInput(*arrays, factors.columns, zoo.columns), ScanSettings()
        with open_workers(threads) as workers:
            run = lambda: list(run_stages(*scan, workers=workers, skip=skip))  # noqa: E731
            return best_of(run, 7 if skip else 1) / groups.sum()

    rates = {
        "Long form": long_form,
        "Short form in batched NumPy": batched,
        f"Ours without skipping, {core_count()} threads": ours(None, skip=False),
        "Ours, 1 thread": ours(1),
        f"Ours, {core_count()} threads": ours(None),
    }
    rows = [(name, 1e9 * rate, batched / rate) for name, rate in rates.items()]
    print_table(f"{groups.sum():,} groups", ["Method", "ns a group", "Times NumPy's speed"], rows)

    with tempfile.TemporaryDirectory() as out, tempfile.TemporaryDirectory() as cache:
        command = ["scan", JKP, *FF6_OPTIONS, *WINDOW_OPTIONS, "--out", out]
        costs = {
            "First run, which compiles": command_cost(*command, NUMBA_CACHE_DIR=cache),
            "Later runs": min(command_cost(*command, NUMBA_CACHE_DIR=cache) for _ in range(3)),
            "`--help`": min(command_cost("--help") for _ in range(5)),
        }
    function = best_of(lambda: factorzoo.scan(JKP, FF6, **WINDOW))
    rows = [*((name, *cost) for name, cost in costs.items()), ("The function", function, "")]
    print_table("The reference command", ["Run", "Seconds", "GB"], rows)


def large():
    designs = {
        "Simulated, 20,000 series, stages 1 and 2": ({"anomalies": 20_000}, 2),
        "The same at q = 0.1": ({"anomalies": 20_000}, 2, "--q", 0.1),
        "Simulated, 2,000 series, stages 1 to 3": ({"anomalies": 2_000, "alpha_share": 0.8}, 3),
        "Simulated, 153 series, 10 factors": ({"factors": 10}, 6),
    }
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        zoo, benchmark, out = (Path(scratch, name) for name in ("z.parquet", "b.parquet", "run"))

        def measure(name, *arguments):
            cost = command_cost("scan", *arguments, "--out", out)
            stages = factorzoo.load(out).stages
            counts = (f"{stages[column].sum():,}" for column in ("groups", "selected"))
            rows.append((name, *counts, *cost, (out / "report.html").stat().st_size / 1e6))

        measure("OSAP, 1985 to 2024", OSAP, *FF6_OPTIONS, *WINDOW_OPTIONS)
        for name, (design, size, *more) in designs.items():
            world = simulate_zoo(seed=7, **design)
            world.zoo.write_parquet(zoo)
            world.benchmark.write_parquet(benchmark)
            measure(name, zoo, "--benchmark", benchmark, "--max-size", size, *more)
    header = ["Zoo", "Groups", "Selected", "Seconds", "GB", "Report, MB"]
    print_table("Large scans, through the command", header, rows)


if __name__ == "__main__":
    for part in sys.argv[1:] or ("reference", "large"):
        {"reference": reference, "large": large}[part]()
