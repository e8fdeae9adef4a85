"""The checks that every input of returns passes, in the order in which they need each other."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from factorzoo.data.checks import fillers, levels, scale, stretches
from factorzoo.data.checks.columns import SeriesColumns
from factorzoo.data.checks.faults import Fault, named
from factorzoo.data.files.sources import SCALES, Source, Units
from factorzoo.numerics.arrays import Floats


class Findings(NamedTuple):
    """The units that the numbers seem to be in, what the summary must say, and what is wrong."""

    units: Units
    alerts: list[str]
    faults: list[Fault | None]


def examine(
    series: SeriesColumns,
    source: Source,
    units: Units,
    *,
    stated: bool = False,
    rate_remedy: levels.RateRemedy | None = None,
) -> Findings:
    """Judge series that are taken to be in `units`. Zeros that pad them become missing, in place.

    Units that the user or a publisher has `stated` are believed, unless they cannot be true. Each
    column gets the first fault that explains it, so that no remedy does harm: a loss of 9.99 is a
    code in decimals, but not in a file that turns out to be in percent.
    """
    alerts, gaps = fillers.blank_padding(series, source.zeros)
    if alerts:
        series = replace(series)  # Its profile is out of date.

    prices = levels.prices(series, SCALES[units])
    persistent = levels.persistent(series, stated=source.returns is not None)
    off_scale = stretches.find_stretches(series, ~prices & ~persistent)
    uneven = stretches.columns_of(off_scale, series)
    spreads = np.where(prices | persistent | uneven, np.nan, series.monthly_spread)
    likely, doubts, wrong_units = _units(series, spreads, units, stated)
    rates = levels.rates(series, SCALES[likely])
    # A fund of bills is a rate. As a total return it does no harm, unless the rate is wanted.
    cash_funds = rates & (source.returns == "total") & ~levels.named_like_rates(series.names)
    if cash_funds.any():
        doubts.append(
            f"Read {named(series.names, cash_funds)} as a fund, though it is like a rate."
        )
    returns = ~(prices | persistent | rates)
    pasted, changes = stretches.judge_stretches(series, off_scale, likely, stated=stated)
    odd, oddities = scale.odd_columns(
        series, np.where(rates, np.nan, spreads), likely, stated=stated
    )
    in_units = returns & ~(uneven & bool(pasted))
    if odd:
        in_units &= ~(spreads > scale.LARGEST_SPREAD * SCALES[likely])
    faults = [
        wrong_units,
        levels.price_fault(series, prices & ~rates),
        levels.level_fault(series, persistent & ~prices & ~rates),
        levels.rate_fault(series, rates & ~cash_funds, rate_remedy),
        pasted,
        *odd,
        fillers.missing_codes(series, SCALES[likely], in_units),
        fillers.carried_values(series, SCALES[likely], in_units),
        gaps if returns.all() else None,
    ]
    if source.values and stated:
        return Findings(units, alerts, faults)
    return Findings(likely, [*alerts, *doubts, *changes, *oddities], faults)


def _units(
    series: SeriesColumns, spreads: Floats, units: Units, stated: bool
) -> tuple[Units, list[str], Fault | None]:
    """The units in which to judge the file; and an alert or a fault, if `units` are in doubt."""
    # A rate would pull the file's typical spread down, and is found in the units that others have.
    losing = (series.profile.low < 0) & (spreads > 0)
    judged = losing if losing.any() else spreads > 0
    months = None if stated else scale.typical(series.profile.count) / series.per_month
    likely = scale.likeliest_units(spreads[judged], units, months)
    if likely == units:
        return units, [], None
    cells = series.values[:, judged]
    gains = series.profile.median[judged] / series.profile.spread[judged]
    ruled_out = scale.is_ruinous(cells, units) or scale.is_too_still(spreads[judged], gains, units)
    if stated and not ruled_out:
        return units, [scale.units_doubt(cells, units, likely)], None
    return likely, [], scale.wrong_units(cells, units, likely, stated=stated)
