"""The tables of the closer look: decay, other ways to trade, designs and Fama-MacBeth slopes."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from factorzoo.commands.sort.tables import frame
from factorzoo.methods.audit.likeness import directions, effective_trials
from factorzoo.methods.sorts import labels
from factorzoo.methods.sorts.design import Design
from factorzoo.methods.sorts.fama_macbeth import cross_sections
from factorzoo.methods.sorts.inference import Inference, means_of, stacked
from factorzoo.methods.sorts.market import Market
from factorzoo.methods.sorts.variations import Variations
from factorzoo.numerics.arrays import Floats

_DECAY = {
    "signal": pl.String,
    "horizon": pl.Int64,
    **dict.fromkeys(("ic", "se", "t"), pl.Float64),
    **dict.fromkeys(("periods", "nw_lags"), pl.Int64),
    "critical_t": pl.Float64,
}
_TRADING = {
    **dict.fromkeys(("signal", "way"), pl.String),
    "holding": pl.Int64,
    "band": pl.Boolean,
    "lag": pl.Int64,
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

Looks = Mapping[str, Variations]


def decay(looks: Looks, horizons: Sequence[int], inference: Inference) -> pl.DataFrame:
    rows = [
        (name, horizon, *inference.decay(ic, horizon))
        for name, look in looks.items()
        for horizon, ic in zip(horizons, look.ics.T, strict=True)
    ]
    return pl.DataFrame(rows, _DECAY, orient="row").fill_nan(None)


def trading(looks: Looks, inference: Inference) -> pl.DataFrame:
    rows = [
        (name, way, design.hold, design.band, design.lag)
        for name, look in looks.items()
        for design, way in look.ways.items()
    ]
    records = [look.records[design] for look in looks.values() for design in look.ways]
    return pl.DataFrame(rows, _TRADING, orient="row").hstack(frame(inference.summary(records)))


def variants(looks: Looks, own: Design) -> pl.Expr:
    """How many independent trials a signal's rows of `trading` are worth, if one was picked.

    A signal that had no closer look gets the most of any other.
    """

    def worth(look: Variations) -> float:
        gross = stacked([look.records[design].gross for design in look.ways])
        varies = np.fmax.reduce(gross) > np.fmin.reduce(gross)
        return effective_trials(directions(gross[:, varies]), seed=0) if varies.any() else 1.0

    counts = {name: worth(look) if own.is_tuned else 1.0 for name, look in looks.items()}
    return pl.col("signal").replace_strict(counts, default=max(counts.values())).alias("variants")


def designs(looks: Looks, inference: Inference) -> pl.DataFrame:
    rows = [
        (
            name,
            str(design.portfolio),
            "equal" if not design.weight else "capped" if design.weight_cap else "value",
            design.breakpoints or "all stocks",
            "no smallest fifth" if design.no_small else "all",
            design.hold,
            look.ways.get(design) == labels.AS_SORTED,
        )
        for name, look in looks.items()
        for design in look.designs
    ]
    records = [look.records[design] for look in looks.values() for design in look.designs]
    return pl.DataFrame(rows, _DESIGNS, orient="row").hstack(frame(inference.summary(records)))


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
    plans = {labels.TOGETHER: whole} if len(own) > 1 else {labels.ALONE: own}
    if len(own) == 1 < len(whole):
        plans[labels.CONTROLLED] = whole
    for regression, terms in plans.items():
        columns, estimates = [market.within_countries(x) for x in terms.values()], []
        fits = [
            cross_sections(panel.returns, columns, market.bounds, market.design.min_stocks)
            for panel in filter(None, (formation, market.ordinary))
        ]
        for fit in fits[0], fits[-1]:
            estimates += [100 * means_of(fit.slopes), inference.t(fit.slopes)]
        used, signal = np.isfinite(fits[0].r2), None if len(own) > 1 else names[0]
        means = [
            float(x[used].mean()) if used.any() else None for x in (fits[0].r2, fits[0].stocks)
        ]
        rows += [
            (signal, regression, term, *numbers, *means, int(used.sum()))
            for term, numbers in zip(terms, np.transpose(estimates).tolist(), strict=True)
        ]
    return pl.DataFrame(rows, _REGRESSIONS, orient="row").fill_nan(None)
