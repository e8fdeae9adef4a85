"""Prove cheaply that most groups are nowhere near spanned, so that their lfdr is never needed.

The split in which the whole benchmark is unspanned gives a lower bound on a group's odds, and it
needs only the residuals. The walk conditions all later candidates on each member in turn, a vector
of them at a time, so that the last member costs a few multiplications.
"""

import math
from typing import Any

import numpy as np

from factorzoo.numerics.arrays import SINGULAR, Floats, Ints
from factorzoo.numerics.jit import inlined
from factorzoo.numerics.lanes import WIDTH, Lanes, lanes_not_above, load, nan_unless_above, store

# A level has the three rows of `Screen.at` given that many members, then the candidates' loadings
# on the next member, and in its last row the slack so far.
_VARIANCE, _SUM, _DIFFERENCE, _LOADING, _SLACK = range(5)
# The innermost loop keeps the loadings of this many levels in registers: all, in groups up to six.
_HELD = 4


def start_levels(screen: Floats, slack: float, size: int) -> Floats:
    """(level, row, candidate), with level 0 filled in. A slack of −∞ proves nothing.

    Levels that the groups do not reach keep loadings of zero.
    """
    levels = np.zeros((max(size - 1, _HELD), _SLACK + 1, screen.shape[1]))
    levels[0, :_LOADING], levels[0, _SLACK] = screen, slack
    return levels


@inlined
def _given(moments: Any, member: Any, covariance: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """A variance, sum and difference given a member with this precision, sum and difference."""
    beta = covariance * member[_VARIANCE]
    return (
        moments[_VARIANCE] - beta * covariance,
        moments[_SUM] - beta * member[_SUM],
        moments[_DIFFERENCE] - beta * member[_DIFFERENCE],
    )


@inlined
def _unproven(slack: Any, last: tuple[Lanes, Lanes, Lanes]) -> Any:
    """A bit for each lane whose group may not be skipped."""
    margin = slack * last[_VARIANCE] + last[_SUM] * last[_DIFFERENCE]
    return lanes_not_above(margin, 0.0) | lanes_not_above(last[_VARIANCE], SINGULAR)


@inlined
def _covariances(levels: Floats, first: int, level: int, one: int, row: Floats, at: int) -> Lanes:
    """Of one candidate with a vector of them, given the members of levels `first` to `level`."""
    covariance = load(row, (at,))
    for earlier in range(first, level):
        loading = levels[np.uintp(earlier), _LOADING, np.uintp(one)]
        covariance -= loading * load(levels, (earlier, _LOADING, at))
    return covariance


@inlined
def _one(levels: Floats, level: int, candidate: int) -> tuple[float, float, float]:
    depth, own = np.uintp(level), np.uintp(candidate)  # Unsigned indices need no check of sign.
    return levels[depth, _VARIANCE, own], levels[depth, _SUM, own], levels[depth, _DIFFERENCE, own]


@inlined
def _vector(levels: Floats, level: int, at: int) -> tuple[Lanes, Lanes, Lanes]:
    variance, summed = load(levels, (level, _VARIANCE, at)), load(levels, (level, _SUM, at))
    return variance, summed, load(levels, (level, _DIFFERENCE, at))


@inlined
def open_leaders(levels: Floats, level: int, covariance: Floats, at: int, candidates: int) -> int:
    """A bit for each of the last leaders from `at` on, if it has a group that may not be skipped.

    Few have one. With a leader in each lane, the others cost no work of their own. A large stage
    spends most of its time in this loop.
    """
    variance, summed, difference = _vector(levels, level, at)
    precision = 1.0 / nan_unless_above(variance, SINGULAR)
    slack = levels[level, _SLACK, 0] + summed * difference * precision
    first, second = load(levels, (0, _LOADING, at)), load(levels, (1, _LOADING, at))
    third, fourth = load(levels, (2, _LOADING, at)), load(levels, (3, _LOADING, at))
    found = before_last = 0
    for last in range(at + 1, candidates):
        own = np.uintp(last)
        covariances = _covariances(levels, _HELD, level, last, covariance[own], at)
        covariances -= first * levels[0, _LOADING, own]
        covariances -= second * levels[1, _LOADING, own]
        covariances -= third * levels[2, _LOADING, own]
        covariances -= fourth * levels[3, _LOADING, own]
        moments = _given(_one(levels, level, last), (precision, summed, difference), covariances)
        before_last = before_last << 1 | 1
        found |= _unproven(slack, moments) & before_last
    return found


@inlined
def condition(
    levels: Floats,
    level: int,
    is_last: bool,
    member: int,
    covariances: Floats,
    span: tuple[int, int],
    out: Ints,
) -> int:
    """Give the candidates in a half-open `span` one more member, and fill the next level.

    After the last level, list in `out` those whose groups may not be skipped, and count them.
    """
    variance, summed, difference = _one(levels, level, member)
    precision = 1 / variance if variance > SINGULAR else np.nan
    slack = levels[level, _SLACK, 0] + summed * difference * precision
    (at, stop), count = span, 0
    while at < stop:
        covariance = _covariances(levels, 0, level, member, covariances, at)
        moments = _given(_vector(levels, level, at), (precision, summed, difference), covariance)
        if is_last:
            unproven, last = _unproven(slack, moments), at
            while unproven and last < stop:
                out[count] = last
                count += unproven & 1
                unproven >>= 1
                last += 1
        else:
            store(levels, (level, _LOADING, at), covariance * math.sqrt(precision))
            store(levels, (level + 1, _VARIANCE, at), moments[_VARIANCE])
            store(levels, (level + 1, _SUM, at), moments[_SUM])
            store(levels, (level + 1, _DIFFERENCE, at), moments[_DIFFERENCE])
            levels[level + 1, _SLACK, 0] = slack
        at += WIDTH
    return count
