"""`factorzoo.walk_forward`."""

from collections.abc import Sequence
from dataclasses import asdict
from itertools import dropwhile
from typing import Any

import numpy as np

from factorzoo.commands.common.backtest import chosen_until
from factorzoo.commands.walk_forward import tables
from factorzoo.commands.walk_forward.inputs import History, read_history
from factorzoo.commands.walk_forward.result import WalkForwardResult
from factorzoo.commands.walk_forward.stability import (
    Grid,
    RunScans,
    StabilitySettings,
    no_stability,
    stability_tables,
)
from factorzoo.data.files.sources import Inputs
from factorzoo.errors import require
from factorzoo.methods.backtest.schedule import Schedule
from factorzoo.methods.evaluation.holding import Year, scan_records
from factorzoo.methods.scan.rescans import Job, Rescan, known_window, rescan_all
from factorzoo.methods.scan.stages import ScanSettings
from factorzoo.numerics.workers import open_workers
from factorzoo.options.table import DEFAULTS, defaults_of
from factorzoo.report.progress import progress_bar
from factorzoo.runs.result import Folder
from factorzoo.runs.running import analysis, given_options, grouped, refuse_given

_OWN_DEFAULTS = defaults_of("walk-forward")


@analysis
def walk_forward(
    zoo: Inputs,
    benchmark: Inputs,
    *,
    factors: str | Sequence[str] | None = None,
    catalog: Inputs | None = None,
    cost: float | None = None,
    start: str | None = None,
    end: str | None = None,
    min_months: int = DEFAULTS["min_months"],
    q: float = DEFAULTS["q"],
    max_size: int = _OWN_DEFAULTS["max_size"],
    train_share: float = DEFAULTS["train_share"],
    max_groups: int = DEFAULTS["max_groups"],
    nw_lags: int | None = None,
    stability: bool = False,
    bootstraps: int | None = None,
    block_months: int | None = None,
    q_grid: Grid | None = None,
    train_share_grid: Grid | None = None,
    seed: int = DEFAULTS["seed"],
    threads: int | None = None,
    cluster: Any = None,
    out: Folder | None = None,
    export: str | Sequence[str] = "",
    progress: bool = True,
) -> WalkForwardResult:
    """Test whether the scan would have helped at the time.

    It repeats the scan each December on what was known then, and holds the result for the next
    twelve months. The anomalies that remain are compared with the removed ones, the whole zoo and
    the benchmark, after any known costs.

    Args:
        zoo: Monthly long-short returns, signed as they are to be held.
        benchmark: One or more inputs with the benchmark's factors.
        factors: The benchmark's columns to use. The default is all.
        catalog: With publication dates, an anomaly enters the first scan on or after its date, and
            series without one are left out and listed.
        cost: The trading cost of each series of the zoo, in % a month. The default is the
            catalog's, or the one that came with the returns.
        start: The first month of every scan. By default each scan takes the window, ending in its
            December, in which complete series have the most returns.
        end: The last month held.
        min_months: The fewest months that a scan may have.
        q: The largest expected false discovery rate of each stage.
        max_size: The largest group tested together. It is below `scan`'s, as there are many scans.
        train_share: The share of each scan's months that sets the prior.
        max_groups: A scan stops before a stage with more groups than this.
        nw_lags: Newey-West lags. The default is ⌊4 (months / 100)^(2/9)⌋.
        stability: Also repeat the last December's scan on resampled months and on a grid of
            settings. The next five options need this one.
        bootstraps: Block-bootstrap scans. The default is 100.
        block_months: The length of their blocks. The default is 12.
        q_grid: The grid's values of q. The default is 0.1 to 0.3, in steps of 0.05.
        train_share_grid: Its training shares. The default is 0.15 to 0.35, in steps of 0.05.
        seed: Seed of the bootstrap.
        threads: Threads to use. The default is one per core.
        cluster: A Dask client or scheduler address, to spread the scans over its workers.
        out: A folder for `report.html`, the tables and `run.json`.
        export: Any of `"latex"`, `"xlsx"`, `"pdf"` and `"png"`, to save tables and figures too.
        progress: Show a progress bar in a terminal or notebook.

    Example:
        >>> import factorzoo
        >>> files = "demo/inputs/zoo.csv", "demo/inputs/benchmark.csv"
        >>> factorzoo.walk_forward(*files, max_size=2).differences.height
        6
    """
    given = {name: value for name, value in given_options().items() if value is not None}
    settings, variations = grouped(ScanSettings, given), grouped(StabilitySettings, given)
    if not stability:
        refuse_given({key: given.get(key) for key in vars(variations)}, "would need --stability")
    history = read_history(zoo, benchmark, factors, catalog, cost, (start, end))
    jobs = _yearly_jobs(history, min_months, start is not None, settings)

    with open_workers(threads, cluster) as workers, progress_bar(progress) as report:

        def run(step: str, jobs: Sequence[Job]) -> list[Rescan]:
            return rescan_all(history.market, jobs, workers, report, step)

        years = _scan_years(history, jobs, run)
        latest = next(year for year in reversed(years) if year.job.columns.size)
        stable, stability_scans = (
            stability_tables(history, latest, variations, run) if stability else no_stability()
        )
    records = scan_records(history.zoo.universe, history.benchmark.universe, years)
    statuses = tables.statuses_table(history, years)
    performance, differences = tables.performance_tables(
        records, history.market.benchmark, years[0].row + 1, nw_lags
    )
    tested = np.concatenate([year.job.columns for year in years])
    held = np.isin(np.arange(history.zoo.universe.size), tested)
    return WalkForwardResult(
        settings={"factors": history.market.factor_names}
        | (asdict(variations) if stability else {}),
        inputs=history.inputs,
        window=(history.month(0), history.month(history.months - 1)),
        left_out=tables.left_out(history, years, statuses, stability_scans),
        performance=performance,
        differences=differences,
        returns=tables.returns_table(history, years, records),
        statuses=statuses,
        scans=tables.scans_table(history, years),
        stability=stable,
        stability_scans=stability_scans,
        **history.zoo.result_fields(held, history.benchmark.series),
    )


def _yearly_jobs(
    history: History, min_months: int, fixed_start: bool, settings: ScanSettings
) -> dict[int, Job]:
    """A job for each December from the first that has something to scan."""
    zoo, known_from = history.market.zoo, history.zoo.universe.known_from
    every = (
        (row, Job(*known_window(zoo, known_from, row, min_months, fixed_start), settings))
        for row in Schedule.each_december(history.zoo.series.months).refits.tolist()
    )
    jobs = dict(dropwhile(lambda pair: not pair[1].columns.size, every))
    chosen = chosen_until(history.zoo.series)
    require(
        len({*chosen, *history.own_factors}) < len(known_from)
        or (jobs and min(jobs) < history.months - 1),
        f"Nothing can be held: these series were chosen on the months up to "
        f"{max(chosen.values(), default='')}, so none of those can test them. Give the whole zoo "
        "that they were chosen from.",
    )
    require(
        jobs and min(jobs) < history.months - 1,
        f"Nothing can be held. A scan needs a December with {min_months} unbroken months of some "
        f"{'published ' if history.zoo.dated else ''}anomaly behind it"
        f"{', from --start on,' if fixed_start else ''} and a month after it, but the data have "
        f"{history.months} months, {history.month(0)} to {history.month(history.months - 1)}. "
        "Lower --min-months, or change the window.",
    )
    return jobs


def _scan_years(history: History, jobs: dict[int, Job], run: RunScans) -> list[Year]:
    outcomes = run(f"{len(jobs)} yearly scans", list(jobs.values()))
    years = [Year(*pair, outcome) for pair, outcome in zip(jobs.items(), outcomes, strict=True)]
    for row, job, outcome in years:
        require(
            not outcome.refusal,
            f"The scan as of {history.month(row)} was refused. {outcome.refusal} "
            "A larger --min-months or another --start changes the early windows.",
        )
        require(
            outcome.stages or not job.columns.size,
            f"--max-groups is below the {len(job.columns)} single anomalies of the scan as of "
            f"{history.month(row)}. Raise it.",
        )
    return years
