"""The tables of the closer look: decay, cheaper trading, designs and Fama-MacBeth regressions."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from factorzoo.commands.sort.labels import (
    ALONE,
    AS_SORTED,
    BAND,
    CONTROLLED,
    HELD_LONGER,
    LATE,
    TOGETHER,
)
from factorzoo.commands.sort.outcomes import Inference
from factorzoo.methods.sorts.fama_macbeth import cross_sections
from factorzoo.methods.sorts.market import Design, Market
from factorzoo.methods.sorts.variations import HORIZONS, Variations
from factorzoo.numerics.arrays import Floats
from factorzoo.stats.performance import mean_and_sd

_DECAY = {
    "signal": pl.String,
    "horizon": pl.Int64,
    **dict.fromkeys(("ic", "se", "t"), pl.Float64),
    **dict.fromkeys(("periods", "nw_lags"), pl.Int64),
}
_DESIGNS = {
    **dict.fromkeys(("signal", "portfolio", "weights", "breakpoints", "stocks"), pl.String),
    "holding": pl.Int64,
    "chosen": pl.Boolean,
}
_REGRESSIONS = {
    **dict.fromkeys(("signal", "regression", "term"), pl.String),
    **dict.fromkeys(("slope", "t", "ordinary_slope", "ordinary_t", "r2", "stocks"), pl.Float64),
    "periods": pl.Int64,
}


def decay(
    looks: Mapping[str, Variations], sorted_ic: Mapping[str, Floats], inference: Inference
) -> pl.DataFrame:
    """Overlapping returns share h − 1 periods. Bartlett weights need twice that many more lags."""
    rows = []
    for name, look in looks.items():
        ics = np.where(np.isnan(sorted_ic[name])[:, None], np.nan, look.ics)
        for horizon, ic in zip(HORIZONS, ics.T, strict=True):
            periods = int(np.isfinite(ic).sum())
            lags = inference.lags(periods) + 2 * (horizon - 1)
            mean = float(mean_and_sd(ic)[0])
            # With few independent spans the error is too low to report.
            t = float(inference.t(ic, lags)[0]) if periods >= 5 * horizon else np.nan
            rows.append((name, horizon, mean, mean / t if t else np.nan, t, periods, lags))
    return pl.DataFrame(rows, _DECAY, orient="row").fill_nan(None)


def trading(looks: Mapping[str, Variations], inference: Inference) -> pl.DataFrame:
    ways = [(AS_SORTED if holding == 1 else HELD_LONGER, holding) for holding in HORIZONS]
    rows = [(name, *way) for name in looks for way in (*ways, (BAND, 1), (LATE, 1))]
    tracks = [track for look in looks.values() for track in (*look.held, look.band, look.late)]
    schema = {"signal": pl.String, "way": pl.String, "holding": pl.Int64}
    return pl.DataFrame(rows, schema, orient="row").hstack(inference.summary(tracks))


def weighting(design: Design) -> str:
    return "equal" if not design.weight else "capped" if design.weight_cap else "value"


def designs(looks: Mapping[str, Variations], own: Design, inference: Inference) -> pl.DataFrame:
    rows = [
        (
            name,
            str(design.portfolio),
            weighting(design),
            design.breakpoints or "all stocks",
            "no smallest fifth" if design.no_small else "all",
            holding,
            (design, holding) == (own, 1),
        )
        for name, look in looks.items()
        for design, holding in look.designs
    ]
    tracks = [track for look in looks.values() for track in look.designs.values()]
    return pl.DataFrame(rows, _DESIGNS, orient="row").hstack(inference.summary(tracks))


def control_values(market: Market, controls: Sequence[str]) -> dict[str, Floats]:
    """The controls that were named; without any, the log of size if there is a size."""
    if controls or not market.size_column:
        return {name: market.numbers(name) for name in controls}
    size = market.numbers(market.size_column)
    return {f"log {market.size_column}": np.log(np.where(size > 0, size, np.nan))}


def regressions(
    market: Market, names: Sequence[str], controls: Mapping[str, Floats], inference: Inference
) -> pl.DataFrame:
    """One signal alone and with the controls, or several together with the controls."""
    formation, rows = market.formation, []
    own = {name: formation.signal(name) for name in names}
    whole = own | {name: values for name, values in controls.items() if name not in own}
    plans = {TOGETHER: whole} if len(own) > 1 else {ALONE: own}
    if len(own) == 1 < len(whole):
        plans[CONTROLLED] = whole
    for regression, terms in plans.items():
        columns, estimates = list(terms.values()), []
        fits = [
            cross_sections(panel.returns, columns, market.bounds, market.options.min_stocks)
            for panel in filter(None, (formation, market.ordinary))
        ]
        for fit in fits[0], fits[-1]:
            estimates += [100 * mean_and_sd(fit.slopes)[0], inference.t(fit.slopes)]
        used, signal = np.isfinite(fits[0].r2), None if len(own) > 1 else names[0]
        means = [
            float(x[used].mean()) if used.any() else None for x in (fits[0].r2, fits[0].stocks)
        ]
        rows += [
            (signal, regression, term, *numbers, *means, int(used.sum()))
            for term, numbers in zip(terms, np.transpose(estimates).tolist(), strict=True)
        ]
    return pl.DataFrame(rows, _REGRESSIONS, orient="row").fill_nan(None)
