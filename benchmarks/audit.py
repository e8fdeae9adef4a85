"""`audit` beside arch's StepM, and on a large search.

python benchmarks/audit.py [arch] [large]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from arch.bootstrap import StepM
from harness import best_of, command_cost, print_table

import factorzoo
from factorzoo.simulation.trials import simulate_search
from factorzoo.stats.stepdown import DRAWS, search_adjusted


def beside_arch(trials, days):
    frame = simulate_search(trials=trials, days=days, families=trials // 5, sharpe=3).trials
    returns = frame.drop("date").to_numpy(order="c")
    # arch tests losses. Scaled beforehand, its statistic is our t even if it does not studentise.
    losses, survivors = -returns / returns.std(axis=0, ddof=1), []

    def arch(**options):
        test = StepM(np.zeros(days), losses, reps=DRAWS, seed=0, **options)
        test.compute()
        survivors[:] = test.superior_models

    usual, plain = best_of(arch, 2), best_of(lambda: arch(studentize=False))
    ours = best_of(lambda: search_adjusted(returns, 0))
    whole = best_of(lambda: factorzoo.audit(frame, progress=False))
    own = np.flatnonzero(search_adjusted(returns, 0) <= 0.05)
    counts = f"{len(survivors)}, {len(own)}, {len(np.intersect1d(own, survivors))}"
    ratios = usual / ours, plain / ours, usual / whole
    return f"{trials:,} × {days:,}", usual, plain, ours, whole, *ratios, counts


def large():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "trials.parquet")
        simulate_search(trials=10_000, days=2_500, families=10_000).trials.write_parquet(path)
        cost = command_cost("audit", path, "--out", Path(folder, "run"))
    title = "The command with its report, on 10,000 independent trials of 2,500 days"
    print_table(title, ["Seconds", "Peak GB"], [cost])


if __name__ == "__main__":
    chosen = sys.argv[1:] or ["arch", "large"]
    if "arch" in chosen:
        header = ["Trials × days", "StepM", "Unstudentised", "Our step-down", "All of audit()"]
        header += ["StepM / ours", "Unstudentised / ours", "StepM / audit()"]
        print_table(
            f"{DRAWS:,} bootstrap samples, in seconds",
            [*header, "Survivors: theirs, ours, both"],
            [beside_arch(*size) for size in ((200, 1_260), (500, 2_500))],
        )
    if "large" in chosen:
        large()
