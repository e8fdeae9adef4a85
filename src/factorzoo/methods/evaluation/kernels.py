"""Compiled loops over sets of series. Their arrays are described in `systems.py`."""

import numpy as np

from factorzoo.methods.evaluation.sets import Members
from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.numerics.jit import bare_kernel, inlined
from factorzoo.numerics.lanes import (
    WIDTH,
    absolute,
    keep_loops_rolled,
    load,
    store,
    total,
    where_above,
    zeros,
)
from factorzoo.numerics.ldl import extend


@inlined
def _gather(matrix: Floats, members: Members, first: int, out: Floats, block: int) -> None:
    """Lower triangles of `WIDTH` sets' sub-matrices. Lanes past the end repeat the last set."""
    keep_loops_rolled()
    # A row at a time, so that what the lanes write to stays in the cache.
    for row in range(members.shape[1]):
        for lane in range(WIDTH):
            own = members[min(first + lane, len(members) - 1)]
            covariances = matrix[np.uint32(own[row])]
            for column in range(row + 1):
                out[block, row, column, lane] = covariances[np.uint32(own[column])]


@bare_kernel
def factor_sets(matrix: Floats, sides: Floats, members: Members, factors: Floats) -> None:
    """Factor one matrix on each set, with a set in each lane."""
    keep_loops_rolled()
    size = members.shape[1]
    for block in range(len(factors)):
        _gather(matrix, members, block * WIDTH, factors, block)
        for lane in range(WIDTH):
            index = min(block * WIDTH + lane, len(members) - 1)
            for row in range(size):
                for side in range(factors.shape[2] - size):
                    factors[block, row, size + side, lane] = sides[members[index, row], side]
        for row in range(size):
            extend(factors, block, row)


@bare_kernel
def back_substitute(factors: Floats, solutions: Floats) -> None:
    """Solve each set for the first right-hand side, into (size, sets)."""
    size = factors.shape[1]
    for block in range(len(factors)):
        at = block * WIDTH
        for row in range(size - 1, -1, -1):
            value = load(factors, (block, row, size)) * load(factors, (block, row, row))
            for later in range(row + 1, size):
                value -= load(factors, (block, later, row)) * load(solutions, (later, at))
            store(solutions, (row, at), value)


@bare_kernel
def solve_sub_matrices(factors: Floats, other: Floats, members: Members, out: Floats) -> None:
    """Solve each set for its part of a symmetric matrix, into (blocks, size, size, lanes)."""
    size = members.shape[1]
    for block in range(len(factors)):
        _gather(other, members, block * WIDTH, out, block)
        for row in range(size):
            for column in range(row):
                store(out, (block, column, row), load(out, (block, row, column)))
        for column in range(size):
            for row in range(size):
                value = load(out, (block, row, column))
                for earlier in range(row):
                    weight = load(factors, (block, row, earlier))
                    value -= weight * load(out, (block, earlier, column))
                store(out, (block, row, column), value)
            for row in range(size - 1, -1, -1):
                value = load(out, (block, row, column)) * load(factors, (block, row, row))
                for later in range(row + 1, size):
                    value -= load(factors, (block, later, row)) * load(out, (block, later, column))
                store(out, (block, row, column), value)


@bare_kernel
def sandwiches(weights: Floats, other: Floats, members: Members, work: Floats, out: Floats) -> None:
    """Each set's quadratic form w′Hw, for a symmetric H."""
    for at in range(0, len(out), WIDTH):
        _gather(other, members, at, work, 0)
        form = load(out, (at,))
        for row in range(members.shape[1]):
            weight = load(weights, (row, at))
            inner = 0.5 * weight * load(work, (0, row, row))
            for column in range(row):
                inner += load(weights, (column, at)) * load(work, (0, row, column))
            form += 2.0 * weight * inner
        store(out, (at,), form)


@bare_kernel
def residual_norms(
    weights: Floats, start: Floats, rows: Floats, members: Members, out: Floats
) -> None:
    """The sums of squares and of absolute values of start − w′rows[set], for each set."""
    for index in range(len(members)):
        squares = absolutes = zeros()
        for at in range(0, len(start), WIDTH):
            residual = load(start, (at,))
            for row in range(members.shape[1]):
                residual -= weights[row, index] * load(rows, (members[index, row], at))
            squares += residual * residual
            absolutes += absolute(residual)
        out[0, index] = total(squares)
        out[1, index] = total(absolutes)


@bare_kernel
def stack_forms(
    table: Floats, members: Members, pairs: Ints, work: Floats, totals: Floats, out: Floats
) -> None:
    """Bilinear forms and then 1/|A| on each set, with a matrix in each lane.

    `totals` holds the same for a set's first 0, 1, 2, ... members, and starts with the first of
    those. Rows that a set shares with the one before it are not factored again.
    """
    series, size = len(table), members.shape[1]
    for index in range(len(members)):
        shared = 0
        while index and shared < size and members[index, shared] == members[index - 1, shared]:
            shared += 1
        for row in range(shared, size):
            member = members[index, np.uintp(row)]
            # From the earlier members' rows, which neighbouring sets have left in the cache.
            for column in range(row + 1):
                store(work, (0, row, column), load(table, (members[index, column], member)))
            for side in range(table.shape[1] - series):
                store(work, (0, row, size + side), load(table, (member, series + side)))
            extend(work, 0, row)
            precision = load(work, (0, row, row))
            for pair in range(len(pairs)):
                left = load(work, (0, row, size + pairs[pair, 0])) * precision
                form = left * load(work, (0, row, size + pairs[pair, 1]))
                store(totals, (row + 1, pair), load(totals, (row, pair)) + form)
            store(totals, (row + 1, len(pairs)), load(totals, (row, len(pairs))) * precision)
        for entry in range(len(out)):
            store(out, (entry, index), load(totals, (size, entry)))


@bare_kernel
def ratio_sums(forms: Floats, used: Floats, out: Floats) -> None:
    """Each set's first form over the size of its second, and its square, summed over used lanes."""
    for index in range(out.shape[1]):
        ratio = load(forms, (0, index)) / absolute(load(forms, (1, index)))
        ratio = where_above(load(used, (0,)), 0.0, ratio, 0.0)
        out[0, index], out[1, index] = total(ratio), total(ratio * ratio)
