"""The chance of clearing each threshold, under our prior and under others."""

import numpy as np
import polars as pl

from factorzoo.methods.verdicts.mining import counted_share
from factorzoo.methods.verdicts.outlook import Outlook, chance
from factorzoo.stats.mixture import Mixture

_SEARCHES = (10, 100, 1000)
_THRESHOLDS = np.arange(21) / 20
_SCHEMA = {
    "prior": pl.String,
    **dict.fromkeys(("expected_return", "min_premium", "p_tradable"), pl.Float64),
}


def sensitivity(outlook: Outlook | None, tried: int, hurdle: float, cost: float) -> pl.DataFrame:
    """The prior in use comes first. Chances are net of the cost; expected returns are not."""
    rows = [
        (prior, float(belief.mean.mean()), threshold, chance(belief, threshold + cost))
        for prior, belief in (_beliefs(outlook, tried) if outlook else {}).items()
        for threshold in np.union1d(_THRESHOLDS, [hurdle]).tolist()
    ]
    return pl.DataFrame(rows, _SCHEMA, orient="row")


def _beliefs(outlook: Outlook, tried: int) -> dict[str, Mixture]:
    before, prior = outlook.before, outlook.prior

    def best_of(count: int) -> Mixture:
        return Outlook(before, outlook.after, prior, counted_share(count)).belief

    zero_mean = Mixture.of(1.0, 0.0, np.sqrt(prior.later_variance) * before.volatility)
    return {
        **({"your search": outlook.belief} if tried > 1 else {}),
        "not mined": best_of(1),
        **{f"best of {count:,}": best_of(count) for count in _SEARCHES},
        "zero-mean normal": outlook.updated(zero_mean.given(before.mean, before.se)),
        "face value": outlook.updated(Mixture.of(1.0, before.mean, before.se)),
        "base rate": prior.unseen(float(before.volatility[0])),
    }
