"""Walk a range of a stage's groups in lexicographic order, and compute their lfdrs."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from factorzoo.methods.scan.odds import add_leader, block_odds, given_leaders, start_rows
from factorzoo.methods.scan.screen import condition, open_leaders, start_levels
from factorzoo.methods.scan.terms import Stage, Terms
from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.numerics.jit import bare_kernel
from factorzoo.numerics.lanes import WIDTH, keep_loops_rolled

# Pairs take their last members in runs of this many, whose terms then stay in the cache.
PAIR_RUN = 256
# The screen asks for odds this much higher than it needs, so that rounding skips no group.
_SCREEN_MARGIN = 1.01


class SingularGroupError(ArithmeticError):
    """The members in `args[0]` are collinear with each other and the benchmark."""


class Lfdrs(NamedTuple):
    """The lfdrs of the groups that were not skipped, and each candidate's smallest.

    `steps` counts the work that the screen did not save: a member taken through a block of lanes.
    """

    values: Floats
    smallest: Floats
    smallest_group: Ints
    steps: Ints  # One number, in an array so that the kernel can add to it.


class _Scratch(NamedTuple):
    levels: Floats  # the screen's
    rows: Floats  # the leaders', for each block of lanes
    ready: Ints  # (block): how many leaders' rows are current
    lasts: Ints  # the last members whose groups have not been skipped so far
    odds: Floats  # what the blocks so far add up to, for each of them


def group_at(rank: int, candidates: int, size: int) -> Ints:
    """The group with this position in lexicographic order."""
    later = math.comb(candidates, size) - 1 - rank
    group = []
    for places in range(size, 0, -1):
        low, high = places - 1, candidates
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (middle, high) if math.comb(middle, places) <= later else (low, middle)
        later -= math.comb(low, places)
        group.append(candidates - 1 - low)
    return np.array(group, dtype=np.int64)


def lfdrs_in_ranges(stage: Stage, ranges: Iterable[range], ceiling: float = 1.0) -> Iterator[Lfdrs]:
    """The groups with each range of ranks. lfdrs above `ceiling` may be left out."""
    enough = ceiling / (1 - ceiling) * (1 + 1e-6) + 1e-9 if ceiling < 1 else math.inf
    screen, slack = stage.screen.at(_SCREEN_MARGIN * enough)
    return (_lfdrs(stage, screen, slack, ranks, enough) for ranks in ranges)


def _lfdrs(stage: Stage, screen: Floats, slack: float, ranks: range, enough: float) -> Lfdrs:
    start, stop = ranks.start, ranks.stop
    size, count, terms = stage.size, stage.candidates, stage.terms
    first = group_at(start, count, size)
    # The walk numbers candidates from the first one that it needs.
    offset, covariance = 0, stage.covariance
    if covariance is None:
        offset, leaders = first[0], group_at(stop - 1, count, size)[0] + 1 if size > 1 else 0
        covariance = stage.residuals[offset:leaders] @ stage.residuals[offset:].T
    terms = terms._replace(alone=terms.alone[offset:], loadings=terms.loadings[offset:])
    levels, rows = start_levels(screen[:, offset:], slack, size), start_rows(terms, size)
    values, written, steps = np.empty(stop - start), 0, np.zeros(1, np.int64)
    smallest, groups = np.full(count, np.inf), np.zeros((count, size), np.int64)
    run = PAIR_RUN if size == 2 else count
    for low in range(0, count - offset, run):
        lasts = np.arange(low, low + run + 1)
        scratch = _Scratch(levels, rows, np.zeros(len(rows), np.int64), lasts, np.zeros(run))
        group = first - offset
        found = Lfdrs(values[written:], smallest[offset:], groups[offset:], steps)
        more = _walk(terms, covariance, scratch, group, stop - start, low, enough, found)
        if more < 0:
            raise SingularGroupError((group + offset).tolist())
        written += more
    return Lfdrs(values[:written], smallest, groups + offset, steps)


@bare_kernel
def _walk(
    terms: Terms,
    covariance: Floats,
    scratch: _Scratch,
    group: Ints,
    to_go: int,
    low: int,
    enough: float,
    found: Lfdrs,
) -> int:
    """Of the `to_go` groups from `group` on, record those whose last member is in the run at `low`.

    Return how many were recorded, or −1 with `group` left at a singular one. It is one function
    because each step that is split off takes as long again to compile.
    """
    keep_loops_rolled()
    subsets, leftover, alone, loadings, degrees = terms
    levels, rows, ready, lasts, odds = scratch
    values, smallest, smallest_group, steps = found
    leaders, candidates = len(group) - 1, len(alone)
    written = changed = unchanged = looked_at = 0
    still_open = 0  # A bit for each last leader from `looked_at` on.
    while True:
        # Screen all the groups that have these leaders.
        stop = min(candidates, group[leaders] + to_go)
        to_go -= stop - group[leaders]
        start, stop = max(group[leaders], low), min(stop, low + len(odds))
        count = stop - start
        for level in range(changed, leaders):
            member, is_last = group[level], level == leaders - 1
            if is_last and level and (changed < level or member == looked_at + WIDTH):
                looked_at = member
                still_open = open_leaders(levels, level, covariance, member, candidates)
                if not still_open & 1:  # This leader has no group that is open.
                    count = 0
                    break
            span = (start, stop) if is_last else (member + 1, candidates)
            count = condition(levels, level, is_last, member, covariance[member], span, lasts)

        # Add up the odds of the rest, the strongest subsets first, until they exceed `enough`.
        if count:
            for block in range(len(ready)):
                ready[block] = min(ready[block], unchanged)
            unchanged = leaders
        block = 0
        while count and block < len(ready):
            own, kept = rows[block], 0
            for row in range(ready[block], leaders):
                beta = loadings[group[row]]
                given = given_leaders(alone[group[row], block], beta, covariance, group, own, row)
                add_leader(given, beta, leftover[block], own, row)
            steps[0] += leaders - ready[block] + count
            ready[block] = leaders
            for at in range(count):
                last = group[leaders] = lasts[at]
                beta = loadings[last]
                given = given_leaders(alone[last, block], beta, covariance, group, own, leaders)
                so_far = block_odds(given, own, subsets[block], degrees)
                so_far += odds[at] if block else 0.0
                if math.isnan(so_far):
                    return -1
                lasts[kept], odds[kept] = last, so_far
                kept += so_far <= enough
            block, count = block + 1, kept

        for at in range(count):
            group[leaders] = lasts[at]
            lfdr = values[written] = 1.0 if odds[at] == math.inf else odds[at] / (1 + odds[at])
            written += 1
            for place in range(len(group)):
                if lfdr < smallest[group[place]]:
                    smallest[group[place]] = lfdr
                    for other in range(len(group)):
                        smallest_group[group[place], other] = group[other]
        if not to_go:
            return written

        # Move to the first group with other leaders, past those that are known to have none open.
        changed = leaders - 1
        member = group[changed] + 1
        while changed and member < looked_at + WIDTH and not still_open >> (member - looked_at) & 1:
            passed = candidates - 1 - member
            if not 0 < passed < to_go:
                break
            member, to_go = member + 1, to_go - passed
        group[changed] = member - 1
        while group[changed] == candidates - len(group) + changed:
            changed -= 1
        group[changed] += 1
        for later in range(changed + 1, len(group)):
            group[later] = group[later - 1] + 1
        unchanged = min(unchanged, changed)
