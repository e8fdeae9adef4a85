"""Prove cheaply that most groups are nowhere near spanned, so that their lfdr is never needed.

The walk conditions all later candidates on each member in turn. The last two members then
cost a handful of multiplications, on the few strongest subsets of the benchmark only.
"""

from typing import NamedTuple

import numpy as np

from factorzoo.numerics.arrays import SINGULAR, Floats
from factorzoo.numerics.jit import inlined
from factorzoo.numerics.lanes import NARROW, any_above, load_narrow, nan_unless_above, sqrt, store
from factorzoo.spanning.terms import LOADING, MEAN, SHIFT, VARIANCE, Screen


class Levels(NamedTuple):
    """The screen's moments given the first 0, 1, 2, ... members of the current group."""

    slack: Floats  # (level, lane)
    alone: Floats  # (level, candidate, row, lane); LOADING is on the level's newest member
    first_pairs: Floats  # level 0, which all threads share
    later_pairs: Floats  # (level − 1, candidate, candidate, lane)


def start_levels(screen: Screen, size: int) -> Levels:
    count = len(screen.alone)
    slack = np.repeat(screen.slack, size, axis=0)
    alone = np.empty((size, count, 4, NARROW))
    alone[0, :, :LOADING] = screen.alone
    return Levels(slack, alone, screen.pairs, np.empty((max(size - 3, 0), count, count, NARROW)))


@inlined
def condition(levels: Levels, level: int, member: int) -> None:
    """Fill the next level: every candidate after `member`, given it too."""
    alone, count = levels.alone, levels.alone.shape[1]
    pairs = levels.first_pairs if level == 0 else levels.later_pairs[level - 1]
    variance = nan_unless_above(load_narrow(alone, (level, member, VARIANCE)), SINGULAR)
    scale = 1.0 / sqrt(variance)
    mean = load_narrow(alone, (level, member, MEAN)) * scale
    shift = load_narrow(alone, (level, member, SHIFT)) * scale
    slack = load_narrow(levels.slack, (level,)) + mean * mean - shift * shift
    store(levels.slack, (level + 1,), slack)
    for i in range(member + 1, count):
        loading = load_narrow(pairs, (member, i)) * scale
        store(alone, (level + 1, i, LOADING), loading)
        for row, own in ((VARIANCE, loading), (MEAN, mean), (SHIFT, shift)):
            store(alone, (level + 1, i, row), load_narrow(alone, (level, i, row)) - loading * own)
    # The deepest level's pairs are each used once, so `next_unproven` makes them in passing.
    if level < len(levels.later_pairs):
        for i in range(member + 1, count):
            loading = load_narrow(alone, (level + 1, i, LOADING))
            for j in range(i + 1, count):
                explained = loading * load_narrow(alone, (level + 1, j, LOADING))
                store(levels.later_pairs, (level, i, j), load_narrow(pairs, (i, j)) - explained)


@inlined
def next_unproven(levels: Levels, level: int, member: int, start: int, stop: int) -> int:
    """The first last member in [start, stop) whose group may not be skipped, else `stop`.

    `member` is the last but one, and `level` the number of members before it.
    """
    alone = levels.alone
    pairs = levels.first_pairs if level == 1 else levels.later_pairs[level - 2]
    precision = 1.0 / nan_unless_above(load_narrow(alone, (level, member, VARIANCE)), SINGULAR)
    mean = load_narrow(alone, (level, member, MEAN))
    shift = load_narrow(alone, (level, member, SHIFT))
    loading = load_narrow(alone, (level, member, LOADING))
    slack = load_narrow(levels.slack, (level,)) + (mean * mean - shift * shift) * precision
    for last in range(start, stop):
        explained = loading * load_narrow(alone, (level, last, LOADING))
        covariance = load_narrow(pairs, (member, last)) - explained
        beta = covariance * precision
        variance = load_narrow(alone, (level, last, VARIANCE)) - beta * covariance
        own_mean = load_narrow(alone, (level, last, MEAN)) - beta * mean
        own_shift = load_narrow(alone, (level, last, SHIFT)) - beta * shift
        margin = slack * nan_unless_above(variance, SINGULAR) + own_mean * own_mean
        if not any_above(margin, own_shift * own_shift):
            return last
    return stop
