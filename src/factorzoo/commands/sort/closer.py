"""The tables of the closer look: decay, other ways to trade, and other designs."""

from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from factorzoo.commands.sort.tables import frame
from factorzoo.methods.audit.likeness import directions, effective_trials
from factorzoo.methods.sorts import labels
from factorzoo.methods.sorts.design import Design
from factorzoo.methods.sorts.inference import Inference, stacked
from factorzoo.methods.sorts.variations import Variations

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
