"""The checks on returns, for a column of stocks' returns in no order of time."""

from collections.abc import Callable, Sequence

import numpy as np

from factorzoo.data.checks import fillers, levels, scale
from factorzoo.data.checks.columns import SeriesColumns
from factorzoo.data.checks.faults import refuse
from factorzoo.data.checks.fillers import RETURN_CODES as RETURN_CODES
from factorzoo.data.checks.scale import LARGEST_SPREAD as LARGEST_SPREAD
from factorzoo.data.checks.scale import SMALLEST_SPREAD as SMALLEST_SPREAD
from factorzoo.data.files.sources import SCALES, Source, Units
from factorzoo.numerics.arrays import Floats


def check_missing_codes(
    values: Floats, units: Units, source: Source, cell_name: Callable[[int, int], str]
) -> None:
    """Refuse codes such as −99.99 in one column of returns, still in the file's units."""
    # Among millions of stocks' returns, some gain exactly 900%, and many lose everything.
    rows = np.flatnonzero(
        (values[:, 0] <= -0.99 * SCALES[units]) & (values[:, 0] != -SCALES[units])
    )
    if len(rows):
        losses = SeriesColumns(values[rows], [""], lambda row: cell_name(rows[row], 0))
        refuse(
            source, [fillers.missing_codes(losses, SCALES[units], np.ones(1, bool), repeats=False)]
        )


def check_not_prices(values: Floats, names: Sequence[str], source: Source) -> None:
    """Refuse a column without a loss: among many stocks or days, some always fall."""
    series = SeriesColumns(values, names, str)
    low, high, count = series.profile.low, series.profile.high, series.profile.count
    odd = (series.profile.median > 0.5) | ~(values % 1 > 0).any(axis=0)
    refuse(source, [levels.price_fault(series, (low >= 0) & (high > 0) & (count >= 24) & odd)])


def check_spread(
    values: Floats, names: Sequence[str], units: Units, source: Source, periods_per_year: int = 12
) -> None:
    """Refuse returns whose spread contradicts their units, which are taken as stated."""
    series = SeriesColumns(values, names, str, periods_per_year)
    spreads = series.monthly_spread
    likely = scale.likeliest_units(spreads, units)
    if likely != units:
        refuse(source, [scale.wrong_units(values, units, likely, stated=False)])
