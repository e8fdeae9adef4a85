"""The tables of `combine`."""

from collections.abc import Mapping

import numpy as np
import polars as pl

from factorzoo.commands.common.record import (
    RECENT_MONTHS,
    Sharpe,
    first_reasons,
    publication_months,
)
from factorzoo.data.catalog import Catalog
from factorzoo.data.files.months import format_month, format_months
from factorzoo.data.series.returns import Returns
from factorzoo.methods.combination import rule as combination
from factorzoo.methods.combination.history import Holdings, Universe, Walk
from factorzoo.methods.combination.rule import Book
from factorzoo.numerics.arrays import Bools, Floats, Ints
from factorzoo.stats.performance import mean_and_sd, sharpe_ratio, yearly

# Each of these takes a fit of its own, or a whole walk, so large zoos get them for fewer series.
MOST_REFITTED = 250
MOST_REWALKED = 30


def notes(zoo: Returns, universe: Universe) -> list[str | None]:
    """Why each series cannot be held now, if it cannot."""
    now, fails = format_month(zoo.last), combination.shortfalls(universe.returns)
    recent = f"the last {combination.VOLATILITY_MONTHS}"
    reasons = {
        "no publication date": np.isnan(universe.known_from),
        f"not published by {now}": universe.known_from >= len(zoo.values),
        f"no return in {now}": fails["not live"],
        f"fewer than {combination.MIN_HISTORY} months": fails["short"],
        f"fewer than {combination.MIN_RECENT} months in {recent}": fails["sparse"],
        f"constant over {recent} months": fails["constant"],
    }
    return first_reasons(reasons)


def record_gains(past: Walk, held: Bools) -> Floats:
    """(series, 2): how far the record's Sharpe ratio falls without each series, and the error."""
    gains = np.full((past.universe.returns.shape[1], 2), np.nan)
    if len(gains) <= MOST_REWALKED and held.any():
        columns = np.flatnonzero(past.combined.weights.any(axis=0))
        for column, fewer in zip(columns, past.without(columns), strict=True):
            gains[column] = Sharpe.of(past.combined.net[held], fewer.net[held])
    return gains


def weights(
    zoo: Returns, catalog: Catalog, universe: Universe, book: Book, now: Floats, gains: Floats
) -> pl.DataFrame:
    exposures = now * book.volatility
    risk = np.where(now > 0, exposures * book.covariances(exposures), 0.0)
    added, largest = np.where(now > 0, np.nan, 0.0), np.argsort(-risk)[:MOST_REFITTED]
    largest = largest[now[largest] > 0]
    added[largest] = yearly(book.added_sharpe(largest))
    months = np.isfinite(zoo.values).sum(axis=0)

    def spread(values: Floats) -> Floats:
        return universe.spread(book, values, np.nan)

    columns = {
        "name": zoo.names,
        "weight": universe.spread(book, now),
        "risk_share": universe.spread(book, risk / (risk.sum() or 1.0)),
        "added_sharpe": spread(added),
        "record_gain": gains[:, 0],
        "record_gain_se": gains[:, 1],
        "sharpe": spread(yearly(book.sharpe)),
        "t": spread(book.sharpe) * np.sqrt(months),
        "volatility": spread(book.volatility),
        "cost": mean_and_sd(universe.costs)[0],
        "months": months,
        "theme": catalog.of(zoo.names)["theme"],
        "published": publication_months(catalog, zoo),
        "note": pl.Series(notes(zoo, universe), dtype=pl.String),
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


def returns(months: Ints, strategies: Mapping[str, Holdings], held: Bools) -> pl.DataFrame:
    return pl.concat(
        pl.DataFrame(
            {
                "month": format_months(months),
                "strategy": pl.Series([name] * len(months), dtype=pl.String),
                "gross": own.gross[held],
                "net": own.net[held],
            }
        )
        for name, own in strategies.items()
    )


def costs(strategies: Mapping[str, Holdings], held: Bools) -> pl.DataFrame:
    """What costs took, and the cost per series that would have taken everything."""
    rows = []
    for name, own in strategies.items() if held.any() else ():
        earned = np.column_stack([own.gross, own.net])[held]
        (gross, net), exposure = earned.mean(axis=0), own.exposure[held].mean()
        recent = np.flatnonzero(held)[-RECENT_MONTHS:]
        lately = _break_even(own, recent) if held.sum() > RECENT_MONTHS else np.nan
        means = exposure, gross, gross - net, net
        rows.append((name, *means, *sharpe_ratio(earned), _break_even(own, held), lately))
    figures = ("exposure", "gross", "cost", "net", "gross_sharpe", "net_sharpe", "break_even")
    schema = {"strategy": pl.String, **dict.fromkeys((*figures, "recent_break_even"), pl.Float64)}
    return pl.DataFrame(rows, schema, orient="row").fill_nan(None)


def _break_even(own: Holdings, rows: Bools | Ints) -> float:
    gross = own.gross[rows].mean()
    return float(gross / own.exposure[rows].mean()) if gross > 0 else np.nan


def history(zoo: Returns, past: Walk) -> pl.DataFrame:
    """Each December's weights, but for those of 0."""
    dates, columns = np.nonzero(past.combined.weights)
    return pl.DataFrame(
        {
            "as_of": format_months(zoo.first + past.dates[dates]),
            "name": pl.Series(zoo.names).gather(columns),
            "weight": past.combined.weights[dates, columns],
        }
    )
