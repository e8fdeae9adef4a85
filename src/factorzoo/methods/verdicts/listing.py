"""Which series of a zoo to list as tradable from now on. Matrices are (months, series), in %."""

from dataclasses import dataclass

import numpy as np

from factorzoo.methods.verdicts.decay import HORIZON, Decay, Record, recent_record
from factorzoo.methods.verdicts.hurdle import SIGNIFICANT_T
from factorzoo.methods.verdicts.mining import counted_share
from factorzoo.methods.verdicts.outlook import Outlook, SignalPrior, t_quantiles
from factorzoo.numerics.arrays import Bools, Floats
from factorzoo.stats.alphas import MIN_MONTHS
from factorzoo.stats.efdr import select_efdr

# So many published anomalies, with their samples, are enough to learn from.
MIN_PUBLISHED = 10
# A decay that is fitted to fewer later months than this mistakes their luck for lasting returns.
_MIN_LATER_MONTHS = 12


@dataclass(frozen=True)
class History:
    """What is known of where a zoo's series came from.

    Attributes:
        in_sample: (months, series): those of each paper's sample, or in which it was chosen.
        public: (months, series): those after publication, or after the choice.
        published: Whether each series is a published anomaly, held the way its paper says.
        tries: How many tries each stands for.
        unseen_tries: The same, not counting the other series of the zoo.
        chosen: Whether an earlier command chose any of them, on some of these months.
    """

    in_sample: Bools
    public: Bools
    published: Bools
    tries: Floats
    unseen_tries: Floats
    chosen: bool


@dataclass(frozen=True)
class ZooForecast:
    """Each series' outlook, and whether its two records are split by dates of its own.

    The decay is `borrowed` if it is that of published anomalies, and not this zoo's.
    """

    outlook: Outlook
    after: Record
    dated: Bools
    borrowed: bool


def forecast_zoo(
    returns: Floats, factors: Floats, history: History, usual: SignalPrior, nw_lags: int | None
) -> ZooForecast:
    """Fit the forward model to a zoo, and apply it to each member.

    A series with too few months in sample is split by its own calendar instead. `usual` stands in
    for what the zoo cannot tell: real signals' t-statistics, if it has too few published ones; and
    the decay, if it has too few series, or so few have a later year that luck would set it.
    """
    before = Record.of(np.where(history.in_sample, returns, np.nan), factors, nw_lags)
    dated, early = before.usable, _early_months(np.isfinite(returns))
    if not dated.all():
        first = np.where(np.where(dated, history.in_sample, early), returns, np.nan)
        before = Record.of(first, factors, nw_lags)
    after, later = recent_record(returns, factors, np.where(dated, history.public, ~early))
    known = before.usable
    decay, tries = usual.decay, history.tries
    needs_a_later_year = history.chosen or after.usable.sum() >= MIN_PUBLISHED
    teaching = after.months >= _MIN_LATER_MONTHS if needs_a_later_year else known
    borrowed = bool(teaching.sum() < MIN_PUBLISHED)
    if not borrowed:
        # The later months of a search's trials show the model what those trials are worth.
        decay, tries = Decay.fit(before[known], after[known], later[:, known]), history.unseen_tries

    published = history.published & known
    centre = np.full(len(known), np.nan)
    if published.any():
        lasting = decay.forecast(before, after).mean / before.volatility
        centre[published] = lasting[published].mean()
    papers = published & dated
    published_t = t_quantiles(before[papers]) if papers.sum() >= MIN_PUBLISHED else usual.t
    share = np.where(published, 1.0, [counted_share(x) for x in tries.tolist()])
    outlook = Outlook(before, after, decay, published_t, share, centre)
    return ZooForecast(outlook, after, dated, borrowed)


def _early_months(present: Bools) -> Bools:
    """All but the last ten years, or the first half if that is longer; at least `MIN_MONTHS`."""
    seen = present.cumsum(axis=0)
    old = np.arange(len(present))[:, None] < len(present) - HORIZON
    return np.asarray(old | (seen <= np.maximum((seen[-1] + 1) // 2, MIN_MONTHS)))


def is_likely(p_tradable: Floats, t: Floats) -> Bools:
    """Whether each series is more likely than not to clear its hurdle, and has evidence of its own.

    `t` is in the direction to be traded. Without it, the prior alone would promote noise.
    """
    return (p_tradable > 0.5) & (t > SIGNIFICANT_T)


def select_tradable(p_tradable: Floats, eligible: Bools, q: float) -> Bools:
    """The longest list of eligible series with an expected false share of at most q."""
    chosen = eligible.copy()
    chosen[chosen] = select_efdr(1 - p_tradable[chosen], q)
    return chosen
