"""Prove cheaply that most groups are nowhere near spanned, so that their lfdr is never needed.

The split in which the whole benchmark is unspanned gives a lower bound on a group's odds, and it
needs only the residuals. The walk conditions all later candidates on each member in turn, a vector
of them at a time, so that the last member costs a few multiplications.
"""

import math
from typing import Any

import numpy as np

from factorzoo.methods.scan.terms import MEAN, SHIFT, VARIANCE
from factorzoo.numerics.arrays import SINGULAR, Floats, Ints
from factorzoo.numerics.jit import inlined
from factorzoo.numerics.lanes import WIDTH, Lanes, lanes_not_above, load, nan_unless_above, store

# A level has the candidates' VARIANCE, MEAN and SHIFT given that many members, then their loadings
# on the next member, and in its last row the slack so far.
_LOADING, _SLACK = 3, 4


def start_levels(screen: Floats, slack: float, size: int) -> Floats:
    """(level, row, candidate), with level 0 filled in. A slack of −∞ proves nothing."""
    levels = np.zeros((max(size - 1, 1), _SLACK + 1, screen.shape[1]))
    levels[0, :_LOADING], levels[0, _SLACK] = screen, slack
    return levels


@inlined
def _given(moments: Any, member: Any, covariance: Lanes) -> tuple[Lanes, Lanes, Lanes]:
    """A variance, mean and shift given a member with this precision, mean and shift."""
    beta = covariance * member[VARIANCE]
    return (
        moments[VARIANCE] - beta * covariance,
        moments[MEAN] - beta * member[MEAN],
        moments[SHIFT] - beta * member[SHIFT],
    )


@inlined
def _slack_with(member: Any, slack: float) -> Any:
    precision, mean, shift = member
    return slack + (mean * mean - shift * shift) * precision


@inlined
def _unproven(slack: Any, last: tuple[Lanes, Lanes, Lanes]) -> int:
    """A bit for each lane whose group may not be skipped."""
    variance, mean, shift = last
    margin = slack * nan_unless_above(variance, SINGULAR) + mean * mean
    return lanes_not_above(margin, shift * shift)  # type: ignore[no-any-return]


@inlined
def _covariances(levels: Floats, level: int, one: int, row: Floats, at: int) -> Lanes:
    """Of one candidate with a vector of them, given the members before this level."""
    covariance = load(row, (at,))
    for earlier in range(level):
        loading = levels[np.uintp(earlier), _LOADING, np.uintp(one)]
        covariance -= loading * load(levels, (earlier, _LOADING, at))
    return covariance


@inlined
def _one(levels: Floats, level: int, candidate: int) -> tuple[float, float, float]:
    depth, own = np.uintp(level), np.uintp(candidate)  # Unsigned indices need no check of sign.
    return levels[depth, VARIANCE, own], levels[depth, MEAN, own], levels[depth, SHIFT, own]


@inlined
def _vector(levels: Floats, level: int, at: int) -> tuple[Lanes, Lanes, Lanes]:
    variance, mean = load(levels, (level, VARIANCE, at)), load(levels, (level, MEAN, at))
    return variance, mean, load(levels, (level, SHIFT, at))


@inlined
def open_leaders(levels: Floats, covariance: Floats, at: int, candidates: int) -> int:
    """A bit for each of the last leaders from `at` on, if it has a group that may not be skipped.

    Few have one. With a leader in each lane, the others cost no work of their own.
    """
    level = len(levels) - 1
    variance, mean, shift = _vector(levels, level, at)
    leaders = 1.0 / nan_unless_above(variance, SINGULAR), mean, shift
    slack = _slack_with(leaders, levels[level, _SLACK, 0])
    found = before_last = 0
    for last in range(at + 1, candidates):
        covariances = _covariances(levels, level, last, covariance[np.uintp(last)], at)
        before_last = before_last << 1 | 1
        moments = _given(_one(levels, level, last), leaders, covariances)
        found |= _unproven(slack, moments) & before_last
    return found


@inlined
def condition(
    levels: Floats, level: int, member: int, covariances: Floats, start: int, stop: int, out: Ints
) -> int:
    """Give the candidates from `start` to `stop` one more member, and fill the next level.

    After the last level, list in `out` those whose groups may not be skipped, and count them.
    """
    variance, mean, shift = _one(levels, level, member)
    precision = 1 / variance if variance > SINGULAR else np.nan
    own = precision, mean, shift
    slack = _slack_with(own, levels[level, _SLACK, 0])
    at, count = start, 0
    while at < stop:
        covariance = _covariances(levels, level, member, covariances, at)
        moments = _given(_vector(levels, level, at), own, covariance)
        if level + 1 < len(levels):
            store(levels, (level, _LOADING, at), covariance * math.sqrt(precision))
            store(levels, (level + 1, VARIANCE, at), moments[VARIANCE])
            store(levels, (level + 1, MEAN, at), moments[MEAN])
            store(levels, (level + 1, SHIFT, at), moments[SHIFT])
            levels[level + 1, _SLACK, 0] = slack
        else:
            unproven, last = _unproven(slack, moments), at
            while unproven and last < stop:
                out[count] = last
                count += unproven & 1
                unproven >>= 1
                last += 1
        at += WIDTH
    return count
