"""Compiled loops over sets of series. Their arrays are described in `systems.py`."""

import numpy as np

from factorzoo.methods.evaluation.sets import Members
from factorzoo.numerics.arrays import SINGULAR, Floats
from factorzoo.numerics.jit import bare_kernel, inlined
from factorzoo.numerics.lanes import (
    WIDTH,
    absolute,
    keep_loops_rolled,
    load,
    nan_unless_above,
    sqrt,
    store,
    total,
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


@inlined
def _gather_rows(table: Floats, members: Members, first: int, out: Floats) -> None:
    """The table's row for each member of `WIDTH` sets, into (member, column, lane)."""
    keep_loops_rolled()
    for row in range(members.shape[1]):
        for lane in range(WIDTH):
            own = table[np.uint32(members[min(first + lane, len(members) - 1), row])]
            for column in range(len(own)):
                out[row, column, lane] = own[column]


@bare_kernel
def factor_sets(
    matrix: Floats, sides: Floats, members: Members, factors: Floats, totals: Floats
) -> None:
    """Factor one matrix on each set, with a set in each lane.

    `totals` is (entries, sets). It gets b′A⁻¹b for each right-hand side, and then 1/|A|.
    """
    keep_loops_rolled()
    size = members.shape[1]
    for block in range(len(factors)):
        _gather(matrix, members, block * WIDTH, factors, block)
        for row in range(size):
            for side in range(len(totals) - 1):
                for lane in range(WIDTH):
                    member = members[np.uintp(min(block * WIDTH + lane, len(members) - 1)), row]
                    factors[block, row, size + side, lane] = sides[np.uint32(member), side]
        product = zeros() + 1.0
        for row in range(size):
            extend(factors, block, row)
            product *= load(factors, (block, row, row))
        store(totals, (len(totals) - 1, block * WIDTH), product)
        for side in range(len(totals) - 1):
            form = zeros()
            for row in range(size):
                whitened = load(factors, (block, row, size + side))
                form += whitened * whitened * load(factors, (block, row, row))
            store(totals, (side, block * WIDTH), form)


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
def regress_targets(
    factors: Floats, members: Members, covariances: Floats, start: Floats, work: Floats, out: Floats
) -> None:
    """Regress each target on each set, into (entries, targets, sets).

    `start` is (entries, targets): each right-hand side's intercept before the set is added, then
    the residual variance, as a share of the target's own. `out` gets each intercept over the
    residual's standard deviation, and then that deviation. They are NaN if nothing is left.
    """
    size, sides = members.shape[1], len(start) - 1
    for block in range(len(factors)):
        at = block * WIDTH
        _gather_rows(covariances, members, at, work)
        for target in range(covariances.shape[1]):
            variance = zeros() + start[sides, target]
            for row in range(size):
                covariance = load(work, (row, target))
                for earlier in range(row):
                    weight = load(factors, (block, row, earlier))
                    covariance -= weight * load(work, (earlier, target))
                store(work, (row, target), covariance)
                variance -= covariance * covariance * load(factors, (block, row, row))
            sd = sqrt(nan_unless_above(variance, SINGULAR))
            store(out, (sides, target, at), sd)
            for side in range(sides):
                intercept = zeros() + start[side, target]
                for row in range(size):
                    beta = load(work, (row, target)) * load(factors, (block, row, row))
                    intercept -= beta * load(factors, (block, row, size + side))
                store(out, (side, target, at), intercept / sd)


@bare_kernel
def renew_monthly(
    factors: Floats, members: Members, surprises: Floats, months: Floats, work: Floats, out: Floats
) -> None:
    """Each set's sum of returns and of their squares, with its weights renewed before each month.

    A month adds one outer product to the matrix, so the factors are updated in place, a member at
    a time. Their two right-hand sides are the means and ones. `months` has a `_Month` of
    `renewal.py` in each row: each member carries it on from the benchmark and the members before.
    """
    size = members.shape[1]
    for block in range(len(factors)):
        _gather_rows(surprises, members, block * WIDTH, work)
        sums = squares = zeros()
        for month in range(len(months)):
            payoff, invested = zeros() + months[month, 0], zeros() + months[month, 1]
            divisor = zeros() + months[month, 2]
            mean_step, ones_step = zeros() + months[month, 3], zeros() + months[month, 4]
            for row in range(size):
                surprise, precision = load(work, (row, month)), load(factors, (block, row, row))
                mean = load(factors, (block, row, size))
                ones = load(factors, (block, row, size + 1))
                payoff += mean * precision * (mean + surprise)
                invested += mean * precision * ones

                larger = divisor + surprise * precision * surprise
                shrunk = precision / larger
                gain = surprise * shrunk
                mean += mean_step * surprise
                ones += ones_step * surprise
                store(factors, (block, row, row), shrunk * divisor)
                store(factors, (block, row, size), mean)
                store(factors, (block, row, size + 1), ones)
                for later in range(row + 1, size):
                    beta = load(factors, (block, later, row))
                    left = load(work, (later, month)) - beta * surprise
                    store(work, (later, month), left)
                    store(factors, (block, later, row), beta + gain * left)
                mean_step -= gain * mean
                ones_step -= gain * ones
                divisor = larger
            earned = payoff / absolute(invested)
            sums += earned
            squares += earned * earned
        store(out, (0, block * WIDTH), sums)
        store(out, (1, block * WIDTH), squares)
