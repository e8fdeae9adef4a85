"""Series of a zoo that are themselves factors of the benchmark, as in a model from `select`."""

from dataclasses import replace

import numpy as np

from factorzoo.data.files.months import format_month
from factorzoo.data.series.returns import Returns
from factorzoo.errors import require
from factorzoo.numerics.arrays import Floats

IS_A_FACTOR = "it is a factor of the benchmark"
# Two copies of a published series may differ by their rounding.
SAME_RETURN = 1e-4
# These publishers' factor models were not picked from the user's zoo, even if it holds them too.
_PUBLISHED_MODELS = {"French", "global-q", "AQR", "Pastor-Stambaugh"}
_MONTHS_TO_MATCH = 12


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


def with_hindsight(benchmark: Returns, zoo: Returns) -> Returns:
    """The benchmark, with its factors that are copies of the zoo's series marked as chosen.

    A copy of `select`'s model has lost its facts, but its picks can still be told by their returns.
    They are taken to have been chosen on all of its months. The first factor is no pick, since a
    selection starts from something.
    """
    if all(record.layout in _PUBLISHED_MODELS for record in benchmark.inputs):
        return benchmark
    known, factors = dict(benchmark.known), benchmark.window(zoo.first, zoo.last).values
    for name, factor in zip(benchmark.names[1:], factors.T[1:], strict=True):
        facts = benchmark.about(name)
        if not facts.ours and not facts.chosen_until and _is_among(factor, zoo.values):
            known[name] = replace(facts, chosen_until=format_month(benchmark.last))
    return replace(benchmark, known=known)


def _is_among(factor: Floats, series: Floats) -> bool:
    """Whether some series has the factor's returns, or their negatives, wherever both have one."""
    gaps = np.abs(np.abs(series) - np.abs(factor)[:, None])
    enough = np.isfinite(gaps).sum(axis=0) >= _MONTHS_TO_MATCH
    return bool((enough & ~(gaps > SAME_RETURN).any(axis=0)).any())
