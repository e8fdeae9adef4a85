"""One input's series, from its table to checked decimals at its own frequency."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from factorzoo.data.catalog import read_catalog
from factorzoo.data.checks.columns import SeriesColumns
from factorzoo.data.checks.faults import refuse
from factorzoo.data.checks.levels import risk_free_fault
from factorzoo.data.checks.returns import Findings, examine
from factorzoo.data.checks.scale import SMALLEST_SPREAD, typical
from factorzoo.data.files.downloads import resolve
from factorzoo.data.files.sources import SCALES, Inputs, Source, Units, as_sources
from factorzoo.data.files.tables import Digest, open_table
from factorzoo.data.known import NOTHING
from factorzoo.data.series.alignment import NumberedRows, Timeline, place, timeline_of
from factorzoo.data.series.comparisons import signed_by
from factorzoo.data.series.compounding import compounded
from factorzoo.data.series.facts import known_in
from factorzoo.data.series.layouts import Layout, is_risk_free
from factorzoo.data.series.publishers import recognise
from factorzoo.data.series.returns import Returns
from factorzoo.data.series.rows import SeriesRows, known_series, read_rows, row_dates
from factorzoo.errors import listed, require
from factorzoo.numerics.arrays import Floats
from factorzoo.options.rules import split_names

_OPTIONS = (
    "columns", "drop", "units", "returns", "rate", "zeros", "costs", "signs", "shift",
    "first_month", "compound",
)  # fmt: skip


class Dated(NamedTuple):
    """Returns with a row for each date of `timeline`. Unless it is monthly, they count from 0."""

    returns: Returns
    timeline: Timeline

    def by_month(self) -> "Dated":
        if self.timeline.frequency == "monthly":
            return self
        monthly = compounded(*self)
        return Dated(monthly, Timeline.of_months(monthly.first, monthly.last))


def read_files(
    given: Inputs | None,
    factors: str | Sequence[str] | None = None,
    *,
    as_returns: bool = True,
    rows_per_year: float | None = None,
) -> list[Dated]:
    """Each file's series, with short names standing for their downloads.

    Given `factors`, other columns are neither read nor judged. Given `rows_per_year`, a wide table
    needs no dates.
    """
    wanted = None if factors is None else split_names(factors)
    sources = [file for source in as_sources(given) for file in resolve(source)]
    layouts = [recognise(open_table(source)) for source in sources]
    tables = [(layout, read_rows(layout, wanted)) for layout in layouts]
    offered = list(dict.fromkeys(name for _, rows in tables for name in rows.offered))
    for name in (wanted or ()) if sources else ():
        if not is_risk_free(name):  # That has a message of its own.
            known_series(name, offered, listed(source.label for source in sources))
    with ThreadPoolExecutor(1) as pool:  # Each file is hashed while its numbers are checked.
        return [
            _checked(layout, rows, pool.submit(layout.table.digest), as_returns, rows_per_year)
            for layout, rows in tables
        ]


def _placed(
    layout: Layout, rows: SeriesRows, rows_per_year: float | None
) -> tuple[Timeline, list[Floats], int]:
    """The returns, then any costs, as (dates, series); and the number of repeats that agree."""
    source = layout.table.source
    require(
        np.isfinite(rows.values).any() or (rows.offered and not rows.names),
        f"{source.label} holds no returns. Export it again.",
    )
    timeline: Timeline
    height = rows.values.shape[1]
    on_a_calendar = source.first_month or source.shift or source.compound
    if rows_per_year and not (layout.dates or layout.series or on_a_calendar):
        timeline, at = NumberedRows.of(height, rows_per_year, source), np.arange(height)
    else:
        timeline, at = timeline_of(row_dates(layout, rows.keys, height), source)
    parts, series = [rows.values], rows.series
    if layout.series:
        taken = series >= 0 if series.min() < 0 else slice(None)
        parts, at, series = list(rows.values[:, taken]), at[taken], series[taken]
    placed = [place(part, at, series, timeline, rows.names, source) for part in parts]
    grids = [values for values, _ in placed]
    if source.shift:
        timeline = timeline.moved(source.shift)
    return timeline, grids, placed[0][1]


def _checked(
    layout: Layout,
    rows: SeriesRows,
    digest: Future[Digest],
    as_returns: bool,
    rows_per_year: float | None,
) -> Dated:
    source, names = layout.table.source, rows.names
    source.allow(*_OPTIONS, *(("location", "weighting") if layout.name == "JKP" else ()))
    timeline, (values, *costs), repeats = _placed(layout, rows, rows_per_year)
    first = int(timeline.months[0]) if timeline.frequency == "monthly" else 0
    everything = Returns(tuple(names), first, values)
    rates = [name for name in names if is_risk_free(name)]
    returns = everything.select([name for name in names if name not in rates])
    require(
        rates or not source.rate,
        f"{source.label} has no column RF, so rate does not apply. Remove that option.",
    )
    rate = everything.select(rates[:1]) if rates else None
    known = known_in(layout.table, returns.names)
    ours = bool(known) and all(known.get(name, NOTHING).ours for name in returns.names)
    units, notes, alerts = _to_decimals(layout, returns, rate, timeline, as_returns and not ours)
    notes += [f"Collapsed {repeats:,} repeats that agree."] * bool(repeats)
    notes += [f"{name} is the risk-free rate, not a factor." for name in rates]
    record = layout.table.provenance(layout.name, units, [*layout.notes, *notes], digest.result())
    kind = source.returns or layout.returns or ("excess" if ours else None)
    returns = replace(
        returns,
        inputs=(record.adding(alerts=[*rows.alerts, *alerts]),),
        risk_free=rate,
        excess=kind != "total",
        costs=_costs(everything, costs[0] / SCALES[units], source) if costs else None,
        known=known,
        sources=dict.fromkeys(returns.names, source),
        undeclared=frozenset(() if kind else returns.names),
    )
    if source.signs is not None and not (
        isinstance(source.signs, str) and source.signs in ("as-given", "unknown")
    ):
        require(returns.excess, f"{source.label} holds total returns, which have no sign to turn.")
        catalog = read_catalog(_catalogs(source.signs))
        returns = signed_by(returns, catalog)
        returns = replace(returns, inputs=(*returns.inputs, *catalog.inputs))
    dated = Dated(returns, timeline)
    require(
        not source.compound or timeline.frequency != "monthly",
        f"{source.label} holds monthly returns, so there is nothing to compound.",
    )
    return dated.by_month() if source.compound else dated


def _to_decimals(
    layout: Layout, returns: Returns, rate: Returns | None, timeline: Timeline, checked: bool
) -> tuple[Units, list[str], list[str]]:
    """Check the series and the rate, and rescale them in place. Gives units, notes and alerts."""
    source, per_year = layout.table.source, timeline.periods_per_year
    series = SeriesColumns(returns.values, returns.names, timeline.label, per_year)
    units, notes = source.units or layout.units, []
    doubted = returns.names and not (source.units or layout.certain or layout.table.known)
    if doubted and typical(series.monthly_spread) / SCALES[units] < SMALLEST_SPREAD:
        units = "decimal"
        notes.append(f"Read as decimals: the numbers are too small for {layout.name}'s percent.")
    found = Findings(units, [], [])
    if checked and returns.names:
        found = examine(
            series, source, units, rate_option=None if rate or layout.series else "rename"
        )
    if rate:
        rate.values[:] /= SCALES[found.units] * (per_year if source.rate == "yearly" else 1)
        monthly = rate.values[:, 0] * per_year / 12
        if checked:
            found.faults.append(
                risk_free_fault(monthly, timeline.months, rate.names[0], source.rate)
            )
    refuse(source, found.faults)
    if units != "decimal":
        returns.values[:] /= SCALES[units]
    return units, notes, found.alerts


def _catalogs(signs: Inputs) -> Inputs:
    """In text, several catalogs are separated by commas."""
    return split_names(signs) if isinstance(signs, str) and not Path(signs).exists() else signs


def _costs(returns: Returns, costs: Floats, source: Source) -> Returns | None:
    negative = np.array(returns.names)[(costs < 0).any(axis=0)].tolist()
    require(not negative, f"{source.label}: {listed(negative)} has negative costs. Correct them.")
    known = np.array(returns.names)[np.isfinite(costs).any(axis=0)].tolist()
    return returns.on(returns.first, costs).select(known) if known else None
