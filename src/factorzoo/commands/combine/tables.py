"""The tables of `combine`."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from factorzoo.commands.common.backtest import BacktestInput
from factorzoo.data.files.months import format_month, format_months
from factorzoo.methods.backtest.record import RECENT_MONTHS, Record
from factorzoo.methods.combination import rule
from factorzoo.methods.combination.backtest import Combination
from factorzoo.methods.combination.rule import Refit
from factorzoo.numerics.arrays import Floats
from factorzoo.stats.performance import sharpe_ratio, yearly

BROKEN = "broken, since it has lately lost far more than luck explains"
# Each takes a fit of its own, so in a large zoo only so many series get an `added_sharpe`.
MOST_REFITTED = 250


def notes(given: BacktestInput, min_months: int) -> list[str | None]:
    """Why each series cannot be held now, if it cannot."""
    universe, now = given.universe, format_month(given.series.last)
    last_row = len(universe.returns) - 1
    signs = universe.signs(last_row)
    fails = rule.shortfalls(universe.facing(signs).returns * signs, min_months)
    recent = f"the last {rule.VOLATILITY_MONTHS}"
    reasons = {
        "no publication date": np.isnan(given.published),
        f"not published by {now}": given.published > last_row,
        f"chosen on months after {now}": ~universe.known(last_row),
        f"no return in {now}": fails["not live"],
        f"fewer than {min_months} months": fails["short"],
        f"fewer than {min(rule.MIN_RECENT, min_months)} months in {recent}": fails["sparse"],
        f"constant over {recent} months": fails["constant"],
        BROKEN: fails["broken"],
    }
    return given.notes(reasons)


def spread(given: BacktestInput, now: Refit, values: Floats, elsewhere: float = np.nan) -> Floats:
    """From the series that qualify to all of them."""
    full = np.full(given.universe.size, elsewhere)
    full[now.columns] = values
    return full


def weights(
    given: BacktestInput, now: Refit, sizes: Floats, gains: Floats, notes: list[str | None]
) -> pl.DataFrame:
    zoo, shares = given.series, now.risk_shares(sizes)
    added, largest = np.where(sizes > 0, np.nan, 0.0), np.argsort(-shares)[:MOST_REFITTED]
    largest = largest[sizes[largest] > 0]
    added[largest] = yearly(now.added_sharpe(largest))
    months = np.isfinite(zoo.values).sum(axis=0)
    directions = given.directions * given.universe.signs(len(zoo.values) - 1)

    columns = {
        "name": zoo.names,
        "weight": spread(given, now, sizes, 0.0),
        "direction": directions.astype(np.int64),
        "risk_share": spread(given, now, shares, 0.0),
        "added_sharpe": spread(given, now, added),
        "record_gain": gains[:, 0],
        "record_gain_se": gains[:, 1],
        "sharpe": spread(given, now, yearly(now.sharpe)),
        "t": spread(given, now, now.sharpe) * np.sqrt(months),
        "volatility": spread(given, now, now.volatility),
        "cost": given.costs.mean,
        "months": months,
        **given.described(),
        "note": pl.Series(notes, dtype=pl.String),
    }
    table = pl.DataFrame(columns, nan_to_null=True)
    decision = (
        pl.when(pl.col("weight") > 0)
        .then(pl.lit("keep"))
        .when(pl.col("note").is_null())
        .then(pl.lit("drop"))
        .otherwise(pl.lit("left out"))
    )
    return table.insert_column(2, decision.alias("decision")).sort(
        pl.col("weight") == 0, -pl.col("risk_share"), -pl.col("sharpe"), "name", nulls_last=True
    )


def costs(records: Mapping[str, Record]) -> pl.DataFrame:
    """What costs took, and the cost per series that would have taken everything."""
    rows = []
    for name, record in records.items():
        if not (held := record.rows).size:
            continue
        earned = np.column_stack([record.gross, record.net])[held]
        (gross, net), exposure = earned.mean(axis=0), record.exposure[held].mean()
        lately = record.break_even(held[-RECENT_MONTHS:]) if len(held) > RECENT_MONTHS else np.nan
        means = exposure, gross, gross - net, net
        rows.append((name, *means, *sharpe_ratio(earned), record.break_even(held), lately))
    figures = ("exposure", "gross", "cost", "net", "gross_sharpe", "net_sharpe", "break_even")
    schema = {"strategy": pl.String, **dict.fromkeys((*figures, "recent_break_even"), pl.Float64)}
    return pl.DataFrame(rows, schema, orient="row").fill_nan(None)


def history(given: BacktestInput, past: Combination) -> pl.DataFrame:
    """Each December's weights, but for those of 0."""
    signed = past.weights["combined"] * given.directions
    refits, columns = np.nonzero(signed)
    return pl.DataFrame(
        {
            "as_of": format_months(given.series.first + past.schedule.refits[refits]),
            "name": pl.Series(given.series.names).gather(columns),
            "weight": np.abs(signed[refits, columns]),
            "direction": np.sign(signed[refits, columns]).astype(np.int64),
        }
    )
