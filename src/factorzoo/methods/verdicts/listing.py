"""Which series of a zoo to list as tradable from now on. Matrices are (months, series), in %."""

from dataclasses import dataclass

import numpy as np

from factorzoo.methods.verdicts.decay import HORIZON, Decay, Record, recent_record
from factorzoo.methods.verdicts.hurdle import SIGNIFICANT_T
from factorzoo.numerics.arrays import Bools, Floats
from factorzoo.stats.alphas import MIN_MONTHS
from factorzoo.stats.efdr import select_efdr
from factorzoo.stats.mixture import Mixture


@dataclass(frozen=True)
class ZooForecast:
    """Each series' first and recent records, and its alpha from now on.

    Attributes:
        dated: Whether those records are its paper's sample and its months since publication.
    """

    before: Record
    after: Record
    dated: Bools
    model: Decay
    belief: Mixture


def forecast_zoo(
    returns: Floats, factors: Floats | None, in_sample: Bools, public: Bools, nw_lags: int | None
) -> ZooForecast:
    """Fit the forward model to a zoo, and apply it to each member.

    `in_sample` marks the months of each paper's sample, and `public` those after publication. A
    series with too few of the first kind is split by its own calendar instead.
    """
    dated = Record.of(np.where(in_sample, returns, np.nan), factors, 0).usable
    early = _early_months(np.isfinite(returns))
    first = np.where(np.where(dated, in_sample, early), returns, np.nan)
    before = Record.of(first, factors, nw_lags)
    after, later = recent_record(returns, factors, np.where(dated, public, ~early))
    known = before.usable
    model = Decay.fit(before[known], after[known], later[:, known])
    return ZooForecast(before, after, dated, model, model.forecast(before, after))


def _early_months(present: Bools) -> Bools:
    """All but the last ten years, or the first half if that is longer; at least `MIN_MONTHS`."""
    seen = present.cumsum(axis=0)
    old = np.arange(len(present))[:, None] < len(present) - HORIZON
    return np.asarray(old | (seen <= np.maximum((seen[-1] + 1) // 2, MIN_MONTHS)))


def select_tradable(p_tradable: Floats, t: Floats, q: float) -> Bools:
    """The longest list with an expected false share of at most q.

    `t` is each series' own, in the direction to be traded. Without asking for that too, the prior
    alone would promote noise.
    """
    chosen = (p_tradable > 0.5) & (t > SIGNIFICANT_T)
    chosen[chosen] = select_efdr(1 - p_tradable[chosen], q)
    return chosen
