"""The models, and the scans to run: one for each model, subperiod and setting."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from factorzoo.commands.common.costs import costs_of
from factorzoo.commands.common.models import NamedInputs, read_models
from factorzoo.commands.common.own_factors import own_factors
from factorzoo.commands.common.spanned import AlphaSettings, held_factors, window_alphas
from factorzoo.commands.robustness.subperiods import Subperiod
from factorzoo.data.catalog import Catalog
from factorzoo.data.files.months import format_span
from factorzoo.data.files.sources import Inputs
from factorzoo.data.series.reading import MAX_FACTORS, read_benchmark
from factorzoo.data.series.returns import Returns
from factorzoo.data.series.window import shared_span
from factorzoo.errors import InputError, require
from factorzoo.methods.scan.rescans import Job
from factorzoo.methods.scan.stages import ScanInput, ScanSettings, check_sample
from factorzoo.methods.verdicts.spanned import WindowAlphas
from factorzoo.numerics.arrays import Bools, Floats
from factorzoo.runs.running import each_once

BENCHMARK = "Benchmark"


@dataclass(frozen=True)
class GridCell:
    """One scan, with the alphas of the series that it tests."""

    model: str
    subperiod: Subperiod
    job: Job
    alphas: WindowAlphas
    negligible: Bools
    net_t: Floats


def all_models(
    benchmark: Inputs | None, factors: str | Sequence[str] | None, model: NamedInputs | None
) -> dict[str, Returns]:
    """The benchmark, if there is one, and then the named models."""
    require(benchmark is not None or factors is None, "--factors picks among those of --benchmark.")
    models = read_models(model)
    if benchmark is not None:
        require(BENCHMARK not in models, f"Name no --model {BENCHMARK} beside --benchmark.")
        models = {BENCHMARK: read_benchmark(benchmark, factors, most=MAX_FACTORS), **models}
    require(models, "No factors were given. Add --model or --benchmark, with a file or with ff6.")
    for name, own in models.items():
        require(
            len(own.names) <= MAX_FACTORS,
            f"The model {name} has {len(own.names)} factors, and a scan takes at most "
            f"{MAX_FACTORS}. Pick some with FILE::columns=A,B.",
        )
    return {name: held_factors(own) for name, own in models.items()}


def all_factors(models: Mapping[str, Returns]) -> Returns:
    """Every model's factors, over the months from when all have begun until the first one ends."""
    spans = {name: own.months_with_all for name, own in models.items()}
    first, last = shared_span(spans.values())
    covered = "; ".join(f"{name} has {format_span(m.first, m.last)}" for name, m in models.items())
    require(first <= last, f"The models' factors have no month in common: {covered}.")
    # In the scan's own order, so that each cell is that scan to the last digit.
    ordered = [own.select(sorted(own.names)).window(first, last) for own in models.values()]
    return Returns(
        tuple(name for own in ordered for name in own.names),
        first,
        np.hstack([own.values for own in ordered]),
        each_once([record for own in ordered for record in own.inputs]),
    )


def plan_cells(
    zoo: Returns,
    models: Mapping[str, Returns],
    catalog: Catalog,
    subperiods: Sequence[Subperiod],
    grid: Sequence[ScanSettings],
    judging: AlphaSettings,
) -> tuple[ScanInput, list[GridCell]]:
    """The returns that all scans draw on, and the scans by model, subperiod and setting."""
    factors = all_factors(models).window(zoo.first, zoo.last)
    cells, ends = [], accumulate(len(own.names) for own in models.values())
    for (name, model), end in zip(models.items(), ends, strict=True):
        own = range(end - len(model.names), end)
        testable = ~np.isin(zoo.names, own_factors(zoo, model))
        for subperiod in subperiods:
            rows = np.arange(subperiod.first, subperiod.last + 1) - zoo.first
            columns = np.flatnonzero(np.isfinite(zoo.values[rows]).all(axis=0) & testable)
            require(
                columns.size,
                f"{zoo.label}: no series is complete in {subperiod.label}. Change --subperiods, or "
                "--start and --end.",
            )
            tested = zoo.select([zoo.names[at] for at in columns]).window(*subperiod)
            alphas = window_alphas(tested, model.window(*subperiod), catalog, judging)
            costs = costs_of(tested, judging.cost, catalog)
            _, net_t = alphas.net(costs.mean, costs.paid)
            negligible = {q: alphas.negligible(q) for q in {settings.q for settings in grid}}
            for settings in grid:
                job = Job(rows, columns, settings, own)
                cells.append(GridCell(name, subperiod, job, alphas, negligible[settings.q], net_t))
                _check_months(cells[-1], len(own))
    return ScanInput(factors.values, zoo.values, factors.names, zoo.names), cells


def refusal(cell: GridCell, reason: str) -> InputError:
    reason = reason.replace("--train-share", "--train-share-grid")
    return InputError(
        f"The scan of {cell.subperiod.label} against {cell.model}, with a training share of "
        f"{cell.job.settings.train_share:g}, was refused. {reason}"
    )


def _check_months(cell: GridCell, factors: int) -> None:
    """Before any scan runs, so that nobody waits for a refusal."""
    job = cell.job
    count = len(job.columns)
    require(job.settings.max_groups >= count, f"--max-groups must be at least {count:,}.")
    try:
        size = min(job.settings.max_size, count)
        check_sample(len(job.rows), job.settings.train_share, factors, size)
    except InputError as error:
        raise refusal(cell, error.with_flags) from None
