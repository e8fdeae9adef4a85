"""Slopes from long-short returns: each return, over `scale`, is taken as a slope."""

from dataclasses import replace

import numpy as np

from factorzoo.commands.base_rate.inputs.estimates import (
    Estimates,
    dated,
    directions,
    each_once,
    learnt_directions,
    with_samples,
)
from factorzoo.commands.base_rate.result import SUSPECTS
from factorzoo.commands.base_rate.settings import BaseRateOptions
from factorzoo.commands.common.costs import costs_of
from factorzoo.commands.common.doubts import without_suspects
from factorzoo.commands.common.inputs import catalog_of, factors_for, zoo_against
from factorzoo.data.catalog import Catalog
from factorzoo.data.files.months import format_span
from factorzoo.data.files.sources import Input, Inputs
from factorzoo.data.series.reading import read_returns
from factorzoo.data.series.returns import Returns
from factorzoo.errors import listed, require
from factorzoo.methods.baserate.zoo import ZooSlopes, looks_unsigned
from factorzoo.numerics.arrays import Floats
from factorzoo.runs.result import LeftOut
from factorzoo.stats.performance import mean_and_sd

# A return's mean square is σ² + se², so its error cannot be many times its size.
_LARGEST_ERROR = 3


def from_series(
    data: Input,
    catalogs: Inputs | None,
    standard_errors: Input | None,
    cost: float | None,
    benchmark: Returns | None,
    options: BaseRateOptions,
) -> Estimates:
    series, signed = zoo_against(data, benchmark), options.signed is not False
    catalog = catalog_of(series, catalogs, data, signed=signed)
    if benchmark:
        factors_for(series, benchmark)  # Only to refuse one that no alpha could come from.
    series, suspects = without_suspects(series, SUSPECTS)
    names, undated = dated(series.names, catalog)
    series, unused_months = _up_to_the_end(series.select(names), options)
    left_out = [*suspects, *undated, *unused_months]
    errors = None if standard_errors is None else read_returns(standard_errors, as_returns=False)
    se = None
    if errors is not None:
        se = _standard_errors(series, errors) / options.scale
        lacking = int((np.isfinite(series.values) & np.isnan(se)).sum())
        left_out.append(("variable-months", lacking, "no standard error, so no variance"))
    given, notes = _directions(series, catalog, signed)
    zoo = ZooSlopes(
        names=series.names,
        first=series.first,
        slope=series.percent / options.scale,
        se=se,
        published=catalog.numbers("published", names),
        given=given,
    )
    known, costs = dict(series.known), costs_of(series, cost, catalog)
    if costs.paid.any() or (costs.mean > 0).any():
        zoo = replace(zoo, costs=costs.charged, paid=costs.paid)
        kinds = zip(names, costs.kinds, strict=True)
        known = {name: replace(series.about(name), costs=kind) for name, kind in kinds}
    zoo, copies = each_once(zoo)
    return Estimates(
        zoo,
        left_out + copies,
        notes + learnt_directions(zoo),
        inputs=(*series.inputs, *(errors.inputs if errors else ()), *catalog.inputs),
        settings={"input": "returns", "signed": signed},
        known=with_samples(zoo.names, catalog, known),
        negative_means=_negative_means(series.select(zoo.names), options),
    )


def _is_signed_by_publisher(series: Returns) -> bool:
    """OSAP's layout is only its names, which people also give to their own unsigned returns."""
    layouts = {record.layout for record in series.inputs}
    if not layouts <= {"JKP", "OSAP"}:
        return False
    return layouts == {"JKP"} or not looks_unsigned(_losers(series), len(series.names))


def _losers(series: Returns) -> int:
    return int((mean_and_sd(series.values)[0] < 0).sum())


def _directions(series: Returns, catalog: Catalog, signed: bool) -> tuple[Floats, list[str]]:
    """The way that each series is held, or NaN if the strategies must learn it as they go."""
    require(
        signed or not _is_signed_by_publisher(series),
        f"{series.label} is already signed by its publisher. Leave out --no-signed.",
    )
    paid = [name for name in series.names if series.about(name).costs == "paid"]
    require(
        signed or not paid,
        f"{listed(paid)} is net of costs, so it cannot be reversed: the costs would become gains. "
        "Leave out --no-signed, or give returns before costs.",
    )
    given, notes = directions(series.names, catalog, signed)
    held = series.held(catalog.directions(series.names))
    for column, name in enumerate(series.names):
        before, after = series.about(name), held.about(name)
        if (after.direction_chosen or after.sign_unknown) and name not in paid:
            given[column] = np.nan
        elif before.ours:
            given[column] = 1 if after.turned == before.turned else -1
    is_ours = all(series.about(name).ours for name in series.names)
    return given, [] if is_ours or _is_signed_by_publisher(series) else notes


def _negative_means(series: Returns, options: BaseRateOptions) -> int:
    """How many mean returns are negative, if nobody vouched for the signs and they look wrong."""
    if options.signed is not None or _is_signed_by_publisher(series):
        return 0
    assumed = [
        name
        for name in series.names
        if series.sources[name].signs is None
        and not series.about(name).ours
        and series.about(name).costs != "paid"
    ]
    negative = _losers(series.select(assumed))
    return negative if looks_unsigned(negative, len(assumed)) else 0


def _up_to_the_end(series: Returns, options: BaseRateOptions) -> tuple[Returns, list[LeftOut]]:
    """The series from their first return to their last, or to the option `end`."""
    months = series.months_with_any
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
