"""The forward model: what a series will earn from now on, learned from how a zoo has decayed.

Per unit of its volatility, a series' lasting return is a share of what it showed at first, plus a
part of its own, which its recent record helps to tell:

    lasting = kept × shrunk first record + spread × N(0, 1)

The formulas are in docs/methods/verdicts.md.
"""

from dataclasses import dataclass, replace

import numpy as np

from factorzoo.numerics.arrays import Bools, Floats, Ints
from factorzoo.stats import special
from factorzoo.stats.alphas import Alphas, null_spread
from factorzoo.stats.mixture import INTERVAL, Mixture
from factorzoo.stats.performance import mean_and_sd
from factorzoo.stats.regression import default_lags

# Both how far back a recent record goes, and how far ahead a forecast looks, in months.
HORIZON = 120
# How far a true monthly Sharpe ratio wanders from now on, whatever the record so far.
DRIFT = 0.05
_SPREADS = 60
_LEAST_REACH = 0.2


@dataclass(frozen=True)
class Record:
    """Alphas or means, their standard errors and their numbers of months: one entry per series."""

    mean: Floats
    se: Floats
    months: Floats
    coefficients: int = 1

    @classmethod
    def of(
        cls, returns: Floats, factors: Floats | None = None, nw_lags: int | None = None
    ) -> "Record":
        """From the columns of a (months, series) matrix, with NaN for the months to skip."""
        return cls.from_fits(Alphas.of(returns, factors, nw_lags))

    @classmethod
    def from_fits(cls, fits: Alphas) -> "Record":
        return cls(fits.alpha, fits.se, fits.months.astype(np.float64), fits.coefficients.shape[1])

    @classmethod
    def quoted(cls, mean: float, t: float, months: float) -> "Record":
        return cls(np.array([mean]), np.array([mean / t]), np.array([float(months)]))

    def __getitem__(self, chosen: Bools | Ints) -> "Record":
        return replace(self, mean=self.mean[chosen], se=self.se[chosen], months=self.months[chosen])

    @property
    def usable(self) -> Bools:
        return np.isfinite(self.se)

    @property
    def t(self) -> Floats:
        return self.mean / self.se

    @property
    def score(self) -> Floats:
        """t, scaled to a variance of 1 for noise. A quote names no lags, so take the usual ones."""
        lags = default_lags(self.months.astype(np.int64))
        return self.t / null_spread(self.months, self.coefficients, lags)

    @property
    def volatility(self) -> Floats:
        return self.se * np.sqrt(self.months)

    @property
    def sharpe(self) -> Floats:
        """The monthly Sharpe ratio; of the hedged returns, for an alpha."""
        return self.mean / self.volatility


def recent_record(returns: Floats, factors: Floats | None, after: Bools) -> tuple[Record, Floats]:
    """The record of the months marked `after` among the last ten years, and their hedged returns.

    All ten years give the betas and the volatility, so that even one such month counts.
    """
    returns, after = returns[-HORIZON:], after[-HORIZON:]
    factors = np.empty((len(returns), 0)) if factors is None else factors[-HORIZON:]
    fits = Alphas.of(returns, factors, 0)
    hedged = np.where(fits.usable, fits.hedged(returns, factors), np.nan)
    later = np.where(after, hedged, np.nan)
    months = np.isfinite(later).sum(axis=0).astype(np.float64)
    with np.errstate(divide="ignore", invalid="ignore"):
        freedom = (fits.months - 1) / (fits.months - 1 - factors.shape[1])
        se = mean_and_sd(hedged)[1] * np.sqrt(freedom / np.where(months > 0, months, np.nan))
    return Record(mean_and_sd(later)[0], se, months), later


def backtest_and_live(
    returns: Floats, factors: Floats | None, live: Bools, nw_lags: int | None
) -> tuple[Record, Record | None]:
    """One signal's backtest, and its record in any `live` months among its last ten years."""
    before = Record.of(np.where(live[:, None], np.nan, returns), factors, nw_lags)
    if not before.usable[0]:  # The factors begin too late to tell the two apart.
        return Record.of(returns, factors, nw_lags), None
    factors = returns[:, :0] if factors is None else factors
    rows = np.flatnonzero(np.isfinite(np.hstack([returns, factors])).all(axis=1))[-HORIZON:]
    after, _ = recent_record(returns[rows], factors[rows], live[rows, None])
    return before, after if after.usable[0] else None


@dataclass(frozen=True)
class Decay:
    """The fitted model. Each array has one entry per possible value of the spread.

    Attributes:
        sharpe_variance: The mean square of true monthly Sharpe ratios in the first records.
        weights: The posterior probability of each spread.
        spreads: The unexplained standard deviation of lasting returns, per unit of volatility.
        kept: The share of the shrunk first record that lasts.
        kept_variance: The uncertainty of that share.
    """

    sharpe_variance: float
    weights: Floats
    spreads: Floats
    kept: Floats
    kept_variance: Floats

    @classmethod
    def fit(cls, before: Record, after: Record, later_returns: Floats) -> "Decay":
        """Fit to first and recent records, as `recent_record` gives them. Some may lack one."""
        noise = float(np.mean(1 / before.months))
        sharpe_variance = max(float(np.mean(before.sharpe**2)) - noise, noise)
        seen = after.usable
        before, after, later_returns = before[seen], after[seen], later_returns[:, seen]
        shrunk = _shrunk(before, sharpe_variance)
        later, later_noise = after.mean / before.volatility, (after.se / before.volatility) ** 2

        typical = np.sqrt(after.months @ later**2 / max(after.months.sum(), 1))
        spreads = max(2 * typical, _LEAST_REACH) * ((np.arange(_SPREADS) + 0.5) / _SPREADS) ** 2
        unexplained = spreads[:, None] ** 2
        precision = 1 / (later_noise + unexplained)
        information = precision @ shrunk**2 + 1  # The 1 is a weak N(0, 1) prior on `kept`.
        influence = precision * shrunk / information[:, None]
        kept = influence @ later
        misfit = precision @ later**2 - kept**2 * information
        log_likelihood = (np.log(precision).sum(axis=1) - misfit - np.log(information)) / 2

        # The series live through the same months, so their luck does not average out.
        luck = np.nan_to_num(later_returns - after.mean) / (after.months * before.volatility)
        variance = ((influence @ luck.T) ** 2).sum(axis=1)
        variance += (influence**2 * unexplained).sum(axis=1) + 1 / information**2
        # The grid is finer near 0; its steps make the prior on the spread flat.
        weights = special.softmax(log_likelihood + np.log(np.gradient(spreads)))
        return cls(sharpe_variance, weights, spreads, kept, np.maximum(variance, 1 / information))

    def forecast(self, before: Record, after: Record | None = None) -> Mixture:
        """Each series' true alpha or mean from now on, as one normal distribution."""
        volatility = before.volatility[:, None]
        shrunk = _shrunk(before, self.sharpe_variance)[:, None]
        own_weight, later = np.zeros((1, 1)), np.zeros((1, 1))
        if after is not None:
            noise = (np.where(after.usable, after.se, np.inf)[:, None] / volatility) ** 2
            # However alike the zoo's series have been, this one may have drifted since its launch.
            room = np.maximum(self.spreads, DRIFT) ** 2
            own_weight = room / (room + noise)
            later = np.nan_to_num(after.mean)[:, None] / volatility
        rest = 1 - own_weight
        lasting = Mixture.of(
            self.weights,
            own_weight * later + rest * self.kept * shrunk,
            np.sqrt(rest * self.spreads**2 + (rest * shrunk) ** 2 * self.kept_variance),
        )
        mean, sd = lasting.mean[:, None], np.hypot(lasting.sd, DRIFT)[:, None]
        return Mixture.of(1.0, mean * volatility, sd * volatility)

    @property
    def share_kept(self) -> Mixture:
        return Mixture.of(self.weights, self.kept, np.sqrt(self.kept_variance))

    def described(self) -> dict[str, float]:
        """The share kept with its interval, and the spread."""
        low, high = self.share_kept.interval(INTERVAL)
        return {
            "kept": float(self.share_kept.mean[0]),
            "kept_low": float(low[0]),
            "kept_high": float(high[0]),
            "spread": float(self.weights @ self.spreads),
        }


def _shrunk(record: Record, sharpe_variance: float) -> Floats:
    """The Sharpe ratio under a zero-mean prior, which discounts a short sample most."""
    return record.sharpe * sharpe_variance / (sharpe_variance + 1 / record.months)
