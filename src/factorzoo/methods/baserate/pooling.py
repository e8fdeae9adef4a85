"""The zoo's prior variance, from its members' variance forecasts (months × variables)."""

from dataclasses import dataclass

import numpy as np

from factorzoo.methods.baserate.forecasts import Autoregression
from factorzoo.numerics.arrays import Floats, Ints

MIN_OTHERS = 2


@dataclass(frozen=True)
class Prior:
    """Forecasts of the prior variance, with a last row for the month after the data end.

    Attributes:
        own: Each variable's forecast from its own past.
        pooled: Their mean, floored at 0; NaN until there is one.
        others: For each variable the mean of the others', floored at 0; NaN until there are two.
        variables: How many forecasts were pooled.
    """

    own: Floats
    pooled: Floats
    others: Floats
    variables: Ints


def forecast_prior(variance: Floats, entry: Ints, model: Autoregression) -> Prior:
    """Forecast and pool. No row before `entry`, a variable's first in the zoo, is used."""
    published = np.arange(len(variance))[:, None] >= entry
    return pool(model.forecast(np.where(published, variance, np.nan)))


def pool(own: Floats) -> Prior:
    """Average the forecasts that exist, with and without each variable."""
    known = np.isfinite(own)
    values = np.where(known, own, 0.0)
    count, total = known.sum(axis=1), values.sum(axis=1)
    rest = count[:, None] - known
    with np.errstate(divide="ignore", invalid="ignore"):
        pooled = np.maximum(total / count, 0.0)
        others = np.maximum((total[:, None] - values) / rest, 0.0)
    return Prior(own, pooled, np.where(rest >= MIN_OTHERS, others, np.nan), count)
