"""The checks that every input of returns passes, in the order in which they need each other."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from factorzoo.data.checks import fillers, levels, scale
from factorzoo.data.checks.columns import SeriesColumns
from factorzoo.data.checks.faults import Fault
from factorzoo.data.files.sources import SCALES, Source, Units


class Findings(NamedTuple):
    """The units that the numbers seem to be in, what was left out, and what is wrong."""

    units: Units
    alerts: list[str]
    faults: list[Fault | None]


def examine(
    series: SeriesColumns, source: Source, units: Units, *, rate_option: str | None = None
) -> Findings:
    """Judge series that are said to be in `units`. Zeros that pad them become missing, in place.

    Each column gets the first fault that explains it, so that no remedy does harm: a loss of 9.99
    is a code in decimals, but not in a file that turns out to be in percent.
    """
    alerts, gaps = fillers.blank_padding(series, source.zeros)
    series = replace(series) if alerts else series  # Its profile is out of date.

    prices = levels.prices(series, SCALES[units])
    persistent = levels.persistent(series, stated=source.returns is not None)
    pasted, stretches = scale.pasted_stretches(series, ~prices & ~persistent)
    spreads = np.where(prices | persistent | pasted, np.nan, series.monthly_spread)
    # A rate would pull the file's typical spread down, and is found in the units that others have.
    moving = np.where(series.profile.low < 0, spreads, np.nan)
    moving = moving if (moving > 0).any() else spreads
    months = None if source.units else scale.typical(series.profile.count) / series.per_month
    likely = scale.likeliest_units(moving, units, months)
    rates = levels.rates(series, SCALES[likely])
    returns = ~(prices | persistent | rates)
    faults = [
        scale.wrong_units(moving, units, likely),
        levels.price_fault(series, prices & ~rates),
        levels.level_fault(series, persistent & ~prices & ~rates),
        levels.rate_fault(series, rates, rate_option),
        stretches,
        *scale.odd_columns(series, np.where(rates, np.nan, spreads), likely),
    ]
    in_units = returns & ~pasted & ~(spreads > scale.LARGEST_SPREAD * SCALES[likely])
    faults += [
        fillers.missing_codes(series, SCALES[likely], in_units),
        fillers.carried_values(series, SCALES[likely], in_units),
        gaps if returns.all() else None,
    ]
    return Findings(likely, alerts, faults)
