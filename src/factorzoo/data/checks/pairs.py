"""What shows only beside other series: total returns, dates that are off, and doubled factors.

The bounds lie just beyond what published long-short returns reach, in any window of 36 months or
more. They are Fisher's z of a correlation, a + b / √n, since short windows reach further.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from factorzoo.numerics.arrays import Bools, Floats, Ints

_CELLS_AT_ONCE = 200_000
_LEAST_ROWS = 24
# Sizes of t, each with how many series must lose by that much.
_CLEAR_LOSSES = ((1.5, 8), (2.5, 5), (3.5, 2))
_MARKET = re.compile(
    r"mkt|market|markt|vwret|ewret|sprtrn|s&?p_? ?500|msci|^(rm|e?rm[\W_]*r?f|spx|spy|index)$", re.I
)
_LONG_SHORT = re.compile(
    r"smb|hml|mom|umd|wml|rmw|cma|bab|qmj|liq|rev|size|value|^(me|ia|roe|eg)$", re.I
)


@dataclass(frozen=True, eq=False)
class Comovement:
    """Of each series (rows) with each factor (columns), over the dates that both have.

    The first axis is the factor's date: `slip` periods before the series', the same, and after.
    `error` is the intercept's standard error.
    """

    count: Floats
    correlation: Floats
    slope: Floats
    intercept: Floats
    error: Floats
    slip: int

    @classmethod
    def of(cls, series: Floats, factors: Floats) -> "Comovement":
        """`factors` has `slip` rows more than `series` at each end."""
        slip = (len(factors) - len(series)) // 2
        shifted = np.hstack([factors[: -2 * slip], factors[slip:-slip], factors[2 * slip :]])
        has, f = np.isfinite(shifted), np.nan_to_num(shifted)
        powers, k = np.hstack([has, f, f * f]), f.shape[1]
        width, sums = _CELLS_AT_ONCE // len(series) + 1, []
        for at in range(0, series.shape[1], width):
            x = series.T[at : at + width]
            present = np.isfinite(x)
            if present.all():
                of_factors = np.broadcast_to(powers.sum(axis=0), (len(x), 3 * k))
            else:
                x, of_factors = np.where(present, x, 0), present @ powers
            sums.append(np.hstack([of_factors, x @ powers[:, : 2 * k], (x * x) @ powers[:, :k]]))
        parts = np.vstack(sums).reshape(series.shape[1], 6, 3, -1).transpose(1, 2, 0, 3)
        n, sum_f, sum_ff, sum_x, sum_xf, sum_xx = parts
        with np.errstate(all="ignore"):
            joint = sum_xf - sum_x * sum_f / n
            of_x, of_f = sum_xx - sum_x**2 / n, sum_ff - sum_f**2 / n
            usable = (n >= _LEAST_ROWS) & (of_x > 1e-9 * sum_xx) & (of_f > 1e-9 * sum_ff)
            correlation = np.where(usable, joint / np.sqrt(of_x * of_f), 0)
            slope, n = np.where(usable, joint / of_f, 0), np.maximum(n, 1)
            error = np.sqrt(np.abs(of_x - slope * joint)) / n
        return cls(n, correlation, slope, (sum_x - slope * sum_f) / n, error, slip)

    def bound(self, floor: float, errors: float) -> Floats:
        return np.asarray(np.tanh(floor + errors / np.sqrt(self.count)))


def market_among(factors: Sequence[str], *, beside_a_rate: bool) -> int | None:
    """The factor named like the market, or else the first of a model that has a risk-free rate.

    Values cannot tell: momentum is as volatile, and earns as much.
    """
    first = 0 if beside_a_rate and not _LONG_SHORT.search(factors[0]) else None
    return next((i for i, name in enumerate(factors) if _MARKET.search(name)), first)


def long_only(
    moves: Comovement, own: Ints, factors: Sequence[str], market: int | None
) -> tuple[Bools, int]:
    """Which of one file's series hold the market, as no long-short return does, and that factor.

    High-minus-low beta alone reaches a correlation of 0.95 over 36 months and 0.83 over 360. But
    no zoo has nearly all its series on the market's side, so for a whole file far less will do.
    """
    correlation, held = moves.correlation[1, own], moves.slope[1, own] > 0.4
    # The market's own excess return, given again, needs no question.
    other = (correlation < 0.9999) | (np.abs(moves.intercept[1, own]) > 2e-5)
    held &= other
    close = held & (correlation > moves.bound(0.95, 6)[1, own])
    judged = max(int((moves.count[1, own] >= _LEAST_ROWS).any(axis=1).sum()), 1)
    many = judged >= 20
    follow = held & (correlation > (moves.bound(0.2, 1) if many else moves.bound(0.3, 3))[1, own])
    if market is None:
        # Without a name to go by, only a file that is all one factor's will do.
        unknown = np.array([not _LONG_SHORT.search(name) for name in factors])
        alike = follow & unknown & (correlation > 0.7) & (np.abs(moves.slope[1, own] - 1) < 0.6)
        market = int(alike.sum(axis=0).argmax())
        return np.full(len(own), alike[:, market].sum() >= max(5, 0.8 * judged)), market
    most = (
        follow[:, market].sum() >= max(3, (0.7 if many else 0.8) * judged)
        or 2 * close[:, market].sum() > judged
    )
    most |= close[:, market].any() and (held & (correlation > 0.3))[:, market].sum() >= 0.8 * judged
    apart = (moves.count[1, own] >= _LEAST_ROWS) & (moves.slope[1, own] < 0.2)
    # Among long-short returns, a few that load on the market count only if they look like total
    # returns in all else: a beta near 1, and an intercept that the risk-free rate could explain.
    paid = moves.intercept[1, own] > 2 * moves.error[1, own]
    stray = (
        close & paid & (np.abs(moves.slope[1, own] - 1) < 0.4) & (moves.intercept[1, own] < 0.01)
    )
    # Nor do they count where loadings of all sizes are common, so that they do not stand apart.
    stray &= ((moves.slope[1, own] < 0.6) & (np.abs(correlation) > 0.5)).sum(axis=0) < 0.2 * judged
    return (other & ~apart if most else stray)[:, market], market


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
    """Whether some of one file's series follow a factor some periods over, rather than at once.

    Small stocks do follow last month's market, by up to 0.78 over 36 months and 0.37 over 360.
    Markets in other time zones follow yesterday's by more.
    """
    size = np.abs(moves.correlation[:, own])
    clear = size > moves.bound(0.05, 4)[:, own]
    at_once = clear[1] & (size[1] > np.maximum(size[0], size[2]))
    for side in sorted((0, 2), key=lambda side: -size[side].max()):
        off = (size[side] > size[1] + 0.2) & (
            size[side] > moves.bound(0.2 if monthly else 0.8, 6)[side, own]
        )
        weakly_off = clear[side] & (size[side] > 2 * size[1])
        many = max(5, len(own) / 4, 10 * at_once.any(axis=1).sum())
        if monthly and moves.slip == 1 and weakly_off.any(axis=1).sum() >= many:
            off |= weakly_off
        if off.any():
            best, factor = np.unravel_index(np.where(off, size[side], 0).argmax(), off.shape)
            rest = np.flatnonzero(off.any(axis=1))
            others = np.arange(off.shape[1]) != factor
            return Misdating(
                own[[best, *rest[rest != best]]],
                int(factor),
                (side - 1) * moves.slip,
                float(moves.correlation[side, own[best], factor]),
                float(moves.correlation[1, own[best], factor]),
                bool(at_once[:, factor].sum() > weakly_off[:, factor].sum()),
                bool(at_once[:, others].sum() > weakly_off[:, others].sum()),
            )
    return None


def unsigned(t: Floats, directions: Floats) -> Bools:
    """The series that lose in their papers' samples, if a direction of −1 explains that.

    `t` is each series' in-sample t-statistic. Signed as published, nearly all are positive.
    """
    losing, winning = t < -1.5, t > 1.5
    low, high = directions == -1, directions == 1
    explained = (losing & low).sum() >= max(3, 3 * (winning & low).sum(), 3 * (losing & high).sum())
    # A few related anomalies may lose together for a decade, but not clearly.
    clearly = any((t[low] < -size).sum() >= count for size, count in _CLEAR_LOSSES)
    return np.asarray(losing & low & (explained and clearly))
