"""What a catalog says about a zoo's months."""

import numpy as np
import polars as pl

from factorzoo.data.returns import Returns
from factorzoo.numerics.arrays import Bools, Floats


def numbers(entries: pl.DataFrame, column: str) -> Floats:
    """A catalog's months or directions, with NaN where they are unknown."""
    return entries[column].to_numpy().astype(np.float64)


def in_sample(zoo: Returns, entries: pl.DataFrame) -> Bools:
    """(months, series): the original paper's months. They never run past publication."""
    last = np.fmin(numbers(entries, "sample_end"), numbers(entries, "published"))
    months = zoo.months[:, None]
    return np.asarray(~(months < numbers(entries, "sample_start")) & (months <= last))


def after(zoo: Returns, entries: pl.DataFrame, column: str) -> Bools:
    """(months, series): the months after one of the catalog's dates; none if it is unknown."""
    return zoo.months[:, None] > numbers(entries, column)


def means(values: Floats, chosen: Bools) -> Floats:
    """Each column's mean over its chosen months, or NaN if it has none."""
    chosen = chosen & np.isfinite(values)
    with np.errstate(invalid="ignore"):
        return np.asarray(values.sum(axis=0, where=chosen) / chosen.sum(axis=0))
