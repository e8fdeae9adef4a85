"""One input's series, from its table to checked decimals at its own frequency."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from factorzoo.data.checks.columns import SeriesColumns
from factorzoo.data.checks.faults import refuse
from factorzoo.data.checks.levels import RateRemedy, risk_free_fault
from factorzoo.data.checks.returns import Findings, examine
from factorzoo.data.checks.scale import SMALLEST_SPREAD, typical
from factorzoo.data.files.downloads import resolve
from factorzoo.data.files.sources import SCALES, Inputs, Source, Units, as_sources
from factorzoo.data.files.tables import Digest, open_table
from factorzoo.data.known import NOTHING
from factorzoo.data.series import facts
from factorzoo.data.series.alignment import Intraday, Timeline
from factorzoo.data.series.blanks import filled_with_zeros, scattered_blanks
from factorzoo.data.series.compounding import compounded, merged
from factorzoo.data.series.layouts import Layout, is_risk_free
from factorzoo.data.series.placing import placed
from factorzoo.data.series.publishers import recognise
from factorzoo.data.series.returns import Returns
from factorzoo.data.series.rows import SeriesRows, known_series, read_rows
from factorzoo.errors import InputError, listed, require
from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.options.rules import split_names

# What an input is for. No remedy may drop one of the `trials`, `factors` are never total returns
# unless declared, and `numbers` are not judged as returns at all.
Role: TypeAlias = Literal["series", "trials", "factors", "numbers"]

_OPTIONS = (
    "columns", "drop", "units", "returns", "rate", "zeros", "blanks", "values", "costs", "signs",
    "shift", "first_month", "compound",
)  # fmt: skip


class Dated(NamedTuple):
    """Returns with a row for each date of `timeline`. Unless it is monthly, they count from 0."""

    returns: Returns
    timeline: Timeline

    @property
    def open_days(self) -> Ints:
        """The dates on which any series has a return."""
        traded = np.isfinite(self.returns.values).any(axis=1)
        return self.timeline.days[traded] if traded.any() else self.timeline.days

    def by_month(self) -> "Dated":
        if self.timeline.frequency == "monthly":
            return self
        monthly = compounded(*self)
        return Dated(monthly, Timeline.of_months(monthly.first, monthly.last))


def read_files(
    given: Inputs | None,
    factors: str | Sequence[str] | None = None,
    *,
    role: Role = "series",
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
            _checked(layout, rows, pool.submit(layout.table.digest), role, rows_per_year)
            for layout, rows in tables
        ]


def whole_file(source: Source, most_columns: int) -> Returns | None:
    """All of a file's series by month, unjudged. None if it is too wide, or cannot be read so."""
    whole = replace(source, columns=None, drop=None, signs=None)
    try:
        if len(open_table(whole).columns) > most_columns:
            return None
        return read_files(whole, role="numbers")[0].by_month().returns
    except InputError:  # The columns that the user left out may hold anything.
        return None


def _checked(
    layout: Layout,
    rows: SeriesRows,
    digest: Future[Digest],
    role: Role,
    rows_per_year: float | None,
) -> Dated:
    source = layout.table.source
    source.allow(*_OPTIONS, *(("location", "weighting") if layout.name == "JKP" else ()))
    timeline, values, costs, repeats = placed(layout, rows, rows_per_year)
    if source.shift and not isinstance(timeline, Intraday):
        timeline = timeline.moved(source.shift)
    first = int(timeline.months[0]) if timeline.frequency == "monthly" else 0
    everything = Returns(tuple(rows.names), first, values)
    rates = [name for name in rows.names if is_risk_free(name)]
    require(
        rates or not source.rate,
        f"{source.label} has no column RF, so rate does not apply. Remove that option.",
    )
    returns = everything.select([name for name in rows.names if name not in rates])
    returns = returns.beside(everything.select(rates[:1]) if rates else None, None)
    known = facts.known_in(layout, returns.names, timeline.periods_per_year)
    ours = bool(known) and all(known.get(name, NOTHING).ours for name in returns.names)

    units, notes, alerts = _to_decimals(layout, returns, timeline, "numbers" if ours else role)
    if repeats:
        notes.append(f"Collapsed {repeats:,} repeats that agree.")
    notes += [f"{name} is the risk-free rate, not a factor." for name in rates]
    if facts.has_lost_facts(layout):
        alerts.append(facts.LOST_FACTS)
    record = layout.table.provenance(layout.name, units, [*layout.notes, *notes], digest.result())
    kind = source.returns or layout.returns or ("excess" if ours else None)
    is_declared = source.returns or (kind and not layout.presumed)
    returns = replace(
        returns,
        inputs=(record.adding(alerts=[*rows.alerts, *alerts]),),
        excess=kind != "total",
        costs=None if costs is None else _costs(everything, costs / SCALES[units], source),
        known=known,
        sources=dict.fromkeys(returns.names, source),
        undeclared=frozenset(() if is_declared else returns.names),
    )
    return _in_its_periods(facts.signed_by_catalog(returns, source), timeline, source)


def _in_its_periods(returns: Returns, timeline: Timeline, source: Source) -> Dated:
    """Compound hours into days, and apply the options `blanks` and `compound`."""
    if isinstance(timeline, Intraday):
        days = timeline.by_day
        returns = merged(returns, days.rows_of(timeline.days))
        returns = returns.saying(["Returns within a day were compounded into that day's return."])
        timeline = days.moved(source.shift) if source.shift else days
    if source.blanks == "zero":
        returns, timeline = filled_with_zeros(returns, timeline)
    require(
        not source.compound or timeline.frequency != "monthly",
        f"{source.label} holds monthly returns, so there is nothing to compound.",
    )
    dated = Dated(returns, timeline)
    return dated.by_month() if source.compound else dated


def _to_decimals(
    layout: Layout, returns: Returns, timeline: Timeline, role: Role
) -> tuple[Units, list[str], list[str]]:
    """Check the series and the rate, and rescale them in place. Gives units, notes and alerts."""
    source, per_year, rate = layout.table.source, timeline.periods_per_year, returns.risk_free
    series = SeriesColumns(returns.values, returns.names, timeline.label, per_year)
    units, notes = source.units or layout.units, []
    doubted = returns.names and not (source.units or layout.certain or layout.table.known)
    if doubted and typical(series.monthly_spread) / SCALES[units] < SMALLEST_SPREAD:
        units = "decimal"
        notes.append(f"Read as decimals: the numbers are too small for {layout.name}'s percent.")
    found = Findings(units, [], [])
    if role != "numbers" and returns.names:
        # Only a publisher's layout says whether returns are total or excess ones.
        published = layout.returns is not None
        stated = bool(source.units) or (published and layout.certain)
        remedy = _rate_remedy(layout, returns, role)
        found = examine(series, source, units, stated=stated, rate_remedy=remedy)
        if not (source.blanks or published or isinstance(timeline, Intraday)):
            found.faults.append(scattered_blanks(returns, timeline))
    if rate:
        rate.values[:] /= SCALES[found.units] * (per_year if source.rate == "yearly" else 1)
        monthly = rate.values[:, 0] * per_year / 12
        if role != "numbers":
            found.faults.append(
                risk_free_fault(monthly, timeline.months, rate.names[0], source.rate)
            )
    refuse(source, found.faults, may_drop=role != "trials")
    if units != "decimal":
        returns.values[:] /= SCALES[units]
    return units, notes, found.alerts


def _rate_remedy(layout: Layout, returns: Returns, role: Role) -> RateRemedy | None:
    if returns.risk_free or layout.series:
        return None
    is_settled = role == "factors" or layout.table.source.returns or layout.returns
    return "rename" if is_settled else "rename and take off"


def _costs(returns: Returns, costs: Floats, source: Source) -> Returns | None:
    negative = np.array(returns.names)[(costs < 0).any(axis=0)].tolist()
    require(not negative, f"{source.label}: {listed(negative)} has negative costs. Correct them.")
    known = np.array(returns.names)[np.isfinite(costs).any(axis=0)].tolist()
    require(
        not (known and source.costs and np.nanmax(costs) > 0),
        f"{source.label} holds returns before costs, with those costs beside them, so they are "
        "not paid yet. Remove the option costs.",
    )
    return returns.on(returns.first, costs).select(known) if known else None
