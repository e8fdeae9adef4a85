"""`combine`: the weights to hold now, and the record of the same rule."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
import polars as pl

from factorzoo.commands.combine import changes, tables
from factorzoo.commands.combine.result import CombineResult
from factorzoo.commands.common.costs import costs_of
from factorzoo.commands.common.inputs import catalog_of, zoo_against
from factorzoo.commands.common.models import (
    NamedInputs,
    main_benchmark,
    model_fits,
    no_fits,
    read_models,
    with_benchmark,
)
from factorzoo.commands.common.record import (
    Calendar,
    implausible,
    record_table,
    reported_months,
    series_left_out,
)
from factorzoo.data.files.months import format_month
from factorzoo.data.files.sources import Inputs
from factorzoo.data.series.returns import Returns
from factorzoo.errors import require
from factorzoo.methods.combination.history import Sizing, Universe, Walk
from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.numerics.threads import one_blas_thread
from factorzoo.options.table import DEFAULTS
from factorzoo.runs.result import Folder, left_out_table
from factorzoo.runs.running import analysis
from factorzoo.stats.alphas import MIN_MONTHS


@analysis
@one_blas_thread()
def combine(
    zoo: Inputs,
    *,
    catalog: Inputs | None = None,
    cost: float | None = None,
    target_volatility: float = DEFAULTS["target_volatility"],
    max_weight: float | None = None,
    previous: "Folder | CombineResult | None" = None,
    benchmark: Inputs | None = None,
    factors: str | Sequence[str] | None = None,
    model: NamedInputs | None = None,
    start: str | None = None,
    end: str | None = None,
    test_start: str | None = None,
    nw_lags: int | None = None,
    out: Folder | None = None,
    export: str | Sequence[str] = "",
) -> CombineResult:
    """Give the weights to hold now, and the walk-forward record of the same rule.

    The rule takes the published series that are live and have 60 months, 36 of them in the last
    120. It favours high Sharpe ratios after costs and low correlations, and never shorts a series:
    it maximises v′(S − cost/σ) − ½v′Cv over v ≥ 0, and holds v/σ at the target volatility. The
    record refits it each December, beside equal weights on the same series.

    Args:
        zoo: Monthly long-short returns, signed as they would be held: files, frames, or `"osap"`.
        catalog: Publication dates, costs and themes, by name.
        cost: The trading cost of each series, in % a month. The default is the catalog's, or the
            one that `sort` measured.
        target_volatility: The volatility to aim at, in % a month.
        max_weight: The largest weight on one series, per unit of capital.
        previous: An earlier result or its folder, to list what has changed.
        benchmark: Factors to measure the record's alpha against. They do not move the weights.
        factors: The benchmark columns to use. The default is all.
        model: More models to measure it against, side by side.
        start: The first month of data, as `YYYY-MM`. The default is the zoo's first.
        end: The last month, at which the weights are set. The default is the zoo's last.
        test_start: The first month of the record. Its weights use all earlier data.
        nw_lags: Newey-West lags for the alphas. The default is ⌊4 (months / 100)^(2/9)⌋.
        out: A folder for the report and the tables.
        export: Any of `"latex"`, `"xlsx"`, `"pdf"` and `"png"`, to write to `out` too.

    Raises:
        InputError: If the data or the settings cannot be used.

    Example:
        >>> import factorzoo
        >>> result = factorzoo.combine("demo/inputs/zoo.csv", cost=0.05, max_weight=0.05)
        >>> result.weights["weight"].max() <= 0.05
        True
    """
    earlier, named = changes.earlier_run(previous), read_models(model)
    base = main_benchmark(benchmark, factors, named)
    series, models = zoo_against(zoo, base), with_benchmark(named, base)
    known = catalog_of(series, catalog, zoo)
    series = reported_months(series, start, end)
    calendar = Calendar.of(series, known, test_start)
    costs = costs_of(series, cost, known)
    universe = Universe(series.percent, costs.by_period, calendar.known_from)
    sizing = Sizing(target_volatility, max_weight)

    book = universe.book(len(series.values) - 1)
    omitted = series_left_out(series.names, tables.notes(series, universe))
    require(
        book.columns.size,
        f"{series.label}: no series can be held in {format_month(series.last)} "
        f"({'; '.join(reason for *_, reason in omitted)}). Give a longer history, or check "
        "--start, --end and the catalog's dates.",
    )
    past = Walk.of(universe, calendar.decembers, sizing)
    held = calendar.held(past.combined.gross)
    months, strategies = series.months[held], {"combined": past.combined, "equal": past.equal}
    net = {name: own.net[held] for name, own in strategies.items()}
    now = book.weights(*sizing)
    weights = tables.weights(series, known, universe, book, now, tables.record_gains(past, held))
    ever = past.combined.weights.any(axis=0) | (universe.spread(book, now) > 0)
    return CombineResult(
        settings={"model": list(named) or None},
        inputs=(*(r for own in (series, *models.values()) for r in own.inputs), *known.inputs),
        window=(format_month(series.first), format_month(series.last)),
        left_out=left_out_table(
            [*omitted, ("returns", past.combined.missing, "missing while held, so 0")]
        ),
        weights=weights,
        returns=tables.returns(months, strategies, held),
        record=record_table(months, net),
        costs=tables.costs(strategies, held),
        history=tables.history(series, past),
        models=_alphas(net, months, models, nw_lags),
        changes=changes.table(earlier, weights, format_month(series.last)),
        previous=None if earlier is None else changes.description(earlier),
        volatility=book.risk(now * book.volatility),
        dated=calendar.dated,
        suspects=tuple(compress(series.names, ever & implausible(series.values))),
    )


def _alphas(
    net: dict[str, Floats], months: Ints, models: dict[str, Returns], nw_lags: int | None
) -> pl.DataFrame:
    if len(months) < MIN_MONTHS:
        return no_fits()
    earned = Returns(tuple(net), int(months[0]), np.column_stack(list(net.values())) / 100)
    return model_fits(earned, models, nw_lags)
