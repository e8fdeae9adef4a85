"""Prove cheaply that most groups are nowhere near spanned, so that their lfdr is never needed.

The split in which the whole benchmark is unspanned gives a lower bound on a group's odds, and it
needs only the residuals. The walk conditions all later candidates on each member in turn, a vector
of them at a time, so that the last member costs a few multiplications.
"""

import math

import numpy as np

from factorzoo.numerics.arrays import SINGULAR, Floats, Ints
from factorzoo.numerics.jit import inlined
from factorzoo.numerics.lanes import WIDTH, lanes_not_above, load, nan_unless_above, store
from factorzoo.spanning.terms import MEAN, SHIFT, VARIANCE

# A level has the candidates' VARIANCE, MEAN and SHIFT given that many members, then their loadings
# on the next member, and in its last row the slack so far.
_LOADING, _SLACK = 3, 4


def start_levels(screen: Floats, slack: float, size: int) -> Floats:
    """(level, row, candidate), with level 0 filled in. A slack of −∞ proves nothing."""
    levels = np.zeros((max(size - 1, 1), _SLACK + 1, screen.shape[1]))
    levels[0, :_LOADING], levels[0, _SLACK] = screen, slack
    return levels


@inlined
def condition(
    levels: Floats, level: int, member: int, covariances: Floats, start: int, stop: int, out: Ints
) -> int:
    """Give the candidates from `start` to `stop` one more member, and fill the next level.

    After the last level, list in `out` those whose groups may not be skipped, and count them.
    """
    depth, own = np.uintp(level), np.uintp(member)  # Unsigned indices need no check of their sign.
    own_variance = levels[depth, VARIANCE, own]
    precision = 1 / own_variance if own_variance > SINGULAR else np.nan
    own_mean, own_shift = levels[depth, MEAN, own], levels[depth, SHIFT, own]
    slack = levels[depth, _SLACK, 0] + (own_mean * own_mean - own_shift * own_shift) * precision
    at, count = start, 0
    while at < stop:
        covariance = load(covariances, (at,))
        for earlier in range(level):
            covariance -= levels[earlier, _LOADING, own] * load(levels, (earlier, _LOADING, at))
        beta = covariance * precision
        variance = load(levels, (level, VARIANCE, at)) - beta * covariance
        mean = load(levels, (level, MEAN, at)) - beta * own_mean
        shift = load(levels, (level, SHIFT, at)) - beta * own_shift
        if level + 1 < len(levels):
            store(levels, (level, _LOADING, at), covariance * math.sqrt(precision))
            store(levels, (level + 1, VARIANCE, at), variance)
            store(levels, (level + 1, MEAN, at), mean)
            store(levels, (level + 1, SHIFT, at), shift)
            levels[level + 1, _SLACK, 0] = slack
        else:
            margin = slack * nan_unless_above(variance, SINGULAR) + mean * mean
            unproven, last = lanes_not_above(margin, shift * shift), at
            while unproven and last < stop:
                out[count] = last
                count += unproven & 1
                unproven >>= 1
                last += 1
        at += WIDTH
    return count
