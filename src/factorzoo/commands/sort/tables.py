"""The tables that cover every signal. Returns are in %."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from factorzoo.commands.common.inputs import factors_for
from factorzoo.commands.sort.labels import NO_EVIDENCE, OUTCOMES, SORTS_STOCKS
from factorzoo.commands.sort.outcomes import Inference, frame, stacked
from factorzoo.data.series.returns import Returns
from factorzoo.errors import listed
from factorzoo.methods.sorts.correlations import correlation_matrix
from factorzoo.methods.sorts.holding import TRADED_PER_TURNOVER
from factorzoo.methods.sorts.market import Market
from factorzoo.methods.sorts.overview import Overview
from factorzoo.methods.sorts.sorting import compounded_by_month
from factorzoo.numerics.arrays import Floats
from factorzoo.runs.result import left_out_table
from factorzoo.stats.alphas import Alphas
from factorzoo.stats.performance import drawdowns, mean_and_sd


def names_of(found: Sequence[Overview], repeats: int | list[int] = 1) -> pl.Series:
    places = np.repeat(np.arange(len(found)), repeats)
    return pl.Series("signal", [one.name for one in found], pl.String).gather(places)


def by_period(market: Market, found: list[Overview]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The tables `returns`, of the periods with a long-short return, and `legs`, of all."""
    labels, rows = market.formation.labels, np.maximum(np.diff(market.bounds), 1)
    keys = pl.DataFrame([pl.concat([labels] * len(found)), names_of(found, len(labels))])
    long, short, traded, cost = (
        np.concatenate([getattr(one.track, part) for one in found])
        for part in ("long", "short", "traded", "cost")
    )
    gross = 100 * (long - short)
    returns = {
        "gross": gross,
        "turnover": traded / TRADED_PER_TURNOVER,
        "cost": 100 * cost,
        "net": gross - 100 * cost,
        "ic": np.concatenate([one.ic for one in found]),
    }
    legs = {
        "long": 100 * long,
        "short": 100 * short,
        "universe": 100 * np.concatenate([one.universe for one in found]),
        "stocks": np.concatenate([one.stocks for one in found]),
        "coverage": np.concatenate([one.stocks / rows for one in found]),
    }
    return keys.hstack(frame(returns)).drop_nulls("gross"), keys.hstack(frame(legs))


def signals(
    market: Market, found: list[Overview], inference: Inference, benchmark: Returns | None
) -> pl.DataFrame:
    """A row per signal, the best outcome first."""
    ics, tracks = stacked([one.ic for one in found]), [one.track for one in found]
    summary = inference.summary(tracks)
    ordinary = summary.select("periods", pl.col("^ordinary_.*$").name.map(lambda name: name[9:]))
    gross = stacked([track.gross for track in tracks])
    net = gross - np.nan_to_num(stacked([track.cost for track in tracks]))
    more = {
        "ic": mean_and_sd(ics)[0],
        "ic_t": inference.t(ics),
        "stocks": mean_and_sd(
            np.where(np.isnan(gross), np.nan, stacked([o.stocks for o in found]))
        )[0],
        "long": mean_and_sd(100 * stacked([track.long for track in tracks]))[0],
        "short": mean_and_sd(100 * stacked([track.short for track in tracks]))[0],
        **_legs(found, inference, ""),
        **_legs(found, inference, "ordinary_"),
        "drawdown": np.array([np.fmin.reduce(drawdowns(100 * x)) for x in gross.T]),
        "net_drawdown": np.array([np.fmin.reduce(drawdowns(100 * x)) for x in net.T]),
        **_alphas(market, gross, benchmark, inference, "alpha"),
        **_alphas(market, net, benchmark, inference, "net_alpha"),
        "without_return": [one.without_return for one in found],
    }
    names = [one.name for one in found]
    parts = [
        inference.judged(summary, ics, names),
        summary,
        frame(more),
        inference.judged(ordinary, ics, names).select(ordinary_outcome="outcome"),
    ]
    table = pl.concat([names_of(found).to_frame(), *parts], how="horizontal")
    turned = pl.col("outcome").is_in(SORTS_STOCKS) & (pl.col("gross") < 0)
    winning = pl.when(turned).then("reversed_net_t").otherwise("net_t")
    # A near miss on either side leads those without evidence, and so gets the closer look.
    winning = pl.when(outcome=NO_EVIDENCE).then(pl.col("t").abs()).otherwise(winning)
    order = pl.col("outcome").cast(pl.Enum(OUTCOMES)), -winning, "signal"
    return table.sort(*order, nulls_last=True)


def _legs(found: list[Overview], inference: Inference, prefix: str) -> dict[str, Floats]:
    """Each leg's return over all stocks, and how steadily returns rise between them."""
    tracks = [(one.track.ordinary if prefix else None) or one.track for one in found]
    universe = stacked([getattr(one, f"{prefix}universe") for one in found])
    order = [_monotonicity(getattr(one.quantiles, f"{prefix}returns")) for one in found]
    columns = {f"{prefix}monotonicity": np.array(order)}
    for leg in ("long", "short"):
        excess = 100 * (stacked([getattr(track, leg) for track in tracks]) - universe)
        columns[f"{prefix}{leg}_excess"] = mean_and_sd(excess)[0]
        columns[f"{prefix}{leg}_excess_t"] = inference.t(excess)
    return columns


def _monotonicity(returns: Floats) -> float:
    """The rank correlation of the portfolios' places with their mean returns."""
    periods = np.isfinite(returns).sum(axis=0)
    means = np.nansum(returns, axis=0)[periods > 0] / periods[periods > 0]
    places = np.unique(means, return_inverse=True)[1]
    if len(places) < 3 or not places.any():
        return np.nan
    return float(np.corrcoef(places, np.arange(len(places)))[0, 1])


def _alphas(
    market: Market, series: Floats, benchmark: Returns | None, inference: Inference, name: str
) -> dict[str, Floats]:
    """In % a month, whatever the panel's frequency."""
    if benchmark is None:
        return dict.fromkeys((name, f"{name}_t"), np.full(series.shape[1], np.nan))
    formation, values = market.formation, compounded_by_month(market.formation, series)
    monthly = Returns(("",) * series.shape[1], int(formation.months[0]), values, formation.inputs)
    lags = inference.nw_lags if formation.frequency == "monthly" else None
    fits = Alphas.of(monthly.percent, factors_for(monthly, benchmark), lags)
    return {name: fits.alpha, f"{name}_t": fits.t}


def quantiles(
    market: Market, found: list[Overview], inference: Inference, benchmark: Returns | None
) -> pl.DataFrame:
    """A row per signal and portfolio that ever holds stocks."""
    returns, ordinary, stocks, sizes = (
        np.hstack([getattr(one.quantiles, part) for one in found])
        for part in ("returns", "ordinary_returns", "stocks", "sizes")
    )
    count = returns.shape[1] // len(found)
    excess = returns - np.repeat(stacked([one.universe for one in found]), count, axis=1)
    columns = {
        "signal": names_of(found, count),
        "portfolio": np.tile(np.arange(1, count + 1), len(found)),
        "value": np.concatenate([one.quantiles.values for one in found]),
        "mean": 100 * mean_and_sd(returns)[0],
        "excess": 100 * mean_and_sd(excess)[0],
        "excess_t": inference.t(excess),
        **_alphas(market, excess, benchmark, inference, "alpha"),
        "stocks": mean_and_sd(stocks)[0],
        "size": mean_and_sd(sizes)[0],
        "periods": np.isfinite(returns).sum(axis=0),
        "ordinary_mean": 100 * mean_and_sd(ordinary)[0],
    }
    return frame(columns).filter(pl.col("periods") > 0)


def subsets(found: list[Overview], inference: Inference) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The tables `subsets` and `double_sorts`."""
    keys = dict.fromkeys(("signal", "family", "subset"), pl.String)
    each = [((one.name, s.family, s.label), s) for one in found for s in one.subsets]
    rows = [(*key, subset.leg_stocks) for key, subset in each]
    labels = pl.DataFrame(rows, {**keys, "leg_stocks": pl.Float64}, orient="row").fill_nan(None)
    cells = [
        (*key, place, *means)
        for key, subset in each
        if subset.returns is not None
        for place, means in enumerate((100 * subset.returns.T).tolist(), 1)
        if np.isfinite(means[0])
    ]
    schema = {**keys, "portfolio": pl.Int64, "mean": pl.Float64, "ordinary_mean": pl.Float64}
    return (
        labels.hstack(inference.summary([subset.track for _, subset in each])),
        pl.DataFrame(cells, schema, orient="row").fill_nan(None),
    )


def correlations(found: list[Overview], min_stocks: int) -> pl.DataFrame:
    """A row per pair of signals: their mean rank correlation."""
    total, count = np.zeros((2, len(found), len(found)))
    for ranks in zip(*(one.ranks for one in found), strict=True):
        matrix = correlation_matrix(np.array(ranks), min_stocks)
        total += np.nan_to_num(matrix)
        count += np.isfinite(matrix)
    pairs, names = np.triu_indices(len(found), 1), names_of(found)
    columns = {
        "signal": names.gather(pairs[0]),
        "other": names.gather(pairs[1]),
        "correlation": (total / np.where(count > 0, count, np.nan))[pairs],
        "periods": count[pairs].astype(np.int64),
    }
    return frame(columns)


def left_out(market: Market, found: list[Overview]) -> pl.DataFrame:
    formation, several = market.formation, len(found) > 1
    rows = [("rows", count, cause) for cause, count in formation.left_out.items()]
    for cause, names in formation.columns_left_out.items():
        rows.append(("columns", len(names), f"{cause}: {listed(names)}"))
    for item, cause in found[0].omissions:
        counts = {one.name: n for one in found if (n := one.omissions[item, cause])}
        whose = f", summed over {listed(counts, 4)}" * several
        rows.append((item, sum(counts.values()), cause + whose))
    lacking = "missing for a sorted stock, which earned its portfolio's return"
    total = sum(one.without_return for one in found)
    return left_out_table([*rows, ("returns", total, lacking + ", summed over signals" * several)])
