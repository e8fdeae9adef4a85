"""The tables that cover every signal. Returns are in %."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict

import numpy as np
import polars as pl

from factorzoo.commands.common.inputs import factors_for
from factorzoo.data.calendar import Months
from factorzoo.data.series.returns import Returns
from factorzoo.errors import listed
from factorzoo.methods.sorts import labels
from factorzoo.methods.sorts.correlations import originals
from factorzoo.methods.sorts.inference import (
    Doubts,
    Inference,
    is_leaking,
    means_of,
    monotonicity,
    moved_by_extremes,
    stacked,
)
from factorzoo.methods.sorts.market import Market
from factorzoo.methods.sorts.overview import Overview
from factorzoo.methods.sorts.strategy import TRADED_PER_TURNOVER
from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.runs.result import left_out_table
from factorzoo.stats.alphas import Alphas
from factorzoo.stats.performance import drawdowns


def frame(columns: Mapping[str, object]) -> pl.DataFrame:
    return pl.DataFrame(columns, nan_to_null=True)


def names_of(found: Sequence[Overview], repeats: int | list[int] = 1) -> pl.Series:
    places = np.repeat(np.arange(len(found)), repeats)
    return pl.Series("signal", [one.name for one in found], pl.String).gather(places)


def by_period(market: Market, found: list[Overview]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The tables `returns`, of the periods with a long-short return, and `legs`, of all."""
    periods = market.formation.realised
    dates, rows = market.formation.labels[:periods], np.maximum(np.diff(market.bounds), 1)[:periods]
    keys = pl.DataFrame([pl.concat([dates] * len(found)), names_of(found, periods)])
    long, short, traded, cost, impact, borrow = (
        np.concatenate([getattr(one.record, part) for one in found])
        for part in ("long", "short", "traded", "cost", "impact", "borrow")
    )
    gross = 100 * (long - short)
    returns = {
        "gross": gross,
        "turnover": traded / TRADED_PER_TURNOVER,
        "cost": 100 * cost,
        "net": gross - 100 * cost,
        "ic": np.concatenate([one.ic for one in found]),
    }
    if market.costs.capital:
        returns["impact"] = 100 * impact
    if market.costs.borrow_fee is not None:
        returns["borrow"] = 100 * borrow
    if ordinary := [one.record.ordinary.gross for one in found if one.record.ordinary]:
        returns["ordinary_gross"] = 100 * np.concatenate(ordinary)
    legs = {
        "long": 100 * long,
        "short": 100 * short,
        "universe": 100 * np.concatenate([one.universe for one in found]),
        "stocks": np.concatenate([one.stocks for one in found]),
        "coverage": np.concatenate([one.stocks / rows for one in found]),
    }
    return keys.hstack(frame(returns)).drop_nulls("gross"), keys.hstack(frame(legs))


def positions(market: Market, found: list[Overview]) -> pl.DataFrame:
    """A row per signal, period and stock that is held."""
    periods, stocks, weights = (
        np.concatenate([getattr(one.positions, part) for one in found])
        for part in ("periods", "stocks", "weights")
    )
    counts, formation = [len(one.positions.stocks) for one in found], market.formation
    cells = np.repeat(np.arange(len(found)), counts) * formation.periods + periods
    order = np.argsort(cells * formation.stocks + stocks)
    columns = [formation.labels.gather(periods), formation.ids(stocks.take(order))]
    return pl.DataFrame(
        [*columns, names_of(found, counts), pl.Series("weight", weights.take(order))]
    )


def signals(
    market: Market,
    found: list[Overview],
    likeness: Floats,
    inference: Inference,
    benchmark: Returns | None,
) -> pl.DataFrame:
    """A row per signal, the best outcome first. `likeness` are the signals' rank correlations."""
    ics, records = stacked([one.ic for one in found]), [one.record for one in found]
    names, means = names_of(found), inference.summary(records)
    gross = stacked([record.gross for record in records])
    net = gross - np.nan_to_num(stacked([record.cost for record in records]))
    alphas, net_alphas = (_alphas(market, x, benchmark, inference) for x in (gross, net))

    directions = np.array(
        [_direction(one, mean) for one, mean in zip(found, means["gross"], strict=True)]
    )
    sides = np.ones_like(directions) if market.design.long_only else directions
    explained = inference.explained(sides, alphas.alpha, alphas.widened_se, net_alphas.alpha)
    original = originals(likeness, gross)
    doubts = Doubts(is_leaking(ics, names.to_list()), explained, original)
    without = {name.removeprefix("ordinary_"): x for name, x in means.items()}
    outcomes, ordinary = (inference.outcomes(x, sides, doubts) for x in (means, without))
    moved = moved_by_extremes(means["gross"], without["gross"], inference.periods_per_year)

    stocks = stacked([one.stocks for one in found])
    columns = {
        "signal": names,
        **outcomes,
        **means,
        "ic": means_of(ics),
        "ic_t": inference.t(ics),
        "stocks": means_of(np.where(np.isnan(gross) | (stocks == 0), np.nan, stocks)),
        "long": means_of(100 * stacked([record.long for record in records])),
        "short": means_of(100 * stacked([record.short for record in records])),
        **_legs(found, inference, ""),
        **_legs(found, inference, "ordinary_"),
        "drawdown": np.array([np.fmin.reduce(drawdowns(100 * x)) for x in gross.T]),
        "net_drawdown": np.array([np.fmin.reduce(drawdowns(100 * x)) for x in net.T]),
        "alpha": alphas.alpha,
        "alpha_t": alphas.t,
        "net_alpha": net_alphas.alpha,
        "net_alpha_t": net_alphas.t,
        "ordinary_outcome": ordinary["outcome"],
        "moved_by_extremes": moved | (outcomes["outcome"] != ordinary["outcome"]),
        "direction": directions,
        "direction_chosen": [not one.declared for one in found],
        "twin_of": names.gather(original).scatter(
            np.flatnonzero(original == np.arange(len(found))), None
        ),
    }
    gaps = pl.DataFrame([asdict(one.gaps) for one in found], schema_overrides={"spacing": pl.Int64})
    return _best_first(frame(columns).hstack(gaps.fill_nan(None)), sides)


def _direction(one: Overview, gross: float) -> int:
    """1 if a signal is held long its high values, and −1 if long its low ones."""
    if one.declared or one.design.long_only:
        return -1 if one.design.low_wins else 1
    return -1 if gross < 0 else 1


def _best_first(table: pl.DataFrame, sides: Ints) -> pl.DataFrame:
    side, outcome = pl.lit(pl.Series(sides)), pl.col("outcome")
    turned = outcome.is_in(labels.SORTS_STOCKS) & (side < 0)
    winning = pl.when(turned).then("reversed_net_t").otherwise("net_t")
    # A near miss on either side leads those without evidence, and so gets the closer look.
    winning = pl.when(outcome=labels.NO_EVIDENCE).then(side * pl.col("t")).otherwise(winning)
    order = outcome.cast(pl.Enum(labels.OUTCOMES)), -winning, "signal"
    return table.sort(*order, nulls_last=True)


def _legs(found: list[Overview], inference: Inference, prefix: str) -> dict[str, Floats]:
    """Each leg's return over all stocks, and how steadily returns rise between them."""
    records = [(one.record.ordinary if prefix else None) or one.record for one in found]
    universe = stacked([getattr(one, f"{prefix}universe") for one in found])
    order = [monotonicity(getattr(one.quantiles, f"{prefix}returns")) for one in found]
    columns = {f"{prefix}monotonicity": np.array(order)}
    for leg in ("long", "short"):
        excess = 100 * (stacked([getattr(record, leg) for record in records]) - universe)
        excess = excess.round(12)  # Under long only, `short` is the universe itself.
        columns[f"{prefix}{leg}_excess"] = means_of(excess)
        columns[f"{prefix}{leg}_excess_t"] = inference.t(excess)
    return columns


def monthly(market: Market, series: Floats, names: tuple[str, ...] | None = None) -> Returns:
    """(periods, series) of returns, compounded into calendar months."""
    formation = market.formation
    months = Months.of(formation.frequency, formation.days[: len(series)], series)
    names = names or ("",) * series.shape[1]
    return Returns(names, months.first, months.compounded(series), formation.inputs)


def monthly_lags(market: Market, inference: Inference) -> int | None:
    """The user's lags are in the panel's periods, so they hold for months only if those are."""
    return inference.nw_lags if market.formation.frequency == "monthly" else None


def _alphas(
    market: Market, series: Floats, benchmark: Returns | None, inference: Inference
) -> Alphas:
    """In % a month, whatever the panel's frequency; NaN without a benchmark."""
    if benchmark is None:
        return Alphas.of(np.full((1, series.shape[1]), np.nan), None, 0)
    months = monthly(market, series)
    return Alphas.of(
        months.percent, factors_for(months, benchmark), monthly_lags(market, inference)
    )


def subsets(found: list[Overview], inference: Inference) -> pl.DataFrame:
    keys = dict.fromkeys(("signal", "family", "subset"), pl.String)
    rows = [(one.name, s.family, s.label, s.leg_stocks) for one in found for s in one.subsets]
    names = pl.DataFrame(rows, {**keys, "leg_stocks": pl.Float64}, orient="row").fill_nan(None)
    return names.hstack(frame(inference.summary([s.record for one in found for s in one.subsets])))


def correlations(
    found: list[Overview], likeness: Floats, periods: Ints, order: Ints
) -> pl.DataFrame:
    """A row per pair of signals, taken in this order: their mean rank correlation."""
    first, second = (order[places] for places in np.triu_indices(len(found), 1))
    columns = {
        "signal": names_of(found).gather(first),
        "other": names_of(found).gather(second),
        "correlation": likeness[first, second],
        "periods": periods[first, second],
    }
    return frame(columns)


def left_out(market: Market, found: list[Overview]) -> pl.DataFrame:
    formation, several = market.formation, len(found) > 1
    rows = [("rows", count, cause) for cause, count in formation.left_out.items()]
    for cause, names in formation.columns_left_out.items():
        rows.append(("columns", len(names), f"{cause}: {listed(names)}"))
    for item, cause in found[0].omissions:
        counts = {one.name: n for one in found if (n := one.omissions[item, cause])}
        whose = f", summed over {listed(counts, 4)}" if several else ""
        rows.append((item, sum(counts.values()), cause + whose))
    lacking = "missing for a sorted stock, which earned its portfolio's return"
    total = sum(one.gaps.without_return for one in found)
    whose = ", summed over signals" if several else ""
    return left_out_table([*rows, ("returns", total, lacking + whose)])
