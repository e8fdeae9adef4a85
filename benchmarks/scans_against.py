"""The scanning commands against an older checkout's, with their reports, in the same run.

    python benchmarks/scans_against.py CHECKOUT [warm] [cold] [large] [grid] [tenfold]

warm     scan, evaluate and walk-forward on the real files. This is the default.
cold     What the first run of scan and of evaluate spends on compiling.
large    Pairs among 20,000 series, of which few can be skipped.
grid     robustness with its defaults, on OSAP.
tenfold  evaluate on 1,530 series, and robustness on them with stages of up to 2 billion groups.
"""

import resource
import sys
import tempfile
from pathlib import Path

import numpy as np
from harness import FF6_OPTIONS, JKP, OSAP, SHARED, command_cost, print_table

from factorzoo.simulation.zoo import simulate_zoo

WINDOW = "--start", "1985-01", "--end", "2024-12"
ASSETS = "--test-assets", SHARED / "french" / "49_Industry_Portfolios_CSV.zip"
HEADER = "Run", "Then, s", "Now, s", "Times as fast", "Then, CPU s", "Now, CPU s", "Times less"


class Pair:
    """Runs a command from both source trees in turn, each in a folder of its own."""

    def __init__(self, older, scratch):
        self.trees = {"then": older, "now": Path(__file__).resolve().parents[1]}
        self.scratch, self.rows = scratch, []

    def seconds(self, side, arguments, cold):
        """Wall and processor time. "{}" in an argument is this side's folder."""
        words = [str(word).replace("{}", str(self.scratch / side)) for word in arguments]
        cache = {"NUMBA_CACHE_DIR": tempfile.mkdtemp(dir=self.scratch)} if cold else {}
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        wall = command_cost(*words, PYTHONPATH=self.trees[side] / "src", **cache).seconds
        return wall, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

    def best(self, *arguments, repeats=3, cold=False):
        runs = [
            [self.seconds(side, arguments, cold) for side in self.trees] for _ in range(repeats)
        ]
        return np.min(runs, axis=0)

    def add(self, name, seconds):
        self.rows.append([name, *(x for then, now in seconds.T for x in (then, now, then / now))])


def warm(pair):
    pair.best("scan", JKP, *FF6_OPTIONS, *WINDOW, "--out", "{}/jkp", repeats=1)
    pair.add("`scan`, OSAP", pair.best("scan", OSAP, *FF6_OPTIONS, *WINDOW, "--out", "{}/osap"))
    pair.add("`evaluate`, JKP", pair.best("evaluate", "{}/jkp", *ASSETS, "--out", "{}/sets"))
    dated = "--catalog", JKP.with_name("factor_details.xlsx"), "--out", "{}/walk"
    pair.add("`walk-forward`, JKP", pair.best("walk-forward", JKP, *FF6_OPTIONS, *WINDOW, *dated))


def cold(pair):
    scan = "scan", JKP, *FF6_OPTIONS, *WINDOW, "--max-size", 3, "--out", "{}/small"
    for command in (scan, ("evaluate", "{}/small", *ASSETS, "--set-size", 2)):
        later = pair.best(*command)
        pair.add(f"Compiling for `{command[0]}`", pair.best(*command, cold=True) - later)


def large(pair):
    zoo, benchmark = pair.scratch / "zoo.parquet", pair.scratch / "benchmark.parquet"
    weak = simulate_zoo(anomalies=20_000, seed=7)
    weak.zoo.write_parquet(zoo)
    weak.benchmark.write_parquet(benchmark)
    scan = "scan", zoo, "--benchmark", benchmark, "--max-size"
    pair.add("20,000 series, stages 1 and 2", pair.best(*scan, 2, repeats=1))


def grid(pair):
    run = "robustness", OSAP, *FF6_OPTIONS, *WINDOW, "--out", "{}/grid"
    pair.add("`robustness`, OSAP", pair.best(*run, repeats=2))


def tenfold(pair):
    zoo, benchmark = pair.scratch / "tenfold.parquet", pair.scratch / "factors.parquet"
    world = simulate_zoo(anomalies=1_530, seed=11)
    world.zoo.write_parquet(zoo)
    world.benchmark.write_parquet(benchmark)
    files = zoo, "--benchmark", benchmark
    pair.best("scan", *files, "--max-size", 3, "--out", "{}/tenfold", repeats=1)
    pair.add("`evaluate`, 1,530 series", pair.best("evaluate", "{}/tenfold", repeats=2))
    limited = pair.best("robustness", *files, "--max-groups", 2 * 10**9, repeats=1)
    pair.add("`robustness`, 1,530 series", limited)


PARTS = {part.__name__: part for part in (warm, cold, large, grid, tenfold)}

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        pair = Pair(Path(sys.argv[1]).resolve(), Path(folder))
        for part in sys.argv[2:] or ["warm"]:
            PARTS[part](pair)
    print_table(f"Against {sys.argv[1]}", HEADER, pair.rows)
