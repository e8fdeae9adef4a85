"""The long-run base rate: the share of variables whose *lasting* premium is beyond a given size.

Mean returns get the zoo's mixture prior, per unit of volatility, so that no volatile series rules
it. Arrays are months × variables, with NaN wherever a return is not to be used.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from factorzoo.numerics.arrays import Bools, Floats
from factorzoo.stats import special
from factorzoo.stats.dependence import effective_count
from factorzoo.stats.expanding import expanding_means
from factorzoo.stats.mixture import Mixture
from factorzoo.stats.shrinkage import learned_beliefs

LEVEL = 0.95
# A zoo that has grown by this factor has outgrown its prior.
_OUTGROWN = 1.25
# Premia that are spread by this many standard errors can pass for none.
_UNSEEN = 0.75
# A normal distribution has less than 1e-15 beyond so many standard deviations.
_SURE = 8.0


class _Beliefs(NamedTuple):
    """What is known at the end of one month about the variables that are `used`."""

    row: int
    used: Bools
    per_volatility: Mixture
    volatility: Floats
    effective: float

    @property
    def posterior(self) -> Mixture:
        unit, scale = self.per_volatility, self.volatility[:, None]
        return Mixture(unit.weights, unit.means * scale, unit.sds * scale)


@dataclass(frozen=True)
class LongRun:
    """Beliefs about lasting premia, in % a month.

    Attributes:
        base_rate, variance, variables: At the end of each month, from the data until then: the
            rate, the mean squared premium, and the number of variables behind them.
        mean, se: Each variable's mean return over all the months; NaN if it has too few.
        posterior: The final beliefs, a row per variable with a mean; None if there is none.
        stretch: The least and the greatest factor on all premia that the data allow.
        effective: How many independent variables the zoo is worth.
    """

    base_rate: Floats
    variance: Floats
    variables: Floats
    mean: Floats
    se: Floats
    posterior: Mixture | None = None
    stretch: tuple[float, float] = (np.nan, np.nan)
    effective: float = np.nan

    def beyond(self, premium: float) -> tuple[float, float, float]:
        """The chance of a premium beyond ±`premium`, and the ends of its plausible range.

        Three doubts add in squares: how large all premia are, which variables the zoo happens to
        hold, and whether a premium well within its standard error is there at all.
        """
        if self.posterior is None:
            return np.nan, np.nan, np.nan
        beliefs, se = self.posterior, self.se[np.isfinite(self.se)]
        rate, low, high = (
            _share_beyond(beliefs, premium / factor) if factor else 0.0
            for factor in (1.0, *self.stretch)
        )
        sampling = special.ndtri((1 + LEVEL) / 2) * math.sqrt(rate * (1 - rate) / self.effective)
        clear = _share_beyond(beliefs, np.hypot(premium, se))
        blurred = replace(beliefs, sds=np.sqrt(beliefs.sds**2 + (_UNSEEN * se[:, None]) ** 2))
        hidden = max(_share_beyond(blurred, premium) - rate, 0.0)
        lower = rate - math.hypot(rate - low, sampling, rate - clear)
        upper = rate + math.hypot(high - rate, sampling, hidden)
        # `sampling` vanishes at a rate of 0 or 1, though a few variables can all agree by chance.
        # This is the exact binomial bound for when they all do.
        surest = ((1 - LEVEL) / 2) ** (1 / self.effective)
        return rate, float(np.clip(lower, 0, surest)), float(np.clip(upper, 1 - surest, 1))


def estimate(returns: Floats, premium: float, year_ends: Bools) -> LongRun:
    """The rate beyond ±`premium` at every date. The prior is learned anew at the `year_ends`."""
    mean, se, months = expanding_means(returns)
    rate, variance = np.full((2, len(returns)), np.nan)
    known = None
    for known in _monthly_beliefs(returns, mean, se, months, year_ends):
        rate[known.row] = _share_beyond(known.per_volatility, premium / known.volatility)
        variance[known.row] = np.mean(_mean_squares(known.per_volatility) * known.volatility**2)
    history = rate, variance, np.isfinite(se).sum(axis=1), mean[-1].copy(), se[-1].copy()
    if known is None:
        return LongRun(*history)
    stretch = _stretch(known, mean[known.row, known.used], se[known.row, known.used])
    return LongRun(*history, known.posterior, stretch, known.effective)


def _monthly_beliefs(
    returns: Floats, mean: Floats, se: Floats, months: Floats, year_ends: Bools
) -> Iterator[_Beliefs]:
    learned_from, first = 0, np.isfinite(returns).any(axis=1).argmax()
    for row in np.flatnonzero(np.isfinite(se).any(axis=1)):
        used = np.isfinite(se[row])
        means, errors, counts = mean[row, used], se[row, used], months[row, used]
        volatility = errors * np.sqrt(counts)
        ratios = means / volatility, errors / volatility
        if year_ends[row] or len(means) > _OUTGROWN * learned_from:
            learned_from = len(means)
            effective = effective_count(returns[first : row + 1, used] - means)
            unit = learned_beliefs(*ratios, counts.astype(np.int64), effective, None)[0]
            unit = unit[np.array([0])]  # All rows are the same.
        # Variables of one length share an error, and so most of the arithmetic.
        error = ratios[1][:1] if np.ptp(counts) == 0 else ratios[1]
        yield _Beliefs(int(row), used, unit.given(ratios[0], error), volatility, effective)


def _share_beyond(posterior: Mixture, premium: float | Floats) -> float:
    """The mean chance of a premium beyond ±`premium`, which is one number or one per variable."""
    limit, total = np.maximum(premium, 1e-12).reshape(-1, 1), 0.0
    sharpness = 1 / np.maximum(posterior.sds, 1e-150)
    # Most components lie wholly on one side of a limit, and need no normal integral.
    for scores in (posterior.means - limit, -limit - posterior.means):
        scores *= sharpness
        unsure = np.flatnonzero(np.abs(scores) < _SURE)
        total += posterior.weights.take(unsure) @ special.ndtr(scores.take(unsure))
        total += np.vdot(posterior.weights, scores >= _SURE)
    return min(float(total) / len(posterior.means), 1.0)


def _mean_squares(posterior: Mixture) -> Floats:
    return np.asarray(np.vecdot(posterior.weights, posterior.means**2 + posterior.sds**2))


def _stretch(known: _Beliefs, mean: Floats, se: Floats) -> tuple[float, float]:
    """The mean of t² is 1 + that of (premium / se)², times a χ² over its degrees of freedom.

    Those are the effective count, so copies of a variable add nothing.
    """
    quantiles = (
        special.chdtri(known.effective, [(1 - LEVEL) / 2, (1 + LEVEL) / 2]) / known.effective
    )
    allowed = np.maximum(np.mean((mean / se) ** 2) / quantiles - 1, 0)
    low, high = np.sqrt(allowed / np.mean(_mean_squares(known.posterior) / se**2)).tolist()
    return min(low, 1.0), max(high, 1.0)
