"""LDL′ factors that grow by one row at a time, for `WIDTH` matrices at once.

Sets of series that share their first members share the first rows of the factor, so walking
sets in lexicographic order makes a quadratic form or a determinant cost one new row.
"""

from factorzoo.numerics.arrays import SINGULAR, Floats
from factorzoo.numerics.jit import inlined
from factorzoo.numerics.lanes import load, nan_unless_above, store


@inlined
def extend(factors: Floats, block: int, row: int) -> None:
    """Factor one more row of `factors[block]`, of shape (size, size + sides, WIDTH), in place.

    Before: entries 0 to `row` of the row hold the new series' covariances with the earlier ones
    and its variance (scaled to about 1), and entries from `size` on its right-hand sides.
    After: entries below `row` hold L, entry `row` holds 1/D (NaN if the matrix is singular), and
    the last hold z = L⁻¹b. So b′A⁻¹b = Σ z²/D and |A| = Π D over the rows.
    """
    size, columns = factors.shape[1], factors.shape[2]
    for later in range(1, row):
        covariance = load(factors, (block, row, later))
        for earlier in range(later):
            covariance -= load(factors, (block, row, earlier)) * load(
                factors, (block, later, earlier)
            )
        store(factors, (block, row, later), covariance)
    variance = load(factors, (block, row, row))
    for earlier in range(row):
        covariance = load(factors, (block, row, earlier))
        weight = covariance * load(factors, (block, earlier, earlier))
        store(factors, (block, row, earlier), weight)
        variance -= weight * covariance
    store(factors, (block, row, row), 1.0 / nan_unless_above(variance, SINGULAR))
    for side in range(size, columns):
        value = load(factors, (block, row, side))
        for earlier in range(row):
            value -= load(factors, (block, row, earlier)) * load(factors, (block, earlier, side))
        store(factors, (block, row, side), value)
