"""What to believe about one new signal, from what published ones showed and went on to earn."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from factorzoo.methods.verdicts.decay import Decay, Record
from factorzoo.methods.verdicts.hurdle import hurdles
from factorzoo.methods.verdicts.mining import counted_share, diluted, p_genuine
from factorzoo.numerics.arrays import Floats
from factorzoo.stats.mixture import Mixture

# Quantiles stand in for the published anomalies, so that no series is kept.
_QUANTILES = (np.arange(100) + 0.5) / 100
# "Exceeds 0" must not count the point mass at 0.
_JUST_ABOVE = 1e-12
_SEARCHES = (10, 100, 1000)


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
            t=np.quantile(np.abs(before.t), _QUANTILES),
            sharpe=np.quantile(before.sharpe, _QUANTILES),
            months=float(np.median(before.months)),
            volatility=float(np.median(before.volatility)),
            later_variance=float(np.average(excess, weights=after.months)),
        )

    def unseen(self, volatility: float) -> Mixture:
        """A row of belief for each of a hundred typical published records, at this volatility."""
        months = np.full(len(self.sharpe), self.months)
        typical = Record(self.sharpe * volatility, volatility / np.sqrt(months), months)
        return Outlook(typical, None, self, counted_share(1)).belief

    def base_rate(self, raw_volatility: float, min_premium: float | None) -> float:
        """The chance that a published signal not yet seen clears its hurdle, before costs."""
        hurdle = float(hurdles(np.asarray(raw_volatility), min_premium))
        return chance(self.unseen(self.volatility), hurdle)


@dataclass(frozen=True)
class Outlook:
    """A signal's backtest and live record, with the share of signals like it that are not noise."""

    before: Record
    after: Record | None
    prior: SignalPrior
    share: float

    @cached_property
    def at_launch(self) -> Mixture:
        """Its true return as the backtest alone foretold it."""
        genuine = p_genuine(self.before.score, self.prior.t, self.share)
        return diluted(self.prior.decay.forecast(self.before), genuine)

    @cached_property
    def belief(self) -> Mixture:
        """Its true return from now on. The first component is the chance that it is noise."""
        if self.after is None:
            return self.at_launch
        genuine = self.updated(self.at_launch).weights[:, 1]
        return diluted(self.prior.decay.forecast(self.before, self.after), genuine)

    @property
    def p_live(self) -> float:
        """The chance, as it stood at launch, of a live record as poor as this one or poorer."""
        if self.after is None:
            return 1.0
        return float(self.at_launch.blurred(self.after.se[0]).below(self.after.mean)[0])

    def updated(self, belief: Mixture) -> Mixture:
        return belief if self.after is None else belief.given(self.after.mean, self.after.se)


def other_beliefs(outlook: Outlook) -> dict[str, Mixture]:
    """What the same record would make one believe under other priors, by their names."""
    before, prior = outlook.before, outlook.prior

    def best_of(count: int) -> Mixture:
        return Outlook(before, outlook.after, prior, counted_share(count)).belief

    zero_mean = Mixture.of(1.0, 0.0, np.sqrt(prior.later_variance) * before.volatility)
    return {
        "not mined": best_of(1),
        **{f"best of {count:,}": best_of(count) for count in _SEARCHES},
        "zero-mean normal": outlook.updated(zero_mean.given(before.mean, before.se)),
        "face value": outlook.updated(Mixture.of(1.0, before.mean, before.se)),
        "base rate": prior.unseen(float(before.volatility[0])),
    }


def chance(belief: Mixture, threshold: float) -> float:
    """The probability of exceeding the threshold, averaged over the belief's rows."""
    return float(belief.above(threshold + _JUST_ABOVE).mean())
