"""What a published in-sample mean has been worth afterwards, learned from forerunners.

    true mean from now on = kept × shrunk in-sample mean + spread × volatility × N(0, 1)

The formulas are in docs/methods/verdicts.md.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from factorzoo.numerics.arrays import Bools, Floats
from factorzoo.stats.alphas import Alphas, null_spread
from factorzoo.stats.mixture import Mixture
from factorzoo.stats.regression import default_lags

# Both how far back a post-publication record goes, and how far ahead a forecast looks.
HORIZON = 120
_SPREADS = 60


@dataclass(frozen=True)
class Record:
    """Mean returns, their standard errors and their numbers of months; arrays of equal length."""

    mean: Floats
    se: Floats
    months: Floats

    @classmethod
    def of(cls, returns: Floats, nw_lags: int | None = None) -> "Record":
        """From the columns of a (months, series) matrix, with NaN for the months to skip."""
        fits = Alphas.of(returns, None, nw_lags)
        return cls(fits.alpha, fits.se, fits.months.astype(np.float64))

    @classmethod
    def quoted(cls, mean: float, t: float, months: float) -> "Record":
        return cls(np.array([mean]), np.array([mean / t]), np.array([float(months)]))

    def __getitem__(self, chosen: Bools) -> "Record":
        return Record(self.mean[chosen], self.se[chosen], self.months[chosen])

    @property
    def usable(self) -> Bools:
        return np.isfinite(self.se)

    @property
    def t(self) -> Floats:
        return self.mean / self.se

    @property
    def score(self) -> Floats:
        """t, scaled to a variance of 1 for noise. A quote names no lags, so take the usual ones."""
        return self.t / null_spread(self.months, 1, default_lags(self.months.astype(np.int64)))

    @property
    def volatility(self) -> Floats:
        return self.se * np.sqrt(self.months)


@dataclass(frozen=True)
class Decay:
    """The fitted model. Each array has one entry per possible value of the spread.

    Attributes:
        sharpe_variance: The mean square of true in-sample monthly Sharpe ratios.
        weights: The posterior probability of each spread.
        spreads: The unexplained standard deviation of true means, per unit of volatility.
        kept: The share of the shrunk in-sample mean that lasts.
        kept_variance: The uncertainty of that share.
    """

    sharpe_variance: float
    weights: Floats
    spreads: Floats
    kept: Floats
    kept_variance: Floats

    @classmethod
    def fit(cls, before: Record, after: Record, later_returns: Floats) -> "Decay":
        """Fit to in-sample and post-publication records; `after` summarises `later_returns`."""
        noise = float(np.mean(1 / before.months))
        sharpe_variance = max(float(np.mean(before.t**2 / before.months)) - noise, noise)
        shrunk, volatility = _shrunk(before, sharpe_variance), before.volatility

        widest = 2 * np.sqrt(np.mean((after.mean / volatility) ** 2))
        spreads = widest * ((np.arange(_SPREADS) + 0.5) / _SPREADS) ** 2
        unexplained = (spreads[:, None] * volatility) ** 2
        precision = 1 / (after.se**2 + unexplained)
        information = precision @ shrunk**2 + 1  # The 1 is a weak N(0, 1) prior on `kept`.
        influence = precision * shrunk / information[:, None]
        kept = influence @ after.mean
        misfit = precision @ after.mean**2 - kept**2 * information
        log_likelihood = (np.log(precision).sum(axis=1) - misfit - np.log(information)) / 2

        # Forerunners live through the same months, so their luck does not average out.
        luck = np.nan_to_num(later_returns - after.mean) / after.months
        variance = ((influence @ luck.T) ** 2).sum(axis=1)
        variance += (influence**2 * unexplained).sum(axis=1) + 1 / information**2
        # The grid is finer near 0; its steps make the prior on the spread flat.
        weights = softmax(log_likelihood + np.log(np.gradient(spreads)))
        return cls(sharpe_variance, weights, spreads, kept, variance)

    def forecast(self, record: Record) -> Mixture:
        """The true mean from now on of each signal with this in-sample record."""
        shrunk = _shrunk(record, self.sharpe_variance)[:, None]
        variance = self.kept_variance * shrunk**2 + (self.spreads * record.volatility[:, None]) ** 2
        return Mixture.of(self.weights, self.kept * shrunk, np.sqrt(variance))

    @property
    def share_kept(self) -> Mixture:
        return Mixture.of(self.weights, self.kept, np.sqrt(self.kept_variance))


def _shrunk(record: Record, sharpe_variance: float) -> Floats:
    """The in-sample mean under a zero-mean prior, which discounts a short sample most."""
    return record.mean * sharpe_variance / (sharpe_variance + 1 / record.months)
