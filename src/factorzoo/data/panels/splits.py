"""Find stock splits that were left in prices, or in the returns made from them.

Large real moves get rarer as they get larger. Splits instead pile up at a few sizes: the price
falls to a half or a third, or rises tenfold, give or take an ordinary period's move.
"""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np

from factorzoo.data.files.sources import Source
from factorzoo.errors import InputError, listed
from factorzoo.numerics.arrays import Bools, Floats
from factorzoo.stats import special

# New shares for each old one. Each group is tested as a whole.
_ALL_SIZES = (2, 5 / 2, 3, 4, 5, 6, 7, 8, 10, 12, 15, 20, 25, 30, 40, 50)
_SPLITS = (
    (4 / 3,), (3 / 2,), (2,), (2, 3, 4, 5, 10, 20), (3, 4, 5, 10, 20), (1 / 5, 1 / 10, 1 / 20),
    _ALL_SIZES, tuple(1 / size for size in _ALL_SIZES),
)  # fmt: skip
# The chance that one test takes moves that thin out smoothly for a pile.
_FALSE_ALARMS = 0.0015
# How far a move may lie from a split's own size, in logs: this much at least, and at most.
_NARROWEST, _WIDEST = 0.02, 0.16
_SMALLEST_MOVE = 0.2
# In widths. It is below 1, so that a move of exactly one tick does not lie on a window's edge.
_RISE = 0.9


class LargeMoves(NamedTuple):
    """The returns large enough to be splits or to be compared with them.

    Attributes:
        returns: In decimals. No stock's last return is among them: that may be a delisting.
        market: The median stock's return in each one's period.
        usual: The size of an ordinary move against the market, as a standard deviation.
        name: Gives the stock and period of one of them.
        high_priced: Which of them began at one of the day's highest prices, if that is known.
            Firms split such shares, so among those moves a pile stands out more.
    """

    returns: Floats
    market: Floats
    usual: float
    name: Callable[[int], str]
    high_priced: Bools | None = None


class _Pile(NamedTuple):
    """The `chance` of as many moves within `width` of `centres`, if none were a split."""

    chance: float
    centres: Floats
    width: float


def is_large(returns: Floats) -> Bools:
    return ((returns < -_SMALLEST_MOVE) & (returns > -1)) | (returns > _SMALLEST_MOVE)


def market_and_usual(returns: Floats) -> tuple[Floats, float]:
    """From (periods, some stocks): the `market` of each period, and the `usual` move."""
    known = np.isfinite(returns)
    ordered, counts = np.sort(returns), known.sum(axis=1)
    medians = ordered[np.arange(len(returns)), counts // 2]
    market = np.where(counts >= 5, np.maximum(medians, -0.99), 0.0)
    distances = np.abs(returns - market[:, None])[known]
    # Half of all normal values lie within 0.67 standard deviations.
    return market, float(np.median(distances) / 0.67) if len(distances) else 0.0


def check_splits(moves: LargeMoves, source: Source, remedy: str) -> list[str]:
    """Refuse moves that pile up as splits do. A few, among hardly any others, get an alert."""
    sizes = np.log1p(moves.returns) - np.log1p(moves.market)
    widths = np.unique(np.clip([moves.usual, 2 * moves.usual], _NARROWEST, _WIDEST))
    everything, tests = np.sort(sizes), list(product(_SPLITS, widths))
    piles = [_pile(everything, everything, -np.log(splits), width) for splits, width in tests]
    if moves.high_priced is not None:  # A price often gets that high by rising in the same period.
        dear = np.sort(sizes[moves.high_priced])
        piles += [
            _pile(dear, everything, rise - np.log(splits), width)
            for splits, width in tests
            for rise in (0, _RISE * width)
        ]
    chance, centres, width = min(piles, key=lambda pile: pile.chance)
    if chance == 1:
        return []
    inside = (sizes[:, None] >= centres - width) & (sizes[:, None] < centres + width)
    found = np.flatnonzero(inside.any(axis=1))
    examples = listed([f"{moves.name(at)} ({moves.returns[at]:+.0%})" for at in found[:3]])
    if chance >= _FALSE_ALARMS:
        is_most = 2 * len(found) > np.count_nonzero(np.abs(sizes) >= np.abs(sizes[found]).min() / 2)
        alert = f"Some moves are the size of a stock split, and were used as given: {examples}."
        return [alert] if is_most else []
    raise InputError(
        f"{source.label} does not seem to be adjusted for splits: {len(found):,} moves "
        f"are just the size of one, such as {examples}. Real moves do not pile up so. {remedy} "
        + source.if_real("the moves are real")
    )


def _pile(sizes: Floats, everything: Floats, centres: Floats, width: float) -> _Pile:
    """Test the moves within `width` of these centres. `sizes` are some of `everything`, in order.

    They are compared with the moves just smaller, those just larger, or those as large in the other
    direction, whichever are most. A penny stock that bounces between two ticks has the last kind.
    """

    def near(ordered: Floats, places: Floats) -> int:
        starts, stops = ordered.searchsorted([places - width, places + width])
        return int((stops - starts).sum())

    # Each centre needs room for its neighbours.
    centres = _spaced(centres, 4 * width)
    inside = near(sizes, centres)
    smaller, larger = near(sizes, centres + 2 * width), near(sizes, centres - 2 * width)
    beside = max(smaller, larger, near(everything, -centres))
    among_ordinary_moves = abs(centres[0]) - 3 * width < _SMALLEST_MOVE
    if among_ordinary_moves or inside <= 2 * beside:
        return _Pile(1.0, centres, width)
    # By chance, a move is as likely to lie in the fuller side, or in either if both are empty.
    chance = special.bdtrc(inside - 1, inside + beside, 1 / 2 if beside else 1 / 3)
    return _Pile(float(chance), centres, width)


def _spaced(centres: Floats, room: float) -> Floats:
    kept = [centres[0]]
    for centre in centres[1:]:
        if abs(centre - kept[-1]) >= room:
            kept.append(centre)
    return np.array(kept)
