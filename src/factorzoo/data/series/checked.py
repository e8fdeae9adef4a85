"""One input's series, from its table to checked decimals at its own frequency."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from factorzoo.data import units
from factorzoo.data.files.downloads import resolve
from factorzoo.data.files.sources import Inputs, Source, as_sources
from factorzoo.data.files.tables import open_table
from factorzoo.data.series.alignment import Timeline, place, timeline_of
from factorzoo.data.series.compounding import compounded
from factorzoo.data.series.layouts import Layout, is_risk_free
from factorzoo.data.series.publishers import recognise
from factorzoo.data.series.returns import Returns
from factorzoo.data.series.rows import SeriesRows, known_series, read_rows, row_dates
from factorzoo.errors import listed, require
from factorzoo.numerics.arrays import Floats
from factorzoo.rules import split_names

_OPTIONS = ("columns", "drop", "units", "first_month", "compound")


class Dated(NamedTuple):
    """Returns with a row for each date of `timeline`. Unless it is monthly, they count from 0."""

    returns: Returns
    timeline: Timeline

    def by_month(self) -> "Dated":
        if self.timeline.frequency == "monthly":
            return self
        require(
            self.timeline.frequency == "daily",
            f"{self.returns.label} holds weekly returns. Weeks straddle months, so they cannot "
            "be made monthly. Give daily or monthly returns.",
        )
        monthly = compounded(*self)
        return Dated(monthly, Timeline.of_months(monthly.first, monthly.last))


def read_files(
    given: Inputs | None, factors: str | Sequence[str] | None = None, *, as_returns: bool = True
) -> list[Dated]:
    """Each file's series, with short names standing for their downloads.

    Given `factors`, other columns are neither read nor judged.
    """
    wanted = None if factors is None else split_names(factors)
    sources = [file for source in as_sources(given) for file in resolve(source)]
    layouts = [recognise(open_table(source)) for source in sources]
    tables = [(layout, read_rows(layout, wanted)) for layout in layouts]
    offered = list(dict.fromkeys(name for _, rows in tables for name in rows.offered))
    for name in (wanted or ()) if sources else ():
        known_series(name, offered, listed(source.label for source in sources))
    return [_checked(layout, rows, as_returns) for layout, rows in tables]


def _placed(layout: Layout, rows: SeriesRows) -> tuple[Timeline, list[Floats], int]:
    """The returns, then any costs, as (dates, series); and the number of repeats that agree."""
    source = layout.table.source
    require(
        np.isfinite(rows.values).any() or (rows.offered and not rows.names),
        f"{source.label} holds no returns. Export it again.",
    )
    timeline, at = timeline_of(row_dates(layout, rows.keys, rows.values.shape[1]), source)
    parts, series = [rows.values], rows.series
    if layout.series:
        taken = series >= 0 if series.min() < 0 else slice(None)
        parts, at, series = list(rows.values[:, taken]), at[taken], series[taken]
    placed = [place(part, at, series, timeline, rows.names, source) for part in parts]
    return timeline, [values for values, _ in placed], placed[0][1]


def _checked(layout: Layout, rows: SeriesRows, as_returns: bool) -> Dated:
    source, names = layout.table.source, rows.names
    source.allow(*_OPTIONS, *(("location", "weighting") if layout.name == "JKP" else ()))
    timeline, (values, *costs), repeats = _placed(layout, rows)
    notes, alerts = list(layout.notes), list(rows.alerts)
    notes += [f"Collapsed {repeats:,} repeats that agree."] if repeats else []
    risky = np.array([not is_risk_free(name) for name in names], bool)
    risky_names, rates = list(compress(names, risky)), list(compress(names, ~risky))
    # CHECKS
    returns = values[:, risky] if rates else values
    unit = source.units or layout.units
    stretch = (timeline.periods_per_year / 12) ** 0.5
    if not (source.units or layout.certain) and units.too_calm(returns * stretch / 100):
        unit = "decimal"
        notes.append(f"Read as decimals: the numbers are too small for {layout.name}'s percent.")
    if as_returns and names:
        units.check_missing_codes(
            values, unit, source, lambda i, j: f"column {names[j]}, {timeline.label(i)}"
        )
        least = 24 if unit == "percent" else 6
        units.check_not_prices(returns, risky_names, source, least_months=least)
        spread = units.check_spread(returns * stretch, risky_names, unit, source)
        if not source.units and unit == "decimal":
            units.check_unstated(spread, source)
    scale = replace(source, units=unit).scale
    values /= scale
    for name in rates if as_returns else ():
        units.check_risk_free(values[:, names.index(name)] * stretch**2, name, source)
    # END
    notes += [f"{name} is the risk-free rate, not a factor." for name in rates]
    record = layout.table.provenance(layout.name, unit, notes).adding(alerts=alerts)
    first = int(timeline.months[0]) if timeline.frequency == "monthly" else 0
    everything = Returns(tuple(names), first, values)
    returns_read = replace(
        everything.select(risky_names),
        inputs=(record,),
        risk_free=everything.select(rates[:1]) if rates else None,
        excess=layout.returns != "total",
        sources=dict.fromkeys(risky_names, source),
        costs=_costs(everything, costs[0] / scale, source) if costs else None,
    )
    dated = Dated(returns_read, timeline)
    require(
        not source.compound or timeline.frequency != "monthly",
        f"{source.label} does not hold daily returns, so there is nothing to compound.",
    )
    return dated.by_month() if source.compound else dated


def _costs(returns: Returns, costs: Floats, source: Source) -> Returns | None:
    negative = np.array(returns.names)[(costs < 0).any(axis=0)].tolist()
    require(not negative, f"{source.label}: {listed(negative)} has negative costs. Correct them.")
    known = np.array(returns.names)[np.isfinite(costs).any(axis=0)].tolist()
    return returns.on(returns.first, costs).select(known) if known else None
