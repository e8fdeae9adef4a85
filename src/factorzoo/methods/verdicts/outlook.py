"""What to believe about a series from now on. `vet` and `rank` share this one forecast.

The forward model gives a first forecast. A published anomaly then keeps only part of its lead over
the other published ones. Any other series may be pure noise, and its forecast allows for that.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from factorzoo.methods.verdicts.decay import HORIZON, Decay, Record
from factorzoo.methods.verdicts.hurdle import hurdles
from factorzoo.methods.verdicts.mining import counted_share, diluted, p_genuine
from factorzoo.numerics.arrays import Floats
from factorzoo.stats.mixture import Mixture
from factorzoo.stats.performance import MONTHLY

# Quantiles stand in for the published anomalies, so that no series is kept.
_QUANTILES = (np.arange(100) + 0.5) / 100
# "Exceeds 0" must not count the point mass at 0.
_JUST_ABOVE = 1e-12
# The part of its lead that a published anomaly keeps.
LEAD_KEPT = 0.5
# A standard error, per unit of volatility, with which a measurement tells nothing.
_UNINFORMATIVE = 1e6
_SEARCHES = (10, 100, 1000)


def t_quantiles(published: Record) -> Floats:
    """The sizes of t-statistic that real signals show, going by these published ones."""
    return np.asarray(np.quantile(np.abs(published.t), _QUANTILES))


@dataclass(frozen=True)
class SignalPrior:
    """What published anomalies teach about a new one's mean, or its alpha.

    Attributes:
        decay: The forward model.
        t: Quantiles of the size of their in-sample t-statistics.
        sharpe: Quantiles of their in-sample monthly Sharpe ratios.
        months: Their median in-sample length.
        volatility: Their median volatility in % a month; after hedging, for alphas.
        later_variance: The mean square of their true monthly Sharpe ratios after publication.
    """

    decay: Decay
    t: Floats
    sharpe: Floats
    months: float
    volatility: float
    later_variance: float

    @classmethod
    def fit(cls, before: Record, after: Record, later_returns: Floats) -> "SignalPrior":
        excess = np.maximum(after.mean**2 - after.se**2, 0) / before.volatility**2
        return cls(
            decay=Decay.fit(before, after, later_returns),
            t=t_quantiles(before),
            sharpe=np.quantile(before.sharpe, _QUANTILES),
            months=float(np.median(before.months)),
            volatility=float(np.median(before.volatility)),
            later_variance=float(np.average(excess, weights=after.months)),
        )

    def unseen(self, volatility: float) -> Mixture:
        """A row of belief for each of a hundred typical published records, at this volatility."""
        months = np.full(len(self.sharpe), self.months)
        typical = Record(self.sharpe * volatility, volatility / np.sqrt(months), months)
        return Outlook(typical, None, self.decay, self.t, counted_share(1)).belief

    def base_rate(self, raw_volatility: float, min_premium: float | None) -> float:
        """The chance that a published signal not yet seen clears its hurdle, before costs."""
        hurdle = float(hurdles(np.asarray(raw_volatility), min_premium))
        return chance(self.unseen(self.volatility), hurdle)

    def chance_after_costs(self, sharpe: float, t: float, cost_share: float, tried: int) -> float:
        """About the chance that `vet` gives a backtest of clearing its hurdle after costs.

        The backtest has this yearly Sharpe ratio and t before costs, which take `cost_share` of it.
        """
        mean = sharpe / np.sqrt(MONTHLY)  # At a volatility of 1.
        record = Record.quoted(mean, t, (t / mean) ** 2)
        belief = Outlook(record, None, self.decay, self.t, counted_share(tried)).belief
        return chance(belief, float(hurdles(np.ones(1), None)[0]) + cost_share * mean)


@dataclass(frozen=True)
class Outlook:
    """Some series' first and later records, and all that is needed to forecast from them.

    Attributes:
        decay: The forward model.
        published_t: Quantiles of the size of real signals' t-statistics.
        share: The chance, before its returns are seen, that each series is not noise.
        centre: What published anomalies are expected to earn, per unit of volatility, for each
            series that is one of them. NaN for any other.
    """

    before: Record
    after: Record | None
    decay: Decay
    published_t: Floats
    share: Floats | float
    centre: Floats | float = np.nan

    def one(self, row: int) -> "Outlook":
        """The outlook of a single series."""
        rows = np.array([row])
        share, centre = (
            np.broadcast_to(x, self.before.mean.shape) for x in (self.share, self.centre)
        )
        after = self.after[rows] if self.after and self.after.usable[row] else None
        return replace(
            self, before=self.before[rows], after=after, share=share[row], centre=centre[row]
        )

    @cached_property
    def at_launch(self) -> Mixture:
        """The true return as the first record alone foretold it."""
        genuine = p_genuine(self.before.score, self.published_t, self.share)
        return diluted(self._if_genuine(None), genuine)

    @cached_property
    def belief(self) -> Mixture:
        """The true return from now on. The first component is the chance of being noise."""
        if self.after is None:
            return self.at_launch
        return diluted(self._if_genuine(self.after), self.updated(self.at_launch).weights[:, 1])

    @property
    def predictive(self) -> Mixture:
        """For a single series: its mean return over the next ten years, with their luck."""
        return self.belief.blurred(self.before.volatility[0] / np.sqrt(HORIZON))

    @property
    def p_live(self) -> float:
        """For a single series: the chance, at launch, of a later record this poor or poorer."""
        if self.after is None:
            return 1.0
        return float(self.at_launch.blurred(self.after.se[0]).below(self.after.mean)[0])

    def updated(self, belief: Mixture) -> Mixture:
        """A belief, once the later record has been seen."""
        if self.after is None:
            return belief
        se = np.where(self.after.usable, self.after.se, _UNINFORMATIVE * self.before.volatility)
        return belief.given(np.nan_to_num(self.after.mean), se)

    def _if_genuine(self, after: Record | None) -> Mixture:
        plain = self.decay.forecast(self.before, after)
        typical = self.centre * self.before.volatility
        mean = np.where(np.isnan(typical), plain.mean, typical + LEAD_KEPT * (plain.mean - typical))
        return replace(plain, means=mean[:, None])


def other_beliefs(outlook: Outlook, prior: SignalPrior) -> dict[str, Mixture]:
    """What one series' record would make one believe under other priors, by their names."""
    before, published = outlook.before, np.isfinite(outlook.centre)
    shares = {
        "not mined": 1.0 if published else counted_share(1),
        **{f"best of {count:,}": counted_share(count) for count in _SEARCHES},
    }
    zero_mean = Mixture.of(1.0, 0.0, np.sqrt(prior.later_variance) * before.volatility)
    return {
        **{name: replace(outlook, share=share).belief for name, share in shares.items()},
        "zero-mean normal": outlook.updated(zero_mean.given(before.mean, before.se)),
        "face value": outlook.updated(Mixture.of(1.0, before.mean, before.se)),
        "base rate": prior.unseen(float(before.volatility[0])),
    }


def chance(belief: Mixture, threshold: float) -> float:
    """The probability of exceeding the threshold, averaged over the belief's rows."""
    return float(belief.above(threshold + _JUST_ABOVE).mean())
