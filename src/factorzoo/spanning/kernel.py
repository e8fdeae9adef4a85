"""Walk a range of a stage's groups in lexicographic order, and compute their lfdrs."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.numerics.jit import inlined, kernel
from factorzoo.numerics.lanes import WIDTH, Lanes, load, sqrt, store, total
from factorzoo.numerics.ldl import extend
from factorzoo.spanning.screen import Levels, condition, next_unproven, start_levels
from factorzoo.spanning.terms import (
    COUNT_BITS,
    MEAN,
    MEAN_FORM,
    NO_SCREEN,
    SHIFT,
    SHIFT_FORM,
    SKIP_ODDS,
    VARIANCE,
    WEIGHT,
    Stage,
    Terms,
)


class SingularGroupError(ArithmeticError):
    """The members in `args[0]` are collinear with each other and the benchmark."""


class Lfdrs(NamedTuple):
    """The lfdrs of the groups that were not skipped, and each candidate's smallest."""

    values: Floats
    smallest: Floats
    smallest_group: Ints


class _Rows(NamedTuple):
    """The current group's factorisation, per block of lanes. Shared first members keep theirs."""

    factors: Floats  # (block, member, column, lane), as `extend` wants it
    forms: Floats  # (block, members so far, MEAN_FORM or SHIFT_FORM, lane)
    leftover: Floats  # (block, member, factor, lane): the part of its loadings outside B
    ready: Ints  # (block): how many members' rows are current
    covariance: Floats  # of residuals, from candidate `offset` on
    offset: int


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
    # Made once: Dask's workers hand freed memory back at once, and pay to get it again.
    levels = start_levels(stage.screen if enough < SKIP_ODDS else NO_SCREEN, stage.size)
    return (_lfdrs(stage, levels, ranks.start, ranks.stop, enough) for ranks in ranges)


def _lfdrs(stage: Stage, levels: Levels, start: int, stop: int, enough: float) -> Lfdrs:
    size, count, terms = stage.size, stage.candidates, stage.terms
    group = group_at(start, count, size)
    covariance, offset = stage.covariance, 0
    if covariance is None:
        offset = int(group[0])
        end = group_at(stop - 1, count, size)[0] + 1 if size > 1 else offset
        covariance = stage.residuals[offset:end] @ stage.residuals[offset:].T
    blocks, factors = terms.leftover.shape[:2]
    rows = _Rows(
        np.empty((blocks, size, size + 2, WIDTH)),
        np.repeat(terms.subsets[:, None, :WEIGHT], size + 1, axis=1),
        np.empty((blocks, size, factors, WIDTH)),
        np.zeros(blocks, np.int64),
        covariance,
        offset,
    )
    found = Lfdrs(np.empty(stop - start), np.full(count, np.inf), np.zeros((count, size), np.int64))
    written = _walk(terms, levels, rows, group, enough, found)
    if written < 0:
        raise SingularGroupError(group.tolist())
    return found._replace(values=found.values[:written])


@inlined
def _add_member(terms: Terms, rows: _Rows, block: int, group: Ints, row: int) -> None:
    member, size, factors = group[row], len(group), terms.loadings.shape[1]
    for earlier in range(row):
        residual = rows.covariance[group[earlier] - rows.offset, member - rows.offset]
        covariance = residual + load(rows.leftover, (block, earlier, 0)) * terms.loadings[member, 0]
        for f in range(1, factors):
            covariance += load(rows.leftover, (block, earlier, f)) * terms.loadings[member, f]
        store(rows.factors, (block, row, earlier), covariance)
    for column, moment in ((row, VARIANCE), (size, MEAN), (size + 1, SHIFT)):
        store(rows.factors, (block, row, column), load(terms.alone, (member, block, moment)))
    extend(rows.factors, block, row)
    precision = load(rows.factors, (block, row, row))
    for form in (MEAN_FORM, SHIFT_FORM):
        side = load(rows.factors, (block, row, size + form))
        so_far = load(rows.forms, (block, row, form))
        store(rows.forms, (block, row + 1, form), so_far + side * side * precision)
    for f in range(factors if row < size - 1 else 0):
        outside = load(terms.leftover, (block, f, 0)) * terms.loadings[member, 0]
        for g in range(1, factors):
            outside += load(terms.leftover, (block, f, g)) * terms.loadings[member, g]
        store(rows.leftover, (block, row, f), outside)


@inlined
def _to_the_degrees(root: Lanes, terms: Terms, block: int) -> Lanes:
    """root^ν by repeated squaring, which vectorises where exp and log do not."""
    power = root  # ν − 1 is left: a part that all lanes share, and B's size.
    square, shared, bit = root, terms.degrees - 1, COUNT_BITS
    while shared or bit < terms.subsets.shape[1]:
        if shared & 1:
            power *= square
        if bit < terms.subsets.shape[1]:
            power *= 1.0 + load(terms.subsets, (block, bit)) * (square - 1.0)
        square *= square
        shared >>= 1
        bit += 1
    return power


@inlined
def _odds(terms: Terms, rows: _Rows, group: Ints, enough: float) -> float:
    """The odds that the group is unspanned, or a partial sum once that exceeds `enough`."""
    size, odds = len(group), 0.0
    for block in range(len(rows.ready)):
        for row in range(rows.ready[block], size):
            _add_member(terms, rows, block, group, row)
        rows.ready[block] = size - 1
        ratio = load(rows.forms, (block, size, MEAN_FORM)) * load(terms.subsets, (block, WEIGHT))
        root = sqrt(ratio / load(rows.forms, (block, size, SHIFT_FORM)))
        odds += total(_to_the_degrees(root, terms, block))
        if odds > enough:
            break
    return odds


@inlined
def _advance(group: Ints, candidates: int) -> int:
    """Move to the first group with other leading members; return the first place that changed."""
    size = len(group)
    place = size - 2
    while group[place] == candidates - size + place:
        place -= 1
    group[place] += 1
    for later in range(place + 1, size):
        group[later] = group[later - 1] + 1
    return place


@inlined
def _record(found: Lfdrs, index: int, group: Ints, lfdr: float) -> None:
    found.values[index] = lfdr
    for place in range(len(group)):
        member = group[place]
        if lfdr < found.smallest[member]:
            found.smallest[member] = lfdr
            for other in range(len(group)):
                found.smallest_group[member, other] = group[other]


@kernel
def _walk(
    terms: Terms, levels: Levels, rows: _Rows, group: Ints, enough: float, found: Lfdrs
) -> int:
    """Return how many lfdrs were recorded, or −1 with `group` left at a singular one."""
    size, candidates, screening = len(group), len(terms.alone), len(levels.first_pairs) > 0
    to_go, written, changed, unchanged = len(found.values), 0, 0, 0
    while True:
        if screening:
            for level in range(changed, size - 2):
                condition(levels, level, group[level])
        last = group[size - 1]
        stop = min(candidates, last + to_go)
        to_go -= stop - last
        while last < stop:
            if screening:
                last = next_unproven(levels, size - 2, group[size - 2], last, stop)
                if last == stop:
                    break
            if unchanged < size:
                for block in range(len(rows.ready)):
                    rows.ready[block] = min(rows.ready[block], unchanged)
                unchanged = size
            group[size - 1] = last
            odds = _odds(terms, rows, group, enough)
            if math.isnan(odds):
                return -1
            if odds <= enough:
                _record(found, written, group, 1.0 if odds == math.inf else odds / (1 + odds))
                written += 1
            last += 1
        if to_go == 0:
            return written
        changed = _advance(group, candidates)
        unchanged = min(unchanged, changed)
