"""Mixtures of normal distributions, one per row: the form of every belief in this package."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.stats import special

# The probability inside every interval that is reported.
INTERVAL = 0.9
_TINY = 1e-150
_ROOT_TWO_PI = np.sqrt(2 * np.pi)


@dataclass(frozen=True)
class Mixture:
    """Weights, means and standard deviations, each (rows, components).

    A component with a standard deviation of 0 is a point mass, and must sit at 0.
    """

    weights: Floats
    means: Floats
    sds: Floats

    @classmethod
    def of(cls, weights: ArrayLike, means: ArrayLike, sds: ArrayLike) -> "Mixture":
        """From anything that broadcasts to (rows, components)."""
        return cls(*np.broadcast_arrays(*(np.atleast_2d(part) for part in (weights, means, sds))))

    def __getitem__(self, rows: Ints) -> "Mixture":
        return Mixture(self.weights[rows], self.means[rows], self.sds[rows])

    @property
    def mean(self) -> Floats:
        return self._average(self.means)

    @property
    def sd(self) -> Floats:
        return np.sqrt(self._average(self.sds**2 + (self.means - self.mean[:, None]) ** 2))

    def below(self, value: ArrayLike) -> Floats:
        """The probability of less than `value`, which is one number or one per row."""
        return np.clip(self._average(special.ndtr(self._scores(value))), 0, 1)

    def above(self, value: ArrayLike) -> Floats:
        return np.clip(self._average(special.ndtr(-self._scores(value))), 0, 1)

    def density(self, value: ArrayLike) -> Floats:
        """The density of all but the point mass."""
        heights = np.exp(-0.5 * self._scores(value) ** 2) / np.where(self.sds > 0, self.sds, np.inf)
        return np.asarray(self._average(heights) / _ROOT_TWO_PI)

    def within(self, limit: ArrayLike) -> Floats:
        """The probability of lying between −limit and limit."""
        return np.maximum(self.below(limit) - self.below(np.negative(limit)), 0)

    def blurred(self, se: float) -> "Mixture":
        """The distribution of a measurement with this standard error."""
        return Mixture(self.weights, self.means, np.hypot(self.sds, se))

    def log_likelihoods(self, estimate: ArrayLike, se: ArrayLike) -> Floats:
        """The log density of a measurement under each component, less a constant."""
        variance = self.sds**2 + _column(se) ** 2
        return np.asarray(
            -0.5 * ((_column(estimate) - self.means) ** 2 / variance + np.log(variance))
        )

    def given(self, estimate: ArrayLike, se: ArrayLike) -> "Mixture":
        """The posterior after a normal measurement, by Bayes' rule."""
        with np.errstate(divide="ignore"):
            weights = special.softmax(
                np.log(self.weights) + self.log_likelihoods(estimate, se), axis=1
            )
        gain = self.sds**2 / (self.sds**2 + _column(se) ** 2)
        means = self.means + gain * (_column(estimate) - self.means)
        return Mixture.of(weights, means, np.sqrt(gain) * _column(se))

    def interval(self, level: float) -> tuple[Floats, Floats]:
        """The equal-tailed interval, stretched to the mean where a point mass leaves that out."""
        low, high = self.quantile((1 - level) / 2), self.quantile((1 + level) / 2)
        return np.minimum(low, self.mean), np.maximum(high, self.mean)

    def quantile(self, probability: float) -> Floats:
        """By Newton's method on all rows at once, bisecting where a step leaves the bracket."""
        mean, sd = self.mean, self.sd
        reach = sd / np.sqrt(min(probability, 1 - probability))  # Chebyshev's bound
        # The distribution jumps at 0, so settle first which side of it the answer is on.
        jump = self._average(self.sds == 0)
        past_middle = probability - self.below(0.0)
        low = np.where(past_middle > 0, np.maximum(mean - reach, 0), mean - reach)
        high = np.where(past_middle < 0, np.minimum(mean + reach, 0), mean + reach)
        in_jump = np.abs(past_middle) <= jump / 2
        guess = mean + sd * special.ndtri(probability)
        value = np.where(in_jump, 0.0, _within(guess, low, high))
        rows = np.flatnonzero(~in_jump)
        for _ in range(100):
            if not rows.size:
                break
            part, at = self[rows], value[rows]
            excess = part.below(at) - probability
            low[rows] = np.where(excess < 0, at, low[rows])
            high[rows] = np.where(excess > 0, at, high[rows])
            step = excess / np.maximum(part.density(at), _TINY)
            value[rows] = _within(at - step, low[rows], high[rows])
            rows = rows[np.abs(value[rows] - at) > 1e-5 * sd[rows]]
        return value

    def _scores(self, value: ArrayLike) -> Floats:
        return np.asarray((_column(value) - self.means) / np.maximum(self.sds, _TINY))

    def _average(self, values: ArrayLike) -> Floats:
        return np.asarray(np.einsum("ij,ij->i", *np.broadcast_arrays(self.weights, values)))


def _column(values: ArrayLike) -> Floats:
    return np.asarray(values, dtype=np.float64).reshape(-1, 1)


def _within(guess: Floats, low: Floats, high: Floats) -> Floats:
    return np.where((low <= guess) & (guess <= high), guess, (low + high) / 2)
