"""What a catalog says about a zoo's months."""

import numpy as np
import polars as pl

from factorzoo.data.series.returns import Returns
from factorzoo.numerics.arrays import Bools


def in_sample(zoo: Returns, entries: pl.DataFrame) -> Bools:
    """(months, series): the original paper's months. They never run past publication."""
    last = np.fmin(entries["sample_end"].to_numpy(), entries["published"].to_numpy())
    months = zoo.months[:, None]
    too_early = months < entries["sample_start"].to_numpy()  # No month is, without a start.
    return np.asarray(~too_early & (months <= last))


def after(zoo: Returns, entries: pl.DataFrame, column: str) -> Bools:
    """(months, series): the months after one of the catalog's dates; none if it is unknown."""
    return zoo.months[:, None] > entries[column].to_numpy()
