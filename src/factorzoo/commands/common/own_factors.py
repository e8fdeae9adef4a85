"""Series of a zoo that are themselves factors of the benchmark, as in a model from `select`."""

import numpy as np

from factorzoo.data.series.returns import Returns
from factorzoo.errors import require

IS_A_FACTOR = "it is a factor of the benchmark"
# Two copies of a published series may differ by their rounding.
SAME_RETURN = 1e-4


def own_factors(zoo: Returns, benchmark: Returns) -> list[str]:
    """Those with a factor's name and its returns. A scan cannot test them."""
    names = sorted(set(zoo.names) & set(benchmark.names))
    factors = benchmark.select(names).window(zoo.first, zoo.last)
    gaps = np.abs(zoo.select(names).values - factors.values)
    same = np.isfinite(gaps).any(axis=0) & ~(gaps > SAME_RETURN).any(axis=0)
    require(
        same.sum() < len(zoo.names),
        f"{zoo.label} has only factors of the benchmark, so nothing is left to test.",
    )
    return [names[at] for at in np.flatnonzero(same)]
