"""From a stock-level signal to its portfolios and its long-short return, net of trading costs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from factorzoo.data.files.sources import Input
from factorzoo.data.panels.formation import Formation, open_formation
from factorzoo.data.panels.layout import PanelSpec
from factorzoo.data.series.returns import Returns
from factorzoo.errors import listed, require
from factorzoo.methods.sorts.biases import is_adjusted_price
from factorzoo.methods.sorts.books import long_short
from factorzoo.methods.sorts.breakpoints import Portfolios
from factorzoo.methods.sorts.correlations import spearman
from factorzoo.methods.sorts.holding import Track
from factorzoo.methods.sorts.market import Held, Market
from factorzoo.methods.sorts.options import SortOptions
from factorzoo.methods.sorts.ranking import Ranking, ranked
from factorzoo.numerics.arrays import Floats
from factorzoo.stats.performance import mean_and_sd

# A month of a weekly or daily sort needs returns in this share of its periods.
_WHOLE_MONTH = 0.8


@dataclass(frozen=True, eq=False)
class Sorted:
    """One signal under the chosen design.

    Attributes:
        ranking: Every row that has the signal.
        portfolios: Its universe, sorted.
        track: High less low.
        ic: By period: the rank correlation of the signal with the return.
    """

    ranking: Ranking
    portfolios: Portfolios
    track: Held
    ic: Floats


@dataclass(frozen=True, eq=False)
class LongShort:
    """One signal's monthly long-short return, high less low.

    Attributes:
        returns: Before costs, with those in `.costs`. Weeks and days are compounded.
        ordinary: The same without the extreme stock returns; None if the panel has none.
        ic: By period of the panel: the rank correlation of the signal with the return.
        traded: The mean of the value traded in a month, over that of one leg.
        flat_cost: The cost in % of the value traded; None if costs come from spreads.
        left_out: How many rows, periods or months were left out, by cause.
        adjusted_price: Whether the signal is named as a price that later splits set.
        only_survivors: Whether almost no stock leaves the panel.
    """

    returns: Returns
    ordinary: Returns | None
    ic: Floats
    traded: float
    flat_cost: float | None
    left_out: dict[str, int]
    adjusted_price: bool
    only_survivors: bool


def open_market(
    panel: Input,
    spec: PanelSpec,
    options: SortOptions,
    start: int | None = None,
    end: int | None = None,
) -> Market:
    """Open a panel for sorting. `start` and `end` are the first and last months held."""
    require(
        spec.spread is None or options.trade_cost is None,
        "--spread and --trade-cost both set the cost of trading. Give one.",
    )
    formation = open_formation(panel, spec, min_price=options.min_price, start=start, end=end)
    return Market(formation, options)


def sort_values(market: Market, values: Floats) -> Sorted:
    """Sort on a value for each row."""
    ranking, design = ranked(values, market.bounds), market.design
    portfolios = market.portfolios(market.members(ranking, design), design)
    book = long_short(portfolios, market.stock, market.weights(design))
    ic = spearman(ranking.levels, market.later_levels()[0], market.bounds)
    ic[~portfolios.formed] = np.nan
    return Sorted(ranking, portfolios, market.hold(book)[0], ic)


def omissions(market: Market, found: Sorted) -> dict[tuple[str, str], int]:
    """What one signal's sort left out: counts by item and cause."""
    portfolios, members = found.portfolios, found.portfolios.ranking.counts[:, 0]
    few, periods = members < market.options.min_stocks, f"{market.noun}s"
    return {
        ("rows", "the signal is missing or infinite"): len(market.stock) - len(found.ranking.rows),
        ("rows", "no positive weight"): len(found.ranking.rows) - int(members.sum()),
        (periods, f"under {market.options.min_stocks} stocks"): int(few.sum()),
        (periods, "the breakpoints do not separate the stocks"): int(
            (~few & ~portfolios.formed).sum()
        ),
        (periods, "no stock of a leg has a return"): int(
            (portfolios.formed & np.isnan(found.track.gross)).sum()
        ),
    }


def require_sorted(
    market: Market, names: tuple[str, ...], gross: Floats, most_stocks: int, remedy: str = ""
) -> None:
    """Refuse, with the cause, if no signal has a return. `remedy` is for too few stocks."""
    formation, fewest = market.formation, market.options.min_stocks
    require(
        most_stocks >= fewest,
        f"No {market.noun} of {formation.label} has {fewest} stocks with {listed(names)}"
        f"{' and a positive weight' * bool(market.design.weight)}; the most is {most_stocks}. "
        + (remedy or "Check --id, --month and --timing."),
    )
    require(
        np.isfinite(gross).any(),
        f"{formation.label}: {listed(names)} never separates the stocks into two legs that have "
        "returns. A signal must differ between stocks, and enough stocks must set the breakpoints. "
        "Give factor returns as a file of their own, without --timing.",
    )


def by_month(formation: Formation, values: Floats, gross: Floats) -> Floats:
    """Sums by calendar month of (periods, series); NaN where `gross` lacks much of the month."""
    month = formation.months - formation.months[0]
    periods = np.bincount(month)
    # The panel may start or end within a month.
    periods[[0, -1]] = np.maximum(periods[[0, -1]], np.median(periods))
    sums, held = np.zeros((2, len(periods), values.shape[1]))
    np.add.at(sums, month, np.where(np.isfinite(gross), values, 0.0))
    np.add.at(held, month, np.isfinite(gross))
    return np.where(held >= np.maximum(_WHOLE_MONTH * periods, 1)[:, None], sums, np.nan)


def compounded_by_month(formation: Formation, returns: Floats) -> Floats:
    """(periods, series) of returns as (months, series)."""
    if formation.frequency == "monthly":
        return returns
    with np.errstate(divide="ignore"):
        return np.expm1(by_month(formation, np.log1p(np.maximum(returns, -1)), returns))


def monthly(formation: Formation, names: tuple[str, ...], tracks: Sequence[Track]) -> Returns:
    """Long-short returns by calendar month, with their costs."""
    gross, costs = (np.column_stack([getattr(t, x) for t in tracks]) for x in ("gross", "cost"))
    gross, costs = compounded_by_month(formation, gross), by_month(formation, costs, gross)
    first = int(formation.months[0])
    return Returns(names, first, gross, formation.inputs, costs=Returns(names, first, costs))


def long_short_returns(
    signal: Input, spec: PanelSpec, options: SortOptions, end: int | None = None
) -> LongShort:
    """One stock-level signal as a monthly return, long its high values and short its low ones.

    Args:
        signal: A panel with one characteristic, or with one picked by `::columns=NAME`.
        spec: Its columns and timing.
        options: How to sort it, and what trading costs.
        end: The last month held. No later return is seen.
    """
    market = open_market(signal, spec, options, end=end)
    formation, names = market.formation, market.formation.signals
    require(
        len(names) == 1,
        f"{formation.label} has several signals ({listed(names)}). Pick one: "
        f"{formation.source.spelled('columns', names[0])}.",
    )
    found = sort_values(market, formation.signal(names[0]))
    track = found.track
    require_sorted(market, names, track.gross, int(found.portfolios.ranking.counts.max()))
    left_out = {f"rows: {cause}": count for cause, count in formation.left_out.items()}
    left_out |= {": ".join(key): count for key, count in omissions(market, found).items()}
    traded = by_month(formation, track.traded[:, None], track.gross[:, None])
    return LongShort(
        monthly(formation, names, [track]),
        monthly(formation, names, [track.ordinary]) if track.ordinary else None,
        found.ic,
        float(mean_and_sd(traded)[0][0]),
        market.flat_cost,
        {cause: count for cause, count in left_out.items() if count},
        is_adjusted_price(names[0]),
        market.only_survivors,
    )
