"""The tables that describe one signal: what a paper's first table holds."""

from typing import Any

import numpy as np
import polars as pl

from factorzoo.commands.sort.paper.regressions import Terms
from factorzoo.methods.sorts.breakpoints import Portfolios
from factorzoo.methods.sorts.correlations import spearman
from factorzoo.methods.sorts.description import (
    PERCENTILES,
    distribution,
    persistence,
    portfolio_means,
)
from factorzoo.methods.sorts.inference import means_of
from factorzoo.methods.sorts.market import Market
from factorzoo.methods.sorts.overview import Overview
from factorzoo.methods.sorts.ranking import ranked
from factorzoo.methods.sorts.sorting import RankedSignal, buyer_of

_FIGURES = ("mean", "sd", "skewness", *PERCENTILES, "stocks", "coverage", "size_coverage")
_SCHEMAS: dict[str, dict[str, Any]] = {
    "description": dict.fromkeys(_FIGURES, pl.Float64),
    "characteristics": {"variable": pl.String, "portfolio": pl.Int64, "mean": pl.Float64},
    "control_correlations": {"control": pl.String, "correlation": pl.Float64},
    "persistence": {"lag": pl.Int64, "correlation": pl.Float64},
}


def described(
    market: Market,
    one: Overview,
    signal: RankedSignal,
    portfolios: Portfolios,
    controls: Terms,
    traits: list[str],
) -> dict[str, pl.DataFrame]:
    """The four tables, over the periods whose sorts were traded.

    The distribution is that of the values as given: before any lag, and before they were made
    neutral. `traits` are the columns to average by portfolio.
    """
    design, sorts = one.design, buyer_of(market, portfolios, one.design).schedule.sorts
    periods = sorts[(sorts >= 0) & (sorts < market.formation.realised)]
    periods = periods[portfolios.sorted_periods[periods]]
    given = ranking = signal.ranking
    if design.lag or design.neutral:
        given = ranked(market.filtered(signal.values), market.bounds)
    kept = market.universe(design.weight, False)
    figures = distribution(market, given if kept is None else given.among(kept), periods)

    variables = {one.name: given.values} | {name: market.numbers(name) for name in traits}
    placed = portfolios.by_value()[0]
    rows: dict[str, list[tuple[Any, ...]]] = {
        "description": [tuple(figures[name] for name in _FIGURES)],
        "characteristics": [
            (name, place, mean)
            for name, values in variables.items()
            for place, mean in enumerate(portfolio_means(placed, values, periods).tolist(), 1)
            if np.isfinite(mean)
        ],
        "control_correlations": [
            (name, float(means_of(spearman(ranking.levels, other.levels, market.bounds)[periods])))
            for name, other in controls.items()
            if name != one.name
        ],
        "persistence": list(persistence(market, ranking).items()),
    }
    return {
        table: pl.DataFrame(
            [(one.name, *row) for row in rows[table]], {"signal": pl.String, **schema}, orient="row"
        ).fill_nan(None)
        for table, schema in _SCHEMAS.items()
    }
