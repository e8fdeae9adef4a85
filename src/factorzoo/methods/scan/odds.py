"""A group's odds of being unspanned, with one subset B of the benchmark in each vector lane.

Groups that differ only in their last member share their leaders. Each leader has a row, which is
about its innovation: what is left of it given B and the leaders before it, at unit variance.
"""

import numpy as np

from factorzoo.methods.scan.terms import (
    COUNT_BITS,
    MEAN,
    MEAN_FORM,
    SHIFT,
    SHIFT_FORM,
    VARIANCE,
    WEIGHT,
    Terms,
)
from factorzoo.numerics.arrays import SINGULAR, Floats, Ints, aligned
from factorzoo.numerics.jit import inlined
from factorzoo.numerics.lanes import WIDTH, Lanes, load, nan_unless_above, sqrt, store, total, zeros

# A row starts with the two forms of the leaders before it. Then come the innovation's mean and
# shift, and its covariance with the candidate seen last. That covariance is a weighted sum of the
# candidate's loadings and of its residual covariances with the leaders: the weights end the row.
_MEAN, _SHIFT, _COVARIANCE, _WEIGHTS = range(2, 6)

Given = tuple[Lanes, Lanes, Lanes]


def start_rows(terms: Terms, size: int) -> Floats:
    """(block, leader, entry, lane), with the forms of B alone."""
    blocks, factors = terms.leftover.shape[:2]
    rows = aligned(np.zeros((blocks, size, _WEIGHTS + factors + size, WIDTH)))
    rows[:, 0, :WEIGHT] = terms.subsets[:, :WEIGHT]
    return rows


@inlined
def given_leaders(
    alone: Floats, loadings: Floats, covariances: Floats, group: Ints, rows: Floats, leaders: int
) -> Given:
    """The next member's variance, mean and shift, given B and the group's first `leaders`.

    The variance is NaN if nothing is left of it.
    """
    variance, mean, shift = load(alone, (VARIANCE,)), load(alone, (MEAN,)), load(alone, (SHIFT,))
    factors = len(loadings)
    for row in range(leaders):
        covariance = load(rows, (row, _WEIGHTS)) * loadings[0]
        for f in range(1, factors):
            covariance += load(rows, (row, _WEIGHTS + f)) * loadings[f]
        for place in range(row + 1):
            residual = covariances[np.uintp(group[place]), np.uintp(group[leaders])]
            covariance += load(rows, (row, _WEIGHTS + factors + place)) * residual
        store(rows, (row, _COVARIANCE), covariance)
        variance -= covariance * covariance
        mean -= covariance * load(rows, (row, _MEAN))
        shift -= covariance * load(rows, (row, _SHIFT))
    return nan_unless_above(variance, SINGULAR), mean, shift


@inlined
def add_leader(given: Given, loadings: Floats, leftover: Floats, rows: Floats, row: int) -> None:
    """Fill the row of the candidate that `given_leaders` saw last."""
    factors, scale = len(loadings), 1.0 / sqrt(given[VARIANCE])
    mean, shift = given[MEAN] * scale, given[SHIFT] * scale
    store(rows, (row, _MEAN), mean)
    store(rows, (row, _SHIFT), shift)
    store(rows, (row + 1, MEAN_FORM), load(rows, (row, MEAN_FORM)) + mean * mean)
    store(rows, (row + 1, SHIFT_FORM), load(rows, (row, SHIFT_FORM)) + shift * shift)
    for at in range(factors + row):
        weight = zeros()
        for f in range(factors if at < factors else 0):
            weight += load(leftover, (at, f)) * loadings[f]
        for earlier in range(row):
            weight -= load(rows, (earlier, _COVARIANCE)) * load(rows, (earlier, _WEIGHTS + at))
        store(rows, (row, _WEIGHTS + at), weight * scale)
    store(rows, (row, _WEIGHTS + factors + row), scale)


@inlined
def block_odds(given: Given, rows: Floats, subsets: Floats, degrees: int) -> float:
    """What one block of subsets adds to the odds of the leaders and a last member."""
    variance, mean, shift = given
    fit = load(rows, (len(rows) - 1, MEAN_FORM)) * variance + mean * mean
    misfit = load(rows, (len(rows) - 1, SHIFT_FORM)) * variance + shift * shift
    # The root is raised to ν by repeated squaring, which vectorises where exp and log do not.
    # ν − 1 is left to do: a part that all lanes share, and the size of B.
    power = square = sqrt(fit * load(subsets, (WEIGHT,)) / misfit)
    shared, bit = degrees - 1, COUNT_BITS
    while shared or bit < len(subsets):
        if shared & 1:
            power *= square
        if bit < len(subsets):
            power *= 1.0 + load(subsets, (bit,)) * (square - 1.0)
        square *= square
        shared >>= 1
        bit += 1
    return total(power)  # type: ignore[no-any-return]
