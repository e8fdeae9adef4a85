"""Stream a panel's characteristics through the monthly regressions, one column per thread."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from factorzoo.data.panels.columns import as_array, pieces
from factorzoo.data.panels.keys import Keys
from factorzoo.data.panels.panel import Panel, UsedRows
from factorzoo.errors import listed, require
from factorzoo.methods.baserate.portfolios import Recipe, fit_months
from factorzoo.methods.baserate.slopes import MIN_STOCKS, MonthlySums, Slopes
from factorzoo.methods.sorts.breakpoints import cut, parts_of
from factorzoo.methods.sorts.ranking import ranked
from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.numerics.workers import Threads, Workers

# Typical monthly correlations with the return. Real predictors stay below 0.1.
LEAK_CORRELATION = 0.9
SUSPECT_CORRELATION = 0.3


@dataclass(frozen=True, eq=False)
class PanelSlopes:
    """Estimates in % a month, as months × variables from the month `first` on.

    For sorted portfolios `slope` is the long-short return. `shrinkage` is NaN without folds.
    """

    names: tuple[str, ...]
    first: int
    slope: Floats
    se: Floats
    shrinkage: Floats
    stocks: Ints
    infinite: Ints


class _ByMonth(NamedTuple):
    """The used rows month by month, with their returns and weights in that order."""

    rows: Ints
    bounds: Ints
    returns: Floats
    weights: Floats | None


class _Job(NamedTuple):
    """What all columns share. Plain slopes need no `by_month`."""

    panel: Panel
    sample: UsedRows
    recipe: Recipe
    min_stocks: int
    by_month: _ByMonth | None


def estimate_slopes(
    panel: Panel,
    sample: UsedRows,
    recipe: Recipe,
    workers: Workers,
    *,
    min_stocks: int = MIN_STOCKS,
    fold_seed: int | None = None,
    on_variable: Callable[[int, int], None] = lambda done, total: None,
) -> PanelSlopes:
    """Each variable's monthly slopes. A `fold_seed` adds the cross-validated shrinkage."""
    plain = recipe == Recipe() and sample.weights is None and fold_seed is None
    by_month = None if plain else _by_month(sample, panel.keys, fold_seed)
    job = _Job(panel, sample, recipe, min_stocks, by_month)
    names = tuple(panel.variables)
    if isinstance(workers, Threads) and workers.count > 1:
        workers = Threads(workers.count + 2)  # Some are always waiting for Polars to read.
    outcomes = []
    for outcome in workers.map(_estimate, job, names):
        outcomes.append(outcome)
        on_variable(len(outcomes), len(names))
    fits, shrinkage = zip(*outcomes, strict=True)
    slope, se, stocks, infinite, correlation = (
        np.column_stack([getattr(fit, part) for fit in fits])
        for part in ("slope", "se", "stocks", "infinite", "correlation")
    )
    _check_any_slope(panel, slope, stocks, min_stocks)
    _check_timing(panel, names, correlation)
    return PanelSlopes(names, sample.first, slope, se, np.column_stack(shrinkage), stocks, infinite)


def _by_month(sample: UsedRows, keys: Keys, fold_seed: int | None) -> _ByMonth:
    bounds = np.append(0, np.bincount(sample.month, minlength=sample.months).cumsum())
    bounds = bounds[: sample.months + 1]
    order = keys.by_period(sample.month < sample.months)
    if fold_seed is not None:
        # Seeded by the calendar month, so that folds depend on no other month's data.
        for t in range(sample.months):
            rng = np.random.default_rng([fold_seed, sample.first + t])
            rng.shuffle(order[bounds[t] : bounds[t + 1]])
    weights = None if sample.weights is None else sample.weights[order]
    return _ByMonth(order, bounds, sample.returns[order], weights)


def _estimate(job: _Job, name: str) -> tuple[Slopes, Floats]:
    sample = job.sample
    column = job.panel.keys.read(job.panel.variables[name])
    sums = MonthlySums(sample.months)
    for rows, values, valid in pieces(column):
        sums.add(values, sample.month[rows], sample.returns[rows], valid)
    job.panel.screen.check(column, sums.ends)
    plain = sums.slopes(job.min_stocks)
    if job.by_month is None:
        return plain, np.full(sample.months, np.nan)
    order, bounds, returns, weights = job.by_month
    ordered = as_array(column).take(order).astype(np.float64, copy=False)
    sides = None
    if job.recipe.portfolio != "slope":
        parts = parts_of(job.recipe.portfolio)
        sides = cut(ranked(ordered, bounds), parts, job.min_stocks).sides()
    fits = fit_months(ordered, returns, weights, bounds, job.recipe, job.min_stocks, sides)
    return replace(plain, slope=fits.slope, se=fits.se), fits.shrinkage


def _check_any_slope(panel: Panel, slope: Floats, stocks: Ints, min_stocks: int) -> None:
    names = panel.variables
    require(
        (stocks >= min_stocks).any(),
        f"No month of {panel.label} has {min_stocks} stocks with both a characteristic and the "
        f"return that follows; the most is {stocks.max()}. Check --id, --month and --timing.",
    )
    require(
        np.isfinite(slope).any(),
        f"{panel.label}: in every month all stocks have the same {listed(names)}. Characteristics "
        "must differ between stocks; give factor returns as a file of their own, without --timing.",
    )


def _check_timing(panel: Panel, names: tuple[str, ...], correlation: Floats) -> None:
    """Refuse characteristics that know their return. Those picked by name get more room."""
    limit = LEAK_CORRELATION if panel.source.columns else SUSPECT_CORRELATION
    typical = {
        name: float(np.median(monthly[np.isfinite(monthly)]))
        for name, monthly in zip(names, correlation.T, strict=True)
        if np.isfinite(monthly).any()
    }

    def finding(beyond: float) -> tuple[list[str], str]:
        found = [name for name, value in typical.items() if abs(value) > beyond]
        sizes = (f"{name} has a correlation of {typical[name]:.2f}" for name in found)
        return found, (
            f"under --timing {panel.spec.timing}, {listed(sizes, 20)} with the return that it "
            "should predict. No real predictor is that good"
        )

    leaks, text = finding(limit)
    require(
        not leaks,
        f"{panel.label}: {text}. Correct --timing, or leave out what holds later returns: "
        f"{panel.source.spelled('drop', ','.join(panel.variables[name] for name in leaks))}.",
    )
    suspects, text = finding(SUSPECT_CORRELATION)
    if suspects:
        panel.alert("leaks", f"Check the timing: {text}.")
