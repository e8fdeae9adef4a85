"""What each trial of a search earned, and what to expect from its winner."""

from dataclasses import dataclass

import numpy as np

from factorzoo.numerics.arrays import Bools, Floats, Ints
from factorzoo.stats import special
from factorzoo.stats.alphas import Alphas
from factorzoo.stats.blocks import column_blocks
from factorzoo.stats.mixture import INTERVAL, Mixture
from factorzoo.stats.performance import mean_and_sd, skewness
from factorzoo.stats.shrinkage import learned_beliefs

# The learned mixture is worth about this many parameters more than one normal, for the BIC.
_EXTRA_PARAMETERS = 3
# Before the data, this many of the trials are taken to stand apart, by so many standard errors.
_LONE_TRIALS, _MOST_LONE, _LONE_CENTRE, _LONE_WIDTH = 3, 0.03, 5.0, 3.0


@dataclass(frozen=True)
class TrialRecords:
    """The trials that are `usable`, hedged against any factors. All is per period.

    Attributes:
        usable, periods: For every trial given: whether it is here, and its number of returns.
        hedged: (periods, trials): the returns less their factor exposure.
        mean, sharpe: Of those. With factors they are the alpha and the appraisal ratio.
        se: The Sharpe ratio's error, allowing for autocorrelation.
        beta_noise: The factor by which estimating the betas raises the error of the mean.
    """

    usable: Bools
    periods: Ints
    hedged: Floats
    mean: Floats
    sharpe: Floats
    se: Floats
    beta_noise: Floats

    @classmethod
    def of(cls, returns: Floats, factors: Floats | None) -> "TrialRecords":
        hedged, kept, parts = np.empty(returns.shape, order="F"), 0, []
        for block in column_blocks(*returns.shape):
            fits = Alphas.of(returns[:, block], factors, None)
            usable, values = fits.usable, returns[:, block]
            values = (values if factors is None else fits.hedged(values, factors))[:, usable]
            mean, sd = mean_and_sd(values)
            noise = np.ones(len(mean))
            if factors is not None:
                white, count = Alphas.of(returns[:, block], factors, 0), fits.months[usable]
                noise = white.se[usable] * count / np.sqrt(count - factors.shape[1] - 1) / sd
            hedged[:, kept : kept + len(mean)] = values
            kept += len(mean)
            parts.append(
                (usable, fits.months, mean, mean / sd, fits.widened_se[usable] / sd, noise)
            )
        usable, periods, *measures = (np.concatenate(part) for part in zip(*parts, strict=True))
        return cls(usable, periods, hedged[:, :kept], *measures)

    @property
    def tested(self) -> Floats:
        """Series with the same means, whose plain t-statistics are those of the alphas."""
        if (self.beta_noise == 1).all():
            return self.hedged
        series = self.hedged * self.beta_noise
        series += self.mean * (1 - self.beta_noise)
        return series

    def sharpe_at(self, t: Floats, trial: int) -> Floats:
        """The Sharpe ratios, per period, that one usable trial would have with these t."""
        return np.asarray(t * self.beta_noise[trial] / np.sqrt(self.periods[self.usable][trial]))


def median_skewness(returns: Floats) -> float:
    """Of the columns that have one; 0 if none has."""
    each = np.concatenate([skewness(returns[:, block]) for block in column_blocks(*returns.shape)])
    return float(np.nanmedian(each)) if np.isfinite(each).any() else 0.0


def without_skew(t: Floats, periods: Floats | Ints, skew: float) -> Floats:
    """t-statistics by Hall's transformation, which undoes the flattery of rare large losses.

    A sample that lacks such losses has both too high a mean and too low a variance.
    """
    a = min(skew, 0.0) / (3 * np.sqrt(periods))
    return np.asarray(t + a * t**2 + a**2 * t**3 / 3 + a / 2)


def expected_sharpe(
    sharpe: Floats, se: Floats, periods: Ints, effective: float, winner: int, skew: float = 0.0
) -> tuple[float, float, float]:
    """The winner's true Sharpe ratio: its posterior mean and interval.

    The prior has three parts: the mixture that is learned from all the trials, one normal as far
    as it fits them as well, and a small chance of a trial that is in a class of its own.
    `skew` is the skewness of the median trial.
    """
    own = float(sharpe[winner])
    sharpe = without_skew(sharpe * np.sqrt(periods), periods, skew) / np.sqrt(periods)
    learned = learned_beliefs(sharpe, se, periods, effective, None)[0]
    noise = float(np.mean(se**2))
    # Shared luck moves all the trials together, so their centre is itself uncertain.
    spread = max(float(sharpe.var()) - noise, 0.0) + noise / effective
    normal = Mixture.of(1.0, sharpe.mean(), np.sqrt(spread))
    lead = np.mean(_log_density(normal, sharpe, se) - _log_density(learned, sharpe, se))
    smooth = special.expit(effective * lead + _EXTRA_PARAMETERS / 2 * np.log(effective)) * (
        1 - 1 / effective
    )
    lone = min(_LONE_TRIALS / effective, _MOST_LONE)
    prior = Mixture.of(
        np.r_[(1 - lone) * (1 - smooth) * learned.weights[winner], (1 - lone) * smooth, lone],
        np.r_[learned.means[winner], normal.means[0], _LONE_CENTRE * se[winner]],
        np.r_[learned.sds[winner], normal.sds[0], _LONE_WIDTH * se[winner]],
    )
    belief = prior.given(sharpe[winner], se[winner])
    low, high = belief.interval(INTERVAL)
    # Being chosen never makes a trial better than it looked.
    mean = min(float(belief.mean[0]), max(own, 0.0))
    return mean, min(float(low[0]), mean), float(high[0])


def _log_density(prior: Mixture, sharpe: Floats, se: Floats) -> Floats:
    return np.asarray(special.logsumexp(prior.log_likelihoods(sharpe, se), b=prior.weights, axis=1))
