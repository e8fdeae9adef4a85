"""The tables of portfolios: single sorts and double sorts. Returns are in %."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from factorzoo.commands.sort.paper.estimates import Estimator
from factorzoo.commands.sort.tables import frame, names_of
from factorzoo.methods.sorts import labels
from factorzoo.methods.sorts.breakpoints import Portfolios
from factorzoo.methods.sorts.earnings import high_less_low, portfolio_returns
from factorzoo.methods.sorts.inference import means_of, stacked
from factorzoo.methods.sorts.market import Market
from factorzoo.methods.sorts.overview import Overview
from factorzoo.methods.sorts.ranking import Ranking
from factorzoo.methods.sorts.sorting import form_portfolios
from factorzoo.methods.sorts.subsets import DoubleSort
from factorzoo.numerics.arrays import Floats

_GROUP_KEYS = dict.fromkeys(("signal", "family", "subset"), pl.String)


def quantiles(found: Sequence[Overview], estimator: Estimator) -> pl.DataFrame:
    """A row per signal and portfolio that ever holds stocks."""
    returns, ordinary, stocks, sizes = (
        np.hstack([getattr(one.quantiles, part) for one in found])
        for part in ("returns", "ordinary_returns", "stocks", "sizes")
    )
    count = returns.shape[1] // len(found)
    excess = returns - np.repeat(stacked([one.universe for one in found]), count, axis=1)
    alpha, alpha_t, _ = estimator.alpha(returns, np.array(True), estimator.benchmark)
    columns = {
        "signal": names_of(found, count),
        "portfolio": np.tile(np.arange(1, count + 1), len(found)),
        "value": np.concatenate([one.quantiles.values for one in found]),
        "mean": 100 * means_of(returns),
        "excess": 100 * means_of(excess),
        "excess_t": estimator.inference.t(excess),
        "alpha": alpha,
        "alpha_t": alpha_t,
        "stocks": means_of(stocks),
        "size": means_of(sizes),
        "periods": np.isfinite(returns).sum(axis=0),
        "ordinary_mean": 100 * means_of(ordinary),
    }
    return _naming_the_model(frame(columns), estimator).filter(pl.col("periods") > 0)


def _naming_the_model(table: pl.DataFrame, estimator: Estimator) -> pl.DataFrame:
    return table.with_columns(model=pl.lit(estimator.benchmark, pl.String))


def by_period(market: Market, found: Sequence[Overview], suspects: Sequence[str]) -> pl.DataFrame:
    """The table `portfolio_returns`. Its last two columns tell any reader what the returns are."""
    returns = np.array([one.quantiles.returns for one in found])
    earns = np.isfinite(returns)
    signal, period, portfolio = np.nonzero(earns)
    names = names_of(found)
    columns = [
        market.formation.labels.gather(period),
        names.gather(signal),
        pl.Series("portfolio", portfolio + 1),
        pl.Series("return", 100 * returns[earns]),
        pl.repeat(market.formation.panel.return_kind, len(signal), eager=True).alias("kind"),
        names.is_in(suspects).gather(signal).alias("suspect"),
    ]
    return pl.DataFrame(columns)


def sort_table(
    one: Overview, ranking: Ranking, portfolios: Portfolios, estimator: Estimator
) -> pl.DataFrame:
    """One signal's portfolios and high less low, with equal weights and, given sizes, by value."""
    market, own = estimator.market, one.design
    designs = {"equal": replace(own, weight=None, weight_cap=None)}
    if value := own.weight or market.size_column:
        designs["value"] = replace(own, weight=value)
    series = []
    for design in designs.values():
        if design.weight == own.weight:
            returns = np.stack([one.quantiles.returns, one.quantiles.ordinary_returns])
            spread = high_less_low(market, portfolios, own, one.record)
        else:
            others = form_portfolios(market, ranking, design).by_value()[0]
            returns = portfolio_returns(market, others, design)
            spread = high_less_low(market, others, design)
        series.append(np.dstack([returns, spread]))
    places = _places(one.quantiles.returns.shape[1])
    rows = [(one.name, weights, place) for weights in designs for place in places]
    keys = pl.DataFrame(rows, ["signal", "weights", "portfolio"], orient="row")
    held = (keys["portfolio"] != labels.HIGH_LESS_LOW).to_numpy()
    return estimator.table(keys, np.dstack(series), held)


def _places(portfolios: int) -> list[str]:
    return [*map(str, range(1, portfolios + 1)), labels.HIGH_LESS_LOW]


def _side_by_side(market: Market, blocks: Sequence[Floats]) -> Floats:
    """From blocks of (2, periods, rows, columns) to (2, periods, series), row after row."""
    periods = market.formation.realised
    return np.dstack([np.empty((2, periods, 0)), *(x.reshape(2, periods, -1) for x in blocks)])


def _each(found: Sequence[Overview]) -> list[tuple[str, DoubleSort]]:
    return [(one.name, double) for one in found for double in one.double_sorts]


def double_sorts(found: Sequence[Overview], estimator: Estimator) -> pl.DataFrame:
    """A row per signal, group and portfolio that ever holds stocks."""
    rows = [
        (name, double.family, group, place, stocks)
        for name, double in _each(found)
        for group, counts in zip(double.rows, double.stocks.tolist(), strict=False)
        for place, stocks in enumerate(counts, 1)
    ]
    schema = {**_GROUP_KEYS, "portfolio": pl.Int64, "stocks": pl.Float64}
    blocks = [double.returns[:, :, : double.groups, :-1] for _, double in _each(found)]
    returns, ordinary = _side_by_side(estimator.market, blocks)
    alpha, alpha_t, _ = estimator.alpha(
        returns, np.array(True), estimator.benchmark if rows else None
    )
    columns = {
        "mean": 100 * means_of(returns),
        "t": estimator.inference.t(returns),
        "alpha": alpha,
        "alpha_t": alpha_t,
        "ordinary_mean": 100 * means_of(ordinary),
    }
    cells = pl.DataFrame(rows, schema, orient="row").hstack(frame(columns))
    return _naming_the_model(cells, estimator).drop_nulls("mean")


def double_sort_table(found: Sequence[Overview], estimator: Estimator) -> pl.DataFrame:
    """Every cell and margin of these signals' double sorts, by every measure."""
    rows, held = [], []
    for name, double in _each(found):
        for at, group in enumerate(double.rows):
            is_difference = double.groups <= at < len(double.rows) - 1
            for place in _places(double.stocks.shape[1]):
                rows.append((name, double.family, group, place))
                held.append(not is_difference and place != labels.HIGH_LESS_LOW)
    keys = pl.DataFrame(rows, {**_GROUP_KEYS, "portfolio": pl.String}, orient="row")
    returns = _side_by_side(estimator.market, [double.returns for _, double in _each(found)])
    if not rows:
        estimator = replace(estimator, models={}, benchmark=None)
    return estimator.table(keys, returns, np.array(held, bool))
