"""Open a panel for sorting, and refuse one that cannot be sorted."""

from dataclasses import replace
from functools import cache
from threading import Thread

import numpy as np

from factorzoo.data.files.sources import Source
from factorzoo.data.files.tables import Table, open_table
from factorzoo.data.panels.formation import Formation, form
from factorzoo.data.panels.layout import COUNTRY, PanelSpec, own_metadata
from factorzoo.data.panels.panel import open_panel
from factorzoo.errors import listed, require
from factorzoo.methods.sorts.design import ONE_MARKET, Design, TradingCosts
from factorzoo.methods.sorts.market import Market
from factorzoo.methods.sorts.ranking import ranked
from factorzoo.numerics.arrays import Floats
from factorzoo.options.table import DEFAULTS

# Past this share of the value traded, the median spread would flatter the stocks that have none.
_MOST_WITHOUT_SPREAD = 0.2


def open_market(
    panel: Source,
    spec: PanelSpec,
    design: Design,
    costs: TradingCosts,
    start: int | None = None,
    end: int | None = None,
    horizons: tuple[int, ...] | None = None,
    *,
    needs_signals: bool = True,
) -> Market:
    """`start` and `end` are the first and last months held. No later return is seen."""
    _start_numba()
    table = open_table(panel)
    country = design.country or table.find(COUNTRY)
    country = None if country == ONE_MARKET else country
    if design.is_two_by_three and not design.weight:
        design = replace(design, weight=_sizes(table, spec))
    _check(design, costs)
    fees = costs.borrow_fee if isinstance(costs.borrow_fee, str) else None
    capping = (design.cap_stocks or "").partition("=")[0].strip()
    spec = replace(
        spec,
        weight=design.weight,
        breakpoints=design.breakpoints,
        spread=costs.spread,
        extra=(*spec.extra, *design.neutral, *filter(None, (country, capping, costs.volume, fees))),
    )
    opened = open_panel(table, spec, end=end, needs_signals=needs_signals)
    formation = unfiltered = form(opened, design.min_price, start, end, upcoming=True)
    if opened.spec.unadjusted_price and design.min_price != 0:
        unfiltered = form(opened, 0, start, end, upcoming=True)
    if len(unfiltered.rows) == len(formation.rows):
        unfiltered = formation
    require(
        design.hold == 1 or design.hold < formation.realised,
        f"{formation.label} has returns for {formation.realised} {opened.calendar.noun}s, so with "
        f"--hold {design.hold} nothing would ever be sold, and no cost is known. Lower it.",
    )
    if costs.trade_cost is None:  # A panel may name its own spreads.
        costs = replace(costs, spread=opened.spec.spread)
    design = replace(design, country=country if _has_several(formation, country) else None)
    return Market(formation, unfiltered, design, costs, horizons)


@cache
def _start_numba() -> None:
    """The first kernel takes 0.3 s to load. On another thread, that passes while files are read."""
    Thread(target=ranked, args=(np.arange(2.0), np.array([0, 2]))).start()


def _sizes(table: Table, spec: PanelSpec) -> str:
    """The column that a 2x3 sort is weighted by, if no weights were given."""
    column = spec.size or own_metadata(table).get("size")
    require(column, "--portfolio 2x3 needs --weight, the column of market values.")
    return str(column)


def _has_several(formation: Formation, column: str | None) -> bool:
    codes = formation.groups(column)[0] if column else np.zeros(1)
    return bool(codes.max() > codes.min(where=codes >= 0, initial=codes.max()))


def _check(design: Design, costs: TradingCosts) -> None:
    require(
        design.weight_cap is None or design.weight,
        "--weight-cap needs --weight, the column of market values to cap.",
    )
    require(
        design.cap_stocks is None or design.weight_cap,
        "--cap-stocks needs --weight-cap, the quantile to cap the weights at.",
    )
    require(
        costs.volume or (costs.capital is None and costs.impact == DEFAULTS["impact"]),
        "--capital and --impact need --volume, the column of the mean value traded in a day.",
    )
    require(
        not (design.long_only and costs.borrow_fee),
        "--long-only borrows no stock. Leave out --borrow-fee.",
    )


def require_sorted(market: Market, names: tuple[str, ...], gross: Floats, most_stocks: int) -> None:
    """Refuse, with the cause, if no signal has a return."""
    formation, design = market.formation, market.design
    needs = [listed(names), *design.neutral, *(["a positive weight"] if design.weight else [])]
    late = f" from {design.lag} {market.noun}s before (--lag)" if design.lag else ""
    require(
        most_stocks >= design.min_stocks,
        f"No {market.noun} of {formation.label} has {design.min_stocks} stocks with "
        f"{' and '.join(needs)}{late}; the most is {most_stocks}. If that is all there are, lower "
        "--min-stocks. If not, check --id and --month.",
    )
    if np.isfinite(gross).any():
        return
    require(
        not design.each_june,
        f"{formation.label}: {listed(names)} cannot be sorted at the end of any June that returns "
        "follow. Give --rebalance a number of periods instead.",
    )
    require(
        not design.country,
        f"{formation.label}: {listed(names)} separates the stocks of no country ({design.country}) "
        f"that has {design.min_stocks}. Lower --min-stocks, or sort all countries as one market "
        f"with --country {ONE_MARKET}.",
    )
    apart = f" in more than {listed(design.neutral)}" if design.neutral else ""
    require(
        False,
        f"{formation.label}: {listed(names)} never separates the stocks into two legs that have "
        f"returns. A signal must differ between stocks{apart}, and enough stocks must set the "
        "breakpoints. Give factor returns as a file of their own, without --timing.",
    )


def require_spreads(market: Market, name: str, share_without: float) -> None:
    """Refuse to guess the cost of a signal that trades many stocks without a spread."""
    column = market.costs.spread
    require(
        share_without <= _MOST_WITHOUT_SPREAD or market.costs.trade_cost is not None,
        f"{market.formation.label}: {column} is missing or 0 for {share_without:.0%} of the value "
        f"that {name} trades. Such stocks are mostly small, and cost more than the others. Give a "
        f"full column of spreads, or say what those stocks pay: --spread {column} with "
        "--trade-cost, in % of the value traded.",
    )
