"""Find stock splits that were left in prices, or in the returns made from them.

Large real moves get rarer as they get larger. Splits instead pile up at a few sizes: the price
falls to a half or a third, or rises tenfold, give or take an ordinary period's move.
"""

from collections.abc import Callable
from math import log
from typing import NamedTuple

import numpy as np

from factorzoo.data.files.sources import Source
from factorzoo.errors import InputError, listed
from factorzoo.numerics.arrays import Bools, Floats

# New shares for each old one. Each group is tested as a whole.
_SPLITS = ((3 / 2,), (2,), (2, 3, 4, 5, 10, 20), (1 / 5, 1 / 10, 1 / 20))
# The chance that one test takes moves that thin out smoothly for a pile.
_FALSE_ALARMS = 0.0015
# How far a move may lie from a split's own size, in logs: this much at least, and at most.
_NARROWEST, _WIDEST = 0.02, 0.16
_SMALLEST_MOVE = 0.2


class LargeMoves(NamedTuple):
    """The returns large enough to be splits or to be compared with them.

    Attributes:
        returns: In decimals. No stock's last return is among them: that may be a delisting.
        market: The median stock's return in each one's period.
        usual: The size of an ordinary move against the market, as a standard deviation.
        name: Gives the stock and period of one of them.
    """

    returns: Floats
    market: Floats
    usual: float
    name: Callable[[int], str]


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
    """Refuse moves that pile up as splits do. If too few do so to be sure, return an alert."""
    sizes = np.log1p(moves.returns) - np.log1p(moves.market)
    widths = np.unique(np.clip([moves.usual, 2 * moves.usual], _NARROWEST, _WIDEST))
    piles = [_pile(sizes, splits, width) for width in widths for splits in _SPLITS]
    chance, members = min(piles, key=lambda pile: pile[0])
    if chance == 1:
        return []
    found = np.flatnonzero(members)
    examples = listed([f"{moves.name(at)} ({moves.returns[at]:+.0%})" for at in found[:3]])
    if chance >= _FALSE_ALARMS:
        return [f"Some moves are the size of a stock split, and were used as given: {examples}."]
    raise InputError(
        f"{source.label} does not seem to be adjusted for splits: {len(found):,} moves are just "
        f"the size of one, such as {examples}, and few are a little smaller or larger. {remedy} "
        + source.if_real("the moves are real")
    )


def _pile(sizes: Floats, splits: tuple[float, ...], width: float) -> tuple[float, Bools]:
    """The moves within `width` of these splits, and the chance of so many beside their neighbours.

    The neighbours are the moves just smaller, those just larger, or those as large in the other
    direction, whichever are most. A penny stock that bounces between two ticks has the last kind.
    """

    def near(shift: float, direction: int = 1) -> Bools:
        centres = (direction * (shift - log(split)) for split in splits)
        return np.asarray(np.any([np.abs(sizes - x) < width for x in centres], axis=0))

    members = near(0)
    if abs(log(splits[0])) - 3 * width < _SMALLEST_MOVE:
        return 1.0, members  # Such a split cannot be told from these stocks' ordinary moves.
    sides = near(2 * width), near(-2 * width), near(0, -1)
    inside, beside = int(members.sum()), max(int((side & ~members).sum()) for side in sides)
    if inside <= 2 * beside:
        return 1.0, members
    from scipy.special import bdtrc

    return float(bdtrc(inside - 1, inside + 2 * beside, 1 / 3)), members
