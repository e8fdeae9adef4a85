"""Return series at their own frequency: daily, weekly or monthly."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from factorzoo.data.calendar import NOUNS, Frequency
from factorzoo.data.files.sources import Inputs, Provenance, Source
from factorzoo.data.known import NOTHING, Known
from factorzoo.data.series.alignment import NumberedRows, Timeline
from factorzoo.data.series.checked import Dated, read_files
from factorzoo.data.series.reading import join_benchmark, join_zoo
from factorzoo.data.series.returns import Returns
from factorzoo.errors import require
from factorzoo.numerics.arrays import Floats, Ints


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
    files = read_files(inputs, rows_per_year=rows_per_year)
    require(files, "No returns were given. Name a file or a frame.")
    timeline = files[0].timeline
    if not any(isinstance(file.timeline, NumberedRows) for file in files):
        if any(file.timeline.frequency == "monthly" for file in files):
            files = [file.by_month() for file in files]
        timeline = Timeline.covering(
            files[0].timeline.frequency, np.concatenate([_open_days(file) for file in files])
        )
    model = None
    if benchmark is not None or factors is not None:
        model = _benchmark_on(timeline, benchmark, factors, files[0].returns)
    zoo = join_zoo(
        [_on(timeline, file, files[0].returns) for file in files],
        model,
        NOUNS[timeline.frequency],
    )
    rate = zoo.risk_free or (model.risk_free if model else None)
    return replace(
        _periodic(zoo, timeline),
        risk_free=rate.values[:, 0] if rate else None,
        sources=zoo.sources,
        benchmark=_periodic(model, timeline) if model else None,
        costs=_periodic(zoo.costs, timeline) if zoo.costs else None,
    )


def _open_days(file: Dated) -> Ints:
    traded = np.isfinite(file.returns.values).any(axis=1)
    return file.timeline.days[traded] if traded.any() else file.timeline.days


def _benchmark_on(
    timeline: Timeline,
    benchmark: Inputs | None,
    factors: str | Sequence[str] | None,
    series: Returns,
) -> Returns:
    rows_per_year = timeline.periods_per_year if isinstance(timeline, NumberedRows) else None
    files = read_files(benchmark, factors, rows_per_year=rows_per_year)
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

    def moved(part: Returns) -> Returns:
        if np.array_equal(rows, np.arange(len(part.values))):
            return part.on(0, part.values)
        values = part.values.T[:, rows].T
        values[rows < 0] = np.nan
        return part.on(0, values)

    rate, costs = returns.risk_free, returns.costs
    return moved(returns).beside(rate and moved(rate), costs and moved(costs))


def _periodic(returns: Returns, timeline: Timeline) -> Periodic:
    dates = pl.Series("date", timeline.days, pl.Int32).cast(pl.Date)
    how_often = timeline.frequency, timeline.periods_per_year
    periodic = Periodic(returns.names, dates, returns.values, *how_often, returns.inputs)
    dated = not isinstance(timeline, NumberedRows)
    return replace(periodic, dated=dated, undeclared=returns.undeclared, known=returns.known)
