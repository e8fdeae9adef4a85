"""What is worked out for every signal: its portfolios, and its return in groups of stocks."""

from dataclasses import dataclass, replace

import numpy as np

from factorzoo.methods.sorts.breakpoints import EQUAL, Portfolios
from factorzoo.methods.sorts.design import Design
from factorzoo.methods.sorts.earnings import portfolio_returns
from factorzoo.methods.sorts.inference import Inference
from factorzoo.methods.sorts.market import Market
from factorzoo.methods.sorts.positions import Positions
from factorzoo.methods.sorts.ranking import Indices
from factorzoo.methods.sorts.schedule import is_rare, usual_spacing
from factorzoo.methods.sorts.sorting import (
    RankedSignal,
    Sorted,
    information,
    omissions,
    sort_ranked,
    sort_values,
)
from factorzoo.methods.sorts.strategy import Record, record_of, share_traded_without
from factorzoo.methods.sorts.subsets import DoubleSort, Subset, subsets_of
from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.stats.corrections import critical_t
from factorzoo.stats.performance import mean_and_sd

_RANKS_KEPT, _FEWEST_SAMPLED = 5_000_000, 12


@dataclass(frozen=True, eq=False)
class Quantiles:
    """(periods, portfolios), NaN where one is empty. A discrete signal has `values`."""

    returns: Floats
    ordinary_returns: Floats
    stocks: Floats
    sizes: Floats
    values: Floats


@dataclass(frozen=True)
class Gaps:
    """What one signal's sort had to do without.

    Attributes:
        without_return: The stock-periods sorted that had no return.
        weight_without_return: The mean share of a leg's weight that had none, in the worse leg.
        without_weight: The share of the rows with a signal that had no positive weight.
        without_spread, without_volume: The shares of the value traded that had none.
        weight_stopped: The share of the latest positions in stocks that may have stopped trading.
        spacing: The usual periods between a rare signal's dates; None for any other.
    """

    without_return: int
    weight_without_return: float
    without_weight: float
    without_spread: float
    without_volume: float
    weight_stopped: float
    spacing: int | None


@dataclass(frozen=True, eq=False)
class Overview:
    """One signal. Series are by period, and returns are decimals.

    Attributes:
        design: The market's design, with the side that this signal is held on.
        declared: The direction that the user or a catalog gave it, or 0.
        universe: The return of all the stocks sorted, weighted as the portfolios are.
        stocks: How many those are.
        levels: The signal's `Ranking.levels` in the rows of `sampled_rows`.
        signal: The signal itself, if there was room to keep it for a closer look.
    """

    name: str
    design: Design
    declared: int
    record: Record
    positions: Positions
    ic: Floats
    universe: Floats
    ordinary_universe: Floats
    stocks: Ints
    quantiles: Quantiles
    subsets: list[Subset]
    double_sorts: list[DoubleSort]
    gaps: Gaps
    omissions: dict[tuple[str, str], int]
    levels: Indices
    signal: RankedSignal | None


def sort_on_its_side(
    market: Market, values: Floats, inference: Inference, declared: int = 0, positions: str = "none"
) -> Sorted:
    """Trade a signal in its `declared` direction, or else in reverse if that clearly wins."""
    if declared:
        return sort_values(market, values, replace(market.design, low_wins=declared < 0), positions)
    found = sort_values(market, values, replace(market.design, long_only=False), positions)
    low_wins = bool(inference.t(found.record.gross)[0] < -critical_t(inference.significance))
    design = replace(market.design, low_wins=low_wins)
    if design.long_only:
        return sort_ranked(market, found.ranking, found.portfolios, design, positions)
    if low_wins:
        return replace(found, design=design, record=record_of(market, found.strategy, -1))
    return found


def sampled_rows(market: Market, signals: int) -> tuple[Ints, Ints]:
    """The rows on which signals are compared, and the bounds of their periods among them.

    Those are all periods, or evenly spaced ones if ranks are many.
    """
    rows = np.diff(market.bounds)[: market.formation.realised]
    filled = np.flatnonzero(rows >= market.design.min_stocks)
    wanted = max(_RANKS_KEPT * len(filled) // (signals * int(rows.sum())), _FEWEST_SAMPLED)
    count = min(wanted, len(filled)) if signals > 1 else 0
    periods = filled[np.linspace(0, len(filled) - 1, count).round().astype(np.int64)]
    bounds = np.append(0, rows[periods].cumsum())
    skipped = np.repeat(market.bounds[periods] - bounds[:-1], rows[periods])
    return np.arange(bounds[-1]) + skipped, bounds


def overview(
    market: Market,
    name: str,
    inference: Inference,
    declared: int,
    positions: str,
    sampled: Ints,
    keep: bool,
) -> Overview:
    given = market.signal(name)
    found = sort_on_its_side(market, given, inference, declared, positions)
    portfolios, values = found.portfolios.by_value()
    returns = portfolio_returns(market, portfolios, found.design, universe=True)
    kept, weight_stopped = _to_trade(market, found.strategy.positions, positions)
    return Overview(
        name,
        found.design,
        declared,
        found.record,
        kept,
        information(market, found.ranking, found.portfolios)[:, 0],
        returns[0, :, -1],
        returns[1, :, -1],
        portfolios.ranking.counts.sum(axis=1)[: market.formation.realised],
        Quantiles(returns[0, :, :-1], returns[1, :, :-1], *_members(market, portfolios), values),
        *subsets_of(market, found),
        _gaps(market, found, weight_stopped),
        omissions(market, found),
        found.ranking.levels.take(sampled),
        RankedSignal(given, found.ranking) if keep else None,
    )


def _members(market: Market, portfolios: Portfolios) -> tuple[Floats, Floats]:
    """(periods, portfolios): how many stocks each holds, and their mean size."""

    def by_period(cells: Floats | Ints) -> Floats:
        cells = np.where(portfolios.formed[:, None], cells, 0.0)
        totals = cells.reshape(*portfolios.shares.shape, -1).sum(axis=1)
        return np.where(totals != 0, totals, np.nan)[: market.formation.realised]

    stocks = by_period(portfolios.counts)
    if not market.size_column:
        return stocks, np.full(stocks.shape, np.nan)
    means, counts, _ = portfolios.means(market.numbers(market.size_column), EQUAL)
    return stocks, by_period(np.nan_to_num(means) * counts) / by_period(counts)


def _gaps(market: Market, found: Sorted, weight_stopped: float) -> Gaps:
    formation, costs, strategy = market.formation, market.costs, found.strategy
    kept = market.universe(found.design.weight, False)
    has_signal = found.ranking.levels[: market.bounds[formation.realised]] > 0
    members = has_signal if kept is None else has_signal & kept[: len(has_signal)]
    lost = np.flatnonzero(members & np.isnan(formation.returns[: len(members)]))
    given = found.ranking.counts[:, 0] > 0
    return Gaps(
        int(found.portfolios.sorted_periods[formation.period_of(lost)].sum()),
        max(float(mean_and_sd(strategy.unknown)[0]), 0.0),
        1 - np.count_nonzero(members) / np.count_nonzero(has_signal) if has_signal.any() else 0.0,
        share_traded_without(market, strategy, costs.spread),
        share_traded_without(market, strategy, costs.volume),
        weight_stopped,
        usual_spacing(np.flatnonzero(given)) if is_rare(given) else None,
    )


def _to_trade(market: Market, held: Positions, wanted: str) -> tuple[Positions, float]:
    """The positions to list, and the share of the latest that was in stocks that have stopped.

    The latest are the ones that people trade, so they leave out those that have also left the
    panel. A history of periods that have all passed stays as the record held it.
    """
    period = held.last_period
    latest = held.only(period)
    if not latest.stocks.size or (wanted == "all" and period < market.formation.realised):
        return held, 0.0
    # If the period has passed, it is known which of them came back.
    stopped = market.stopped(period) & np.isnan(market.returns_in(period))
    share = float(np.average(stopped[latest.stocks], weights=np.abs(latest.weights)))
    return (held if wanted == "all" else latest).without(stopped & market.absent(period)), share
