"""The tables of a walk forward, from its yearly scans. Returns are reported in % a month."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from factorzoo.commands.walk_forward.inputs import History
from factorzoo.data.files.months import format_months
from factorzoo.errors import listed
from factorzoo.methods.backtest.record import Estimates, Record
from factorzoo.methods.backtest.schedule import Schedule
from factorzoo.methods.evaluation.holding import Year
from factorzoo.numerics.arrays import Floats
from factorzoo.runs.result import left_out_table

Records = Mapping[tuple[str, str], Record]

_NAMES_SHOWN = 200


def scans_table(history: History, years: Sequence[Year]) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "as_of": history.month(row),
            "start": history.month(job.rows[0]) if job.rows.size else None,
            "months": len(job.rows),
            "tested": len(job.columns),
            "remaining": int((outcome.removed_in == 0).sum()),
            "removed": int((outcome.removed_in > 0).sum()),
            "untested": int(history.zoo.universe.known(row).sum()) - len(job.columns),
            "stages": outcome.stages,
        }
        for row, job, outcome in years
    )


def status_frame(history: History, year: Year) -> pl.DataFrame:
    """Each anomaly's name, theme, status and stage after one scan."""
    status = np.where(history.zoo.universe.known(year.row), "untested", "unpublished")
    status[year.job.columns] = np.where(year.outcome.removed_in > 0, "removed", "remaining")
    stage = np.zeros(len(status), np.int64)
    stage[year.job.columns] = year.outcome.removed_in
    themes = history.zoo.described()["theme"]
    columns = {"name": history.market.names, "theme": themes, "status": status}
    frame = pl.DataFrame(columns, dict.fromkeys(columns, pl.String))
    return frame.with_columns(stage=pl.Series(stage).replace(0, None))


def statuses_table(history: History, years: Sequence[Year]) -> pl.DataFrame:
    return pl.concat(
        status_frame(history, year).select(pl.lit(history.month(year.row)).alias("as_of"), pl.all())
        for year in years
    )


def _holding_periods(history: History, years: Sequence[Year]) -> list[slice]:
    return Schedule(np.array([year.row for year in years])).holding_periods(history.months)


def returns_table(history: History, years: Sequence[Year], records: Records) -> pl.DataFrame:
    rows = slice(years[0].row + 1, None)
    lengths = [period.stop - period.start for period in _holding_periods(history, years)]
    parts = [
        pl.DataFrame(
            {
                "month": format_months(history.zoo.series.months[rows]),
                "weighting": weighting,
                "portfolio": portfolio,
                "excess_return": record.net[rows],
                "held": np.repeat([len(year.anomalies(portfolio)) for year in years], lengths),
                "missing": records["equal", portfolio].missing[rows],
                "cost": (record.gross - record.net)[rows],
            },
            nan_to_null=True,
        )
        for (weighting, portfolio), record in records.items()
    ]
    return pl.concat(parts).sort("month", maintain_order=True)


def performance_tables(
    records: Records, benchmark: Floats, first_held: int, nw_lags: int | None
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each portfolio's own figures, and those of `remaining` less each other portfolio's."""
    earned = {key: record.net[first_held:] for key, record in records.items()}
    given = benchmark[first_held:], nw_lags
    own, gaps = [], []
    for (weighting, portfolio), net in earned.items():
        figures = Estimates.of(net, *given)
        if (weighting, portfolio) == ("equal", "benchmark"):  # It is its own regressors.
            figures = figures._replace(alpha=np.nan, alpha_se=np.nan)
        own.append({"weighting": weighting, "portfolio": portfolio, **figures._asdict()})
        if portfolio != "remaining":
            gap = Estimates.of(earned[weighting, "remaining"], *given, net)
            gaps.append({"weighting": weighting, "against": portfolio, **gap._asdict()})
    return pl.DataFrame(own).fill_nan(None), pl.DataFrame(gaps).fill_nan(None)


def left_out(
    history: History, years: Sequence[Year], statuses: pl.DataFrame, varied: pl.DataFrame
) -> pl.DataFrame:
    def named(item: str, why: str, names: Sequence[str]) -> tuple[str, int, str]:
        return item, len(names), f"{why}: {listed(names, _NAMES_SHOWN)}."

    untested = statuses.filter(status="untested")["name"].unique().sort()
    gappy = [name for name in untested if name not in history.own_factors]
    unpublished = statuses.filter(status="unpublished", as_of=statuses["as_of"].max())["name"]
    gaps = _gaps_while_held(history, years)
    where = listed((f"{name} ({count})" for name, count in gaps.items()), _NAMES_SHOWN)
    refusals = varied["refusal"].drop_nulls()
    return left_out_table(
        [
            *history.suspects,
            named("undated series", "The catalog gives no publication date", history.undated),
            named("unpublished series", "Published after the last scan", unpublished.to_list()),
            named("series untested in some year", "They had gaps in a scan's window", gappy),
            named("untested factors", "They are factors of the benchmark", history.own_factors),
            ("returns missing while held", sum(gaps.values()), f"Each counts as 0: {where}."),
            ("stability scans", len(refusals), f"Refused. The first: {refusals.first()!s}"),
        ]
    )


def _gaps_while_held(history: History, years: Sequence[Year]) -> dict[str, int]:
    """For each anomaly that lacked a return while held, in how many months."""
    counts = np.zeros(len(history.market.names), np.int64)
    for year, rows in zip(years, _holding_periods(history, years), strict=True):
        counts[year.job.columns] += np.isnan(history.market.zoo[rows, year.job.columns]).sum(axis=0)
    return {history.market.names[at]: int(counts[at]) for at in np.flatnonzero(counts).tolist()}
