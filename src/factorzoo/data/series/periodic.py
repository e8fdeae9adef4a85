"""Return series at their own frequency: daily, weekly or monthly."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from factorzoo.data.calendar import NOUNS, Frequency
from factorzoo.data.checks.portfolios import ENOUGH_SERIES, LEAST_SERIES
from factorzoo.data.files.sources import Inputs, Provenance, Source
from factorzoo.data.known import NOTHING, Known
from factorzoo.data.series.alignment import NumberedRows, Timeline
from factorzoo.data.series.checked import Dated, read_files
from factorzoo.data.series.reading import join_benchmark, join_zoo
from factorzoo.data.series.returns import Returns
from factorzoo.data.series.totals import check_alone
from factorzoo.data.series.weekends import on_shared_days
from factorzoo.errors import require
from factorzoo.numerics.arrays import Floats


@dataclass(frozen=True, eq=False)
class Periodic:
    """Long-short or excess returns in decimals, as (dates, series), with NaN where missing.

    Monthly rows are consecutive months, dated by their first day. Daily and weekly rows are the
    dates on which any series has a return. `benchmark` and `costs` have the same rows.
    Unless `dated`, the dates only keep the rows in order. `undeclared` series may be total returns.
    `risk_free` is the rate of each row, if the series or the benchmark came with one. `sources` and
    `known` are as in `Returns`.
    """

    names: tuple[str, ...]
    dates: pl.Series
    values: Floats
    frequency: Frequency
    periods_per_year: int
    inputs: tuple[Provenance, ...] = ()
    benchmark: "Periodic | None" = None
    costs: "Periodic | None" = None
    dated: bool = True
    undeclared: frozenset[str] = frozenset()
    known: Mapping[str, Known] = field(default_factory=dict, repr=False)
    risk_free: Floats | None = None
    sources: Mapping[str, Source] = field(default_factory=dict, repr=False)

    def about(self, name: str) -> Known:
        return self.known.get(name, NOTHING)

    @property
    def percent(self) -> Floats:
        return 100 * self.values

    @property
    def labels(self) -> pl.Series:
        """The dates as a result's table has them: `month` as YYYY-MM, or `date` as YYYY-MM-DD."""
        if not self.dated:
            return pl.Series("row", [f"row {row + 1}" for row in range(len(self.dates))])
        monthly = self.frequency == "monthly"
        text = self.dates.dt.to_string("%Y-%m" if monthly else "%Y-%m-%d")
        return text.alias("month" if monthly else "date")


def read_periodic(
    inputs: Inputs,
    benchmark: Inputs | None = None,
    factors: str | Sequence[str] | None = None,
    rows_per_year: float | None = None,
) -> Periodic:
    """The series of these inputs, sorted by name, with the benchmark's factors on their dates.

    Daily and weekly files beside monthly series are compounded. Other frequencies must be the same.
    Given `rows_per_year`, tables that all lack dates are matched row by row.
    """
    files = read_files(inputs, role="trials", rows_per_year=rows_per_year)
    require(files, "No returns were given. Name a file or a frame.")
    timeline = files[0].timeline
    if not any(isinstance(file.timeline, NumberedRows) for file in files):
        if any(file.timeline.frequency == "monthly" for file in files):
            files = [file.by_month() for file in files]
        timeline = Timeline.covering(
            files[0].timeline.frequency, np.concatenate([file.open_days for file in files])
        )
    model, is_numbered = None, isinstance(timeline, NumberedRows)
    if benchmark is not None or factors is not None:
        rows_per_year = timeline.periods_per_year if is_numbered else None
        theirs = read_files(benchmark, factors, role="factors", rows_per_year=rows_per_year)
        if timeline.frequency == "daily" and not is_numbered:
            timeline, files, theirs = on_shared_days(timeline, files, theirs)
        model = _benchmark_on(timeline, theirs, factors, files[0].returns)
    zoo = join_zoo(
        [_on(timeline, file, files[0].returns) for file in files],
        model,
        NOUNS[timeline.frequency],
    )
    if not is_numbered and not (model and model.risk_free):
        for file in files:
            _check_alone(file)
    rate = zoo.risk_free or (model.risk_free if model else None)
    return replace(
        _periodic(zoo, timeline),
        risk_free=rate.values[:, 0] if rate else None,
        sources=zoo.sources,
        benchmark=_periodic(model, timeline) if model else None,
        costs=_periodic(zoo.costs, timeline) if zoo.costs else None,
    )


def _check_alone(file: Dated) -> None:
    """Ask about total returns, where no benchmark with a rate could tell. A sample will do."""
    series = file.returns
    if series.undeclared and len(series.names) >= LEAST_SERIES:
        some = series.select(series.names[:: len(series.names) // ENOUGH_SERIES + 1])
        check_alone(Dated(some, file.timeline).by_month().returns, may_be_alike=True)


def _benchmark_on(
    timeline: Timeline,
    files: list[Dated],
    factors: str | Sequence[str] | None,
    series: Returns,
) -> Returns:
    parts = [_on(timeline, file, series) for file in files]
    model = join_benchmark(parts, factors)
    require(
        np.isfinite(model.values).all(axis=1).any(),
        f"{model.label} has no date in common with the returns, which run from "
        f"{timeline.label(0)} to {timeline.label(-1)}. Use a benchmark that covers them.",
    )
    return model


def _on(timeline: Timeline, file: Dated, series: Returns) -> Returns:
    """A file's returns on the rows of `timeline`, which is that of `series`."""
    numbered = [isinstance(each, NumberedRows) for each in (timeline, file.timeline)]
    require(
        not any(numbered) or (all(numbered) and len(timeline.days) == len(file.timeline.days)),
        f"{file.returns.label} cannot be matched with the other returns. Give dates in all "
        "inputs; or in none, and the same rows in each.",
    )
    returns, own = file.by_month() if timeline.frequency == "monthly" else file
    remedy = f"Give {timeline.frequency} returns in both"
    if series.sources and own.frequency == "monthly":
        source = next(iter(series.sources.values()))
        remedy += f", or compound them into months: {source.spelled('compound', 'yes')}"
    require(
        own.frequency == timeline.frequency,
        f"{returns.label} is {own.frequency}, and cannot go with {timeline.frequency} returns. "
        f"{remedy}.",
    )
    rows = own.rows_of(timeline.days)
    first = int(timeline.months[0]) if timeline.frequency == "monthly" else 0

    def moved(part: Returns) -> Returns:
        if np.array_equal(rows, np.arange(len(part.values))):
            return part.on(first, part.values)
        values = part.values.T[:, rows].T
        values[rows < 0] = np.nan
        return part.on(first, values)

    rate, costs = returns.risk_free, returns.costs
    return moved(returns).beside(rate and moved(rate), costs and moved(costs))


def _periodic(returns: Returns, timeline: Timeline) -> Periodic:
    dates = pl.Series("date", timeline.days, pl.Int32).cast(pl.Date)
    how_often = timeline.frequency, timeline.periods_per_year
    periodic = Periodic(returns.names, dates, returns.values, *how_often, returns.inputs)
    dated = not isinstance(timeline, NumberedRows)
    return replace(periodic, dated=dated, undeclared=returns.undeclared, known=returns.known)
