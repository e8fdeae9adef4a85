"""The deflated Sharpe ratio of Bailey and López de Prado (2014). Sharpe ratios are per period."""

from dataclasses import dataclass

import numpy as np

from factorzoo.stats import special

_HEIGHTS = np.linspace(-9, 9, 721)


def expected_best(trials: float) -> float:
    """The mean of the largest of so many independent standard normals, by integration."""
    middles = (_HEIGHTS[1:] + _HEIGHTS[:-1]) / 2
    return float(middles @ np.diff(np.exp(trials * special.log_ndtr(_HEIGHTS))))


def deflation_hurdle(variance: float, trials: float) -> float:
    """The best Sharpe ratio to expect of worthless trials whose Sharpe ratios have this variance.

    It is the paper's approximation, √V·((1 − γ)·Φ⁻¹(1 − 1/N) + γ·Φ⁻¹(1 − 1/(N·e))), or 0.
    """
    quantiles = special.ndtri(1 - 1 / (trials * np.array([1, np.e])))
    return float(np.sqrt(variance) * max(quantiles @ [1 - np.euler_gamma, np.euler_gamma], 0.0))


@dataclass(frozen=True)
class TrackRecord:
    """One trial's Sharpe ratio and what its error depends on. A normal has a kurtosis of 3."""

    sharpe: float
    periods: int
    skewness: float
    kurtosis: float

    def chance_above(self, hurdle: float) -> float:
        """The confidence that the true Sharpe ratio is above the hurdle."""
        z = (self.sharpe - hurdle) * np.sqrt((self.periods - 1) / self._variance)
        return float(special.ndtr(z))

    def periods_needed(self, hurdle: float, significance: float) -> float:
        """The length at which that confidence reaches 1 − significance; infinite if never."""
        if self.sharpe <= hurdle:
            return np.inf
        needed_z = special.ndtri(1 - significance)
        return float(1 + self._variance * (needed_z / (self.sharpe - hurdle)) ** 2)

    @property
    def _variance(self) -> float:
        """Of the Sharpe ratio, times the periods: 1 − skewness·S + (kurtosis − 1)·S²/4."""
        return max(
            1 - self.skewness * self.sharpe + (self.kurtosis - 1) / 4 * self.sharpe**2, 1e-12
        )
