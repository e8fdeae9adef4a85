"""Timing tools that the benchmarks share. Each benchmark prints Markdown tables."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

SHARED = Path(__file__).resolve().parents[2] / "shared" / "data"
JKP = SHARED / "jkp" / "usa_all_factors_monthly_vw_cap.parquet"
OSAP = SHARED / "osap" / "PredictorLSretWide.csv"
FF6 = [
    SHARED / "french" / "F-F_Research_Data_5_Factors_2x3_CSV.zip",
    SHARED / "french" / "F-F_Momentum_Factor_CSV.zip",
]
FF6_OPTIONS = ["--benchmark", FF6[0], "--benchmark", FF6[1]]

# A child's peak memory starts at its parent's, so a small process in between does the measuring.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


class Cost(NamedTuple):
    seconds: float
    gigabytes: float


def best_of(function, repeats=3):
    """The shortest of several runs, in seconds. The first run also serves to warm up."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        function()
        times.append(time.perf_counter() - start)
    return min(times)


def process_cost(*arguments, **environment):
    """Wall time and peak memory of `python ARGUMENTS` in a new process."""
    command = [sys.executable, "-c", _MEASURE, sys.executable, *map(str, arguments)]
    env = {**os.environ, **{name: str(value) for name, value in environment.items()}}
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, env=env).stdout
    seconds, peak = map(float, output.split())
    return Cost(seconds, peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024))


def command_cost(*arguments, **environment):
    """Wall time and peak memory of `factorzoo ARGUMENTS`."""
    return process_cost("-m", "factorzoo", *arguments, **environment)


def print_table(title, header, rows):
    print(f"\n### {title}\n")
    for row in (header, ["---"] * len(header), *rows):
        cells = (f"{c:,.0f}" if isinstance(c, float) and c >= 100 else c for c in row)
        cells = (f"{c:.3g}" if isinstance(c, float) else str(c) for c in cells)
        print("| " + " | ".join(cells) + " |", flush=True)
