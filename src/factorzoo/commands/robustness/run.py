"""`factorzoo.robustness`."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import polars as pl

from factorzoo.commands.common.costs import costs_of
from factorzoo.commands.common.inputs import catalog_of
from factorzoo.commands.common.models import NamedInputs
from factorzoo.commands.common.spanned import AlphaSettings, facts_of, held_without_suspects
from factorzoo.commands.robustness import tables
from factorzoo.commands.robustness.inputs import all_factors, all_models, plan_cells, refusal
from factorzoo.commands.robustness.result import RobustnessResult
from factorzoo.commands.robustness.subperiods import Subperiods, choose_subperiods
from factorzoo.data.files.months import format_month
from factorzoo.data.files.sources import Inputs
from factorzoo.data.series.reading import read_zoo
from factorzoo.errors import listed, require
from factorzoo.methods.scan.rescans import SettingsGrid, rescan_all
from factorzoo.methods.scan.stages import ScanSettings
from factorzoo.numerics.workers import open_workers
from factorzoo.options.table import DEFAULTS
from factorzoo.report.progress import progress_bar
from factorzoo.runs.result import Folder, left_out_table
from factorzoo.runs.running import analysis, given_options, grouped

# Coarser than the grid of `walk-forward --stability`, since every model and period repeats it.
DEFAULT_GRID = SettingsGrid((DEFAULTS["q"],), (0.15, 0.25, 0.35))
_MOST_SCANS = 1_000


@analysis
def robustness(
    zoo: Inputs,
    benchmark: Inputs | None = None,
    *,
    model: NamedInputs | None = None,
    factors: str | Sequence[str] | None = None,
    catalog: Inputs | None = None,
    start: str | None = None,
    end: str | None = None,
    subperiods: Subperiods | None = None,
    q_grid: str | Sequence[float] | None = None,
    train_share_grid: str | Sequence[float] | None = None,
    max_size: int = DEFAULTS["max_size"],
    max_groups: int = DEFAULTS["max_groups"],
    min_premium: float | None = None,
    cost: float | None = None,
    nw_lags: int | None = None,
    threads: int | None = None,
    cluster: Any = None,
    out: Folder | None = None,
    export: str | Sequence[str] = "",
    progress: bool = True,
) -> RobustnessResult:
    """Repeat the scan, and name the anomalies that hold throughout.

    What a scan leaves depends on its months, its benchmark and its settings. This runs one scan
    for every model, subperiod and setting. An anomaly holds throughout if it remains in all of
    them, and if its alpha has one sign and a |t| above 1.96 in every subperiod under every model,
    after any costs that are known.

    Args:
        zoo: Monthly long-short returns: files, frames, or a name such as `"jkp"`.
        benchmark: One model, called Benchmark. Several inputs join into it.
        model: Models to compare: names such as `"ff6"`, files, `"NAME=FILE"`, or a mapping from
            names to inputs. Each has 1 to 10 factors.
        factors: The columns of `benchmark` to use. The default is all.
        catalog: One or more catalogs, for themes.
        start: The first month. The default window is the months that all series and models share.
        end: The last month.
        subperiods: A number of equal parts, to scan beside the whole window; the default is 2. Or
            all the stretches to scan, as in `"1985:2004,2005:2024"`.
        q_grid: The values of q. The default is 0.2 alone.
        train_share_grid: The training shares. The default is 0.15, 0.25 and 0.35.
        max_size: The largest group tested together.
        max_groups: A scan stops before a stage with more groups than this.
        min_premium: The hurdle that tells `spanned` from `removed`, as in `scan`.
        cost: Each series' trading cost, in % a month. The default is the catalog's, or the one that
            came with the returns.
        nw_lags: Newey-West lags of the alphas. The default is ⌊4 (months / 100)^(2/9)⌋.
        threads: Threads to use. The default is one per core.
        cluster: A Dask client or scheduler address, to spread the scans over its workers.
        out: A folder for `report.html`, the tables and `run.json`.
        export: Any of `"latex"`, `"xlsx"`, `"pdf"` and `"png"`, to save tables and figures too.
        progress: Show a progress bar in a terminal or notebook.

    Example:
        >>> import factorzoo
        >>> files = "demo/inputs/zoo.csv", "demo/inputs/benchmark.csv"
        >>> factorzoo.robustness(*files, max_size=2).scans.height
        9
    """
    judging = grouped(AlphaSettings, given_options())
    given = {name: value for name, value in given_options().items() if value is not None}
    points = grouped(SettingsGrid, asdict(DEFAULT_GRID) | given)
    grid = points.around(ScanSettings(max_size=max_size, max_groups=max_groups))
    models = all_models(benchmark, factors, model)
    series = read_zoo(zoo, next((own.risk_free for own in models.values() if own.risk_free), None))
    entries, every_factor = catalog_of(series, catalog, zoo), all_factors(models)
    series, suspects = held_without_suspects(series, entries)
    chosen = choose_subperiods(subperiods, series, every_factor, start, end)
    count = len(models) * len(chosen) * len(grid)
    require(
        count <= _MOST_SCANS,
        f"The grid has {count:,} scans, and the limit is {_MOST_SCANS:,}. Shorten --q-grid, "
        "--train-share-grid or --subperiods.",
    )
    market, cells = plan_cells(series, models, entries, chosen, grid, judging)

    with open_workers(threads, cluster) as workers, progress_bar(progress) as report:
        jobs = [cell.job for cell in cells]
        outcomes = rescan_all(market, jobs, workers, report, f"{count:,} scans")
    for cell, outcome in zip(cells, outcomes, strict=True):
        if outcome.refusal:
            raise refusal(cell, outcome.refusal)

    statuses = tables.grid_table(series.names, cells, outcomes)
    anomalies = tables.anomalies_table(statuses, entries.of(series.names).select("name", "theme"))
    gappy = anomalies.filter(pl.col("tested") < count)["name"].sort()
    why = f"They have gaps in some subperiod, or are factors of a model: {listed(gappy, 200)}."
    firsts, lasts = zip(*chosen, strict=True)
    return RobustnessResult(
        settings={
            "models": [f"{name} ({', '.join(own.names)})" for name, own in models.items()],
            "subperiods": [":".join(map(format_month, subperiod)) for subperiod in chosen],
            **asdict(points),
        },
        inputs=(*series.inputs, *every_factor.inputs, *entries.inputs),
        window=(format_month(min(firsts)), format_month(max(lasts))),
        left_out=left_out_table(
            [
                ("series untested in some scan", len(gappy), why),
                ("suspect series", len(suspects), f"Found so earlier: {listed(suspects, 200)}."),
            ]
        ),
        anomalies=anomalies,
        grid=statuses,
        scans=tables.scans_table(statuses, cells, outcomes),
        known=facts_of(series, costs_of(series, cost, entries)),
        benchmark_known={
            name: facts for own in models.values() for name, facts in facts_of(own).items()
        },
        suspects=suspects,
    )
