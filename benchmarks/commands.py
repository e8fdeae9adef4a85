"""Every command and function at the usual size and at ten times it: python benchmarks/commands.py

A command runs in a new process and writes its report. Cold is its first run, with no compiled
kernels. The function runs warm, on the same files, and saves nothing.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

from harness import best_of, command_cost, print_table

import factorzoo
from factorzoo.simulation.extracts import simulate_extracts
from factorzoo.simulation.panel import simulate_panel
from factorzoo.simulation.zoo import simulate_zoo


def jobs(folder, times):
    """Each job's command, first argument and options, on inputs `times` the usual size."""
    world = simulate_zoo(anomalies=153 * times, seed=11)
    files = {name: folder / f"{name}.csv" for name in ("zoo", "benchmark", "catalog", "candidate")}
    for name, path in files.items():
        getattr(world, name).write_csv(path)
    zoo, candidate = files.pop("zoo"), files.pop("candidate")
    simulate_panel(stocks=500 * times, seed=11).write_parquet(folder / "panel.parquet")
    extracts = simulate_extracts(stocks=150 * times, years=20).write(folder / "extracts")
    factorzoo.scan(zoo, **files, max_size=2, out=folder / "scanned")
    return {
        "`vet`": ("vet", candidate, {"zoo": zoo, **files}),
        "`rank`": ("rank", zoo, files),
        "`scan --max-size 3`": ("scan", zoo, {**files, "max_size": 3}),
        "`base-rate`, returns": ("base-rate", zoo, {"catalog": files["catalog"]}),
        "`base-rate`, panel": ("base-rate", folder / "panel.parquet", {}),
        "`evaluate`": ("evaluate", folder / "scanned", {}),
        "`walk-forward --max-size 2`": ("walk-forward", zoo, {**files, "max_size": 2}),
        "`build-panel`": ("build-panel", extracts.pop("crsp_monthly"), extracts),
        "`simulate`": ("simulate", None, {"runs": 10_000 * times}),
        **({"`demo`": ("demo", None, {})} if times == 1 else {}),
    }


def measure(folder, times, only):
    rows = {}
    for label, (command, first, options) in jobs(folder, times).items():
        if only and command not in only:
            continue
        given = [] if first is None else [first]
        flags = [
            x for name, value in options.items() for x in (f"--{name.replace('_', '-')}", value)
        ]
        run = partial(command_cost, command, *given, *flags, "--out", folder / command)
        function = partial(getattr(factorzoo, command.replace("-", "_")), *given, **options)
        cold = [run(NUMBA_CACHE_DIR=folder / f"cache{len(rows)}").seconds] if times == 1 else []
        seconds = best_of(function, 2 if times == 1 else 1)
        rows[label] = (*cold, *run(), seconds)
    return rows


def building_blocks(folder):
    files = folder / "zoo.csv", folder / "benchmark.csv"
    lfdrs = (
        factorzoo.load(folder / "scanned").anomalies["lfdr"].sample(10**6, with_replacement=True)
    )
    calls = {
        "`lfdr` or `splits`, three anomalies, files read": lambda: factorzoo.splits(
            *files, "sim_001,sim_002,sim_003"
        ),
        "`log_evidence`, file read": lambda: factorzoo.log_evidence(files[1], "F1"),
        "`select_efdr`, a million lfdrs": lambda: factorzoo.select_efdr(lfdrs, 0.2),
        "`load`, a scan": lambda: factorzoo.load(folder / "scanned"),
    }
    return [(name, 1000 * best_of(call)) for name, call in calls.items()]


def main(only):
    with tempfile.TemporaryDirectory() as usual, tempfile.TemporaryDirectory() as tenfold:
        small, large = measure(Path(usual), 1, only), measure(Path(tenfold), 10, only)
        header = ["Job", "Cold, s", "Warm, s", "GB", "Function, s"]
        header += ["×10: warm, s", "×10: GB", "×10: function, s"]
        rows = [(label, *row, *large.get(label, ("–",) * 3)) for label, row in small.items()]
        print_table("Every command", header, rows)
        print_table("Smaller functions", ["Function", "ms"], building_blocks(Path(usual)))


if __name__ == "__main__":
    main(sys.argv[1:])
