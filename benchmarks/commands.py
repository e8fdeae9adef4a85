"""Time every command with its report: python benchmarks/commands.py [PART] [--beside CHECKOUT]

usual    Simulated files of the usual size. The default.
tenfold  Ten times that size.
cold     Each command's first run, which compiles its kernels.
real     The publishers' files: the commands that users wait longest for.

A command runs in a new process. Its function runs warm, on the same files, and saves nothing. With
--beside, an older checkout runs the commands that it has, in turns with this one.
"""

import argparse
import compileall
import itertools
import shutil
import tempfile
from functools import partial
from pathlib import Path

from harness import FF6, JKP, OSAP, SHARED, best_of, command_cost, print_table

import factorzoo
from factorzoo.simulation.extracts import simulate_extracts
from factorzoo.simulation.panel import simulate_panel
from factorzoo.simulation.zoo import simulate_zoo

# It stands for the folder of the scan that the same checkout saved last.
SAVED_SCAN = "SAVED_SCAN"


def simulated_jobs(folder, times):
    """Each job's command, first argument and options, on inputs `times` the usual size."""
    world = simulate_zoo(anomalies=153 * times, seed=11)
    files = {name: folder / f"{name}.csv" for name in ("zoo", "benchmark", "catalog", "candidate")}
    for name, path in files.items():
        getattr(world, name).write_csv(path)
    zoo, candidate, panel = files.pop("zoo"), files.pop("candidate"), folder / "panel.parquet"
    simulate_panel(stocks=500 * times, seed=11).write_parquet(panel)
    extracts = simulate_extracts(stocks=150 * times, years=20).write(folder / "extracts")
    six = files["benchmark"]
    models = [f"Six={six}", f"Three={six}::columns=F1,F2,F3"]
    return {
        "`sort`": ("sort", panel, {}),
        "`audit`": ("audit", zoo, {}),
        "`vet`": ("vet", candidate, {"zoo": zoo, **files}),
        "`rank`": ("rank", zoo, files),
        "`scan --max-size 3`": ("scan", zoo, {**files, "max_size": 3}),
        "`evaluate`": ("evaluate", SAVED_SCAN, {}),
        "`walk-forward --max-size 2`": ("walk-forward", zoo, {**files, "max_size": 2}),
        "`robustness --max-size 2`": ("robustness", zoo, {**files, "max_size": 2}),
        "`select`": ("select", zoo, files),
        "`combine`": ("combine", zoo, {"catalog": files["catalog"]}),
        "`compare`": ("compare", None, {"model": models, "test_assets": zoo}),
        "`base-rate`, returns": ("base-rate", zoo, {"catalog": files["catalog"]}),
        "`base-rate`, panel": ("base-rate", panel, {}),
        "`simulate`": ("simulate", None, {"runs": 10_000 * times}),
        "`build-panel`": ("build-panel", extracts.pop("crsp_monthly"), extracts),
        **({"`demo`": ("demo", None, {})} if times == 1 else {}),
    }


def real_jobs():
    window = {"benchmark": FF6, "start": "1985-01", "end": "2024-12"}
    osap = {"catalog": SHARED / "osap" / "SignalDoc.csv"}
    jkp = {"catalog": SHARED / "jkp" / "factor_details.xlsx"}
    return {
        "`scan`, OSAP": ("scan", OSAP, window | osap),
        "`scan`, JKP": ("scan", JKP, window | jkp),
        "`evaluate`, JKP": ("evaluate", SAVED_SCAN, {}),
        "`walk-forward`, JKP": ("walk-forward", JKP, window | jkp),
        "`base-rate`, OSAP": ("base-rate", OSAP, osap),
    }


def arguments_of(first, runs):
    return [] if first is None else [runs / "scan" if first == SAVED_SCAN else first]


def cost_of(job, runs, **environment):
    command, first, options = job
    flags = [
        part
        for name, given in options.items()
        for value in (given if isinstance(given, list) else [given])
        for part in (f"--{name.replace('_', '-')}", value)
    ]
    given = arguments_of(first, runs)
    return command_cost(command, *given, *flags, "--out", runs / command, **environment)


def function_seconds(job, runs, repeats):
    command, first, options = job
    function = getattr(factorzoo, command.replace("-", "_"))
    return best_of(partial(function, *arguments_of(first, runs), **options), repeats)


def older_source(checkout, folder):
    """A copy with its bytecode, as an installed package has. Its kernels are cached there too."""
    source = shutil.copytree(checkout / "src", folder / "older")
    compileall.compile_dir(source, quiet=1)
    return source


def measure(job, folder, older, cold, repeats):
    """Our seconds and GB, the function's seconds, and the older checkout's seconds."""
    ours = partial(cost_of, job, folder / "runs")
    theirs = partial(cost_of, job, folder / "older runs", PYTHONPATH=older)
    compared = older and any(older.glob(f"factorzoo/*/{job[0].replace('-', '_')}/run.py"))
    # Timing the function compiles our kernels too.
    function = "–" if cold else function_seconds(job, folder / "runs", 2)
    if compared and not cold:
        theirs()

    def cache():
        return {"NUMBA_CACHE_DIR": tempfile.mkdtemp(dir=folder)} if cold else {}

    turns = [
        (ours(**cache()), theirs(**cache()).seconds if compared else None) for _ in range(repeats)
    ]
    return *min(now for now, _ in turns), function, min(t for _, t in turns) if compared else None


def search_scores(folder):
    """Milliseconds to score a new signal: on a search that is open, and as a command."""
    search = factorzoo.Search.start(
        folder / "panel.parquet", holdout="2020-01", timing="same-month", out=folder / "search"
    )
    names = (f"signal_{number:02}" for number in itertools.count(1))
    function = best_of(lambda: search.score(next(names)), 5)
    command = min(command_cost("search", "score", folder / "search", next(names)) for _ in range(3))
    return [("`Search.score`", 1000 * function), ("`search score`", 1000 * command.seconds)]


def building_blocks(folder):
    files, scan = (folder / "zoo.csv", folder / "benchmark.csv"), folder / "runs" / "scan"
    lfdrs = factorzoo.load(scan).anomalies["lfdr"].sample(10**6, with_replacement=True)
    calls = {
        "`lfdr` or `splits`, three anomalies, files read": lambda: factorzoo.splits(
            *files, "sim_001,sim_002,sim_003"
        ),
        "`log_evidence`, file read": lambda: factorzoo.log_evidence(files[1], "F1"),
        "`select_efdr`, a million lfdrs": lambda: factorzoo.select_efdr(lfdrs, 0.2),
        "`load`, a scan": lambda: factorzoo.load(scan),
    }
    rows = [(name, 1000 * best_of(call)) for name, call in calls.items()]
    rows += search_scores(folder)
    return [*rows, ("`factorzoo --help`", 1000 * min(command_cost("-h") for _ in range(3)).seconds)]


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument(
        "part", nargs="?", choices=["usual", "tenfold", "cold", "real"], default="usual"
    )
    parser.add_argument("--beside", type=Path, metavar="CHECKOUT")
    parser.add_argument("--only", nargs="+", metavar="COMMAND", help="evaluate needs scan")
    parser.add_argument("--repeats", type=int, default=1)
    asked = parser.parse_args()
    compileall.compile_dir(Path(factorzoo.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as scratch:
        folder, rows = Path(scratch), []
        older = asked.beside and older_source(asked.beside, folder)
        times = 10 if asked.part == "tenfold" else 1
        jobs = real_jobs() if asked.part == "real" else simulated_jobs(folder, times)
        for label, job in jobs.items():
            if not asked.only or job[0] in asked.only:
                *ours, before = measure(job, folder, older, asked.part == "cold", asked.repeats)
                comparison = (before, before / ours[0]) if before else ("–", "–")
                rows.append((label, *ours, *comparison[: 2 * bool(older)]))
        header = ["Job", "Seconds", "GB", "Function, s"] + ["Older, s", "Times as fast"] * bool(
            older
        )
        print_table(f"Commands: {asked.part}", header, rows)
        if asked.part == "usual" and not asked.only:
            print_table("Smaller calls", ["Call", "ms"], building_blocks(folder))


if __name__ == "__main__":
    main()
