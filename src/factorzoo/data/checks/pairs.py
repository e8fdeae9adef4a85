"""What shows only beside a benchmark or a catalog: dates that are off, and missing signs.

The bounds lie just beyond what published long-short returns reach, in any window of 36 months or
more.
"""

from dataclasses import dataclass

import numpy as np

from factorzoo.data.checks.comovement import AFTER, BEFORE, SAME, Bound, Comovement
from factorzoo.numerics.arrays import Bools, Floats, Ints

# A correlation that chance does not give.
_CLEAR = Bound(0.05, 4)
# Small stocks do follow last month's market, by up to 0.78 over 36 months and 0.37 over 360.
# Markets in other time zones follow yesterday's by more.
_MISDATED_MONTHS, _MISDATED_DAYS = Bound(0.2, 6), Bound(0.8, 6)
# The correlation on other dates must exceed that on the same dates by this much.
_MARGIN = 0.2
# Weaker signs count if this many series have them, and this share of the file, and this many for
# each series that does follow a factor on the same dates.
_WEAK_SERIES, _WEAK_SHARE, _WEAK_PER_SOUND = 5, 0.25, 10

# A series wins or loses in its paper's sample if its t-statistic is beyond this.
_DECIDED_T = 1.5
# Losers with a direction of −1 must be this many, and outnumber the contrary cases by this factor.
_FEWEST_LOSERS, _OUTNUMBER = 3, 3
# A few related anomalies may lose together for a decade, but not clearly. Sizes of t, each with
# how many series must lose by that much:
_CLEAR_LOSSES = ((1.5, 8), (2.5, 5), (3.5, 2))


@dataclass(frozen=True)
class Misdating:
    """`series` follow `factor` as it is `periods` later, best of all the first of them.

    `others_agree` if the file's series also follow that factor on their own dates, and
    `other_factors_agree` if they follow other factors on theirs.
    """

    series: Ints
    factor: int
    periods: int
    shifted: float
    unshifted: float
    others_agree: bool
    other_factors_agree: bool


def misdating(moves: Comovement, own: Ints, *, monthly: bool) -> Misdating | None:
    """Whether some of one file's series follow a factor some periods over, rather than at once."""
    size, count = np.abs(moves.correlation[:, own]), moves.count[:, own]
    clear = size > _CLEAR.at(count)
    strong = size > (_MISDATED_MONTHS if monthly else _MISDATED_DAYS).at(count)
    at_once = clear[SAME] & (size[SAME] > np.maximum(size[BEFORE], size[AFTER]))
    many = max(_WEAK_SERIES, _WEAK_SHARE * len(own), _WEAK_PER_SOUND * at_once.any(axis=1).sum())
    for side in sorted((BEFORE, AFTER), key=lambda side: -size[side].max()):
        off = strong[side] & (size[side] > size[SAME] + _MARGIN)
        weakly_off = clear[side] & (size[side] > 2 * size[SAME])
        if monthly and moves.slip == 1 and weakly_off.any(axis=1).sum() >= many:
            off |= weakly_off
        if not off.any():
            continue
        best, factor = np.unravel_index(np.where(off, size[side], 0).argmax(), off.shape)
        rest = np.flatnonzero(off.any(axis=1))
        others = np.arange(off.shape[1]) != factor
        return Misdating(
            series=own[[best, *rest[rest != best]]],
            factor=int(factor),
            periods=(side - SAME) * moves.slip,
            shifted=float(moves.correlation[side, own[best], factor]),
            unshifted=float(moves.correlation[SAME, own[best], factor]),
            others_agree=bool(at_once[:, factor].sum() > weakly_off[:, factor].sum()),
            other_factors_agree=bool(at_once[:, others].sum() > weakly_off[:, others].sum()),
        )
    return None


def unsigned(t: Floats, directions: Floats) -> Bools:
    """The series that lose in their papers' samples, if a direction of −1 explains that.

    `t` is each series' in-sample t-statistic. Signed as published, nearly all are positive.
    """
    losing, winning, negative = t < -_DECIDED_T, t > _DECIDED_T, directions == -1
    explained = losing & negative
    contrary = max((winning & negative).sum(), (losing & (directions == 1)).sum())
    enough = explained.sum() >= max(_FEWEST_LOSERS, _OUTNUMBER * contrary)
    clearly = any((t[negative] < -size).sum() >= count for size, count in _CLEAR_LOSSES)
    return np.asarray(explained & (enough and clearly))
