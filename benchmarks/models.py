"""Time `select` and `combine`: python benchmarks/models.py

The peer is skfolio, which factorzoo does not need: pip install skfolio. All get one BLAS thread.
"""

import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from harness import FF6, JKP, best_of, command_cost, print_table
from skfolio.model_selection import WalkForward, cross_val_predict
from skfolio.moments import ShrunkCovariance
from skfolio.optimization import MeanRisk, ObjectiveFunction
from skfolio.prior import EmpiricalPrior
from threadpoolctl import threadpool_limits

import factorzoo
from factorzoo.methods.selection.stepwise import select_path
from factorzoo.simulation.zoo import simulate_zoo

START, END = "1972-01", "2024-12"


def refit_each(series, benchmark):
    """The usual loop: one regression per candidate and step."""
    picks, months = [], len(series)
    while True:
        design = np.column_stack([np.ones(months), benchmark, series[:, picks]])
        scale = np.linalg.inv(design.T @ design)[0, 0] / (months - design.shape[1])
        t = np.zeros(series.shape[1])
        for j in set(range(len(t))) - set(picks):
            coefficients, squares = np.linalg.lstsq(design, series[:, j])[:2]
            t[j] = abs(coefficients[0]) / np.sqrt(squares[0] * scale)
        if t.max() <= 3:
            return picks
        picks.append(int(t.argmax()))


def time_select(zoo, market):
    series, benchmark = (frame.drop("month").to_numpy() for frame in (zoo, market))
    call = partial(factorzoo.select, zoo, market)
    yearly = []

    def every_december():
        ends = range(120, len(series) + 1, 12)
        yearly[:] = [refit_each(series[:end], benchmark[:end]) for end in ends]

    theirs, result = best_of(every_december, 1), call()
    names = [", ".join(zoo.columns[1 + j] for j in picks) for picks in yearly]
    assert names == [*result.yearly["names"], ", ".join(result.path["name"])]
    one = best_of(partial(refit_each, series, benchmark))
    return [
        ("One selection, on arrays", best_of(partial(select_path, series, benchmark, 100)), one),
        (f"`select`: {len(yearly)} selections, and 200 bootstraps besides", best_of(call), theirs),
    ]


def time_combine(zoo):
    """Long-only maximum Sharpe ratio, with covariances shrunk by half, refitted every year."""
    frame = zoo.to_pandas().set_index("month")
    frame.index = frame.index.astype("datetime64[ns]")
    prior = EmpiricalPrior(covariance_estimator=ShrunkCovariance(shrinkage=0.5))
    model = MeanRisk(objective_function=ObjectiveFunction.MAXIMIZE_RATIO, prior_estimator=prior)
    folds = WalkForward(test_size=12, train_size=60, expand_train=True)
    theirs = best_of(partial(cross_val_predict, model, frame, cv=folds), 2)
    name = f"`combine`: {folds.get_n_splits(frame)} refits, against skfolio"
    return [(name, best_of(partial(factorzoo.combine, zoo)), theirs)]


def time_large(folder):
    world = simulate_zoo(anomalies=5000, months=720)
    zoo, benchmark = folder / "zoo.parquet", folder / "benchmark.parquet"
    world.zoo.write_parquet(zoo)
    world.benchmark.write_parquet(benchmark)
    commands = {"select": ["--benchmark", benchmark], "combine": []}
    return [
        (name, *command_cost(name, zoo, *options, "--out", folder / name))
        for name, options in commands.items()
    ]


def main():
    window = pl.col("month").is_between(pl.lit(START), pl.lit(END))
    zoo = factorzoo.read_returns(JKP).filter(window)
    market = factorzoo.read_returns(FF6[0]).filter(window).select("month", "Mkt-RF")
    with threadpool_limits(1, "blas"):
        rows = [*time_select(zoo, market), *time_combine(zoo)]
    print_table(
        f"JKP's {zoo.width - 1} factors, {START} to {END}",
        ["Task", "Seconds", "Baseline", "Times as fast"],
        [(*row, row[2] / row[1]) for row in rows],
    )
    with tempfile.TemporaryDirectory() as folder:
        large = time_large(Path(folder))
    print_table(
        "5,000 series, 720 months, with the report", ["Command", "Seconds", "Peak GB"], large
    )


if __name__ == "__main__":
    main()
