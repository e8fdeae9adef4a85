"""Slopes from long-short returns: each return, over `scale`, is taken as a slope."""

import numpy as np

from factorzoo.commands.base_rate.inputs.estimates import Estimates, LeftOut, dated, directions
from factorzoo.commands.base_rate.settings import BaseRateOptions
from factorzoo.commands.common.inputs import catalog_of, factors_for, zoo_against
from factorzoo.data.files.months import format_span
from factorzoo.data.files.sources import Input, Inputs
from factorzoo.data.series.reading import read_returns
from factorzoo.data.series.returns import Returns
from factorzoo.errors import listed, require
from factorzoo.methods.baserate.zoo import ZooSlopes
from factorzoo.numerics.arrays import Floats

# A return's mean square is σ² + se², so its error cannot be many times its size.
_LARGEST_ERROR = 3


def from_series(
    data: Input,
    catalogs: Inputs | None,
    standard_errors: Input | None,
    benchmark: Returns | None,
    options: BaseRateOptions,
) -> Estimates:
    series, signed = zoo_against(data, benchmark), options.signed is not False
    catalog = catalog_of(series, catalogs, data, signed=signed)
    if benchmark:
        factors_for(series, benchmark)  # Only to refuse one that no alpha could come from.
    names, left_out = dated(series.names, catalog)
    series, unused_months = _up_to_the_end(series.select(names), options)
    left_out += unused_months
    errors = None if standard_errors is None else read_returns(standard_errors, as_returns=False)
    se = None
    if errors is not None:
        se = _standard_errors(series, errors) / options.scale
        lacking = int((np.isfinite(series.values) & np.isnan(se)).sum())
        left_out.append(("variable-months", lacking, "no standard error, so no variance"))
    given, notes = directions(names, catalog, signed)
    if all(record.layout in ("JKP", "OSAP") for record in series.inputs):
        require(
            signed, f"{series.label} is already signed by its publisher. Leave out --no-signed."
        )
        notes = []
    published = catalog.numbers("published", names)
    zoo = ZooSlopes(
        series.names, series.first, series.percent / options.scale, se, published, given
    )
    inputs = (*series.inputs, *(errors.inputs if errors else ()), *catalog.inputs)
    return Estimates(zoo, left_out, notes, inputs, {"input": "returns", "signed": signed})


def _up_to_the_end(series: Returns, options: BaseRateOptions) -> tuple[Returns, LeftOut]:
    """The series from their first return to their last, or to the option `end`."""
    months = series.months[np.isfinite(series.values).any(axis=1)]
    require(len(months), f"{series.label} has no returns for the series that the catalog dates.")
    first, last = int(months[0]), int(months[-1])
    end = last if options.last_month is None else min(last, options.last_month)
    require(
        end >= first,
        f"--end {options.end} is before the data, which run from {format_span(first, last)}.",
    )
    series = series.window(first, end)
    known = np.isfinite(series.values)
    begun, not_ended = known.cumsum(axis=0) > 0, known[::-1].cumsum(axis=0)[::-1] > 0
    return series, [
        ("months", last - end, "after the end"),
        ("variable-months", int((begun & not_ended & ~known).sum()), "a gap in the series"),
    ]


def _standard_errors(series: Returns, errors: Returns) -> Floats:
    """The errors of these returns, in %."""
    label, returns = errors.label, series.percent
    absent = [name for name in series.names if name not in errors.names]
    require(not absent, f"{label} has no standard errors for {listed(absent)}.")
    se = errors.select(series.names).window(series.first, series.last).percent
    require(not (se < 0).any(), f"{label} has negative standard errors.")
    both = np.isfinite(returns) & np.isfinite(se)
    require(both.any(), f"{label} has no standard error for any of the returns. Check its months.")
    require(
        np.median(se[both]) <= _LARGEST_ERROR * np.sqrt(np.mean(returns[both] ** 2)),
        f"{label} has standard errors over {_LARGEST_ERROR} times the size of the returns. They "
        "do not take the returns' units: if they are in percent, give them units=percent too.",
    )
    return se
