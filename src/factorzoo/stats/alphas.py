"""Alphas of ragged series, with the rule for when one can be trusted."""

from dataclasses import dataclass

import numpy as np

from factorzoo.numerics.arrays import Bools, Floats, Ints
from factorzoo.stats.regression import newey_west

# Below this, Newey-West errors are too small and too noisy to be taken as known.
MIN_MONTHS = 36
_ROUNDING = 1e-6


def null_spread(months: Floats, coefficients: int, lags: Ints) -> Floats:
    """About the standard deviation of a Newey-West t-statistic when the truth is 0.

    It exceeds 1, the more so with few months and many factors or lags, because the errors run
    low and are noisy. A model that assumed 1 would take the extra spread for true alphas.
    """
    noise = (2 + 7 / 3 * np.minimum(lags, months)) / months
    return np.asarray(np.sqrt(np.exp(noise) * months / (months - coefficients)))


@dataclass(frozen=True)
class Alphas:
    """One regression per series. All but `months` and `lags` is NaN where it is not `usable`."""

    coefficients: Floats
    errors: Floats
    adjusted_r2: Floats
    months: Ints
    lags: Ints

    @classmethod
    def of(
        cls, series: Floats, factors: Floats | None, nw_lags: int | None, *, loadings: bool = False
    ) -> "Alphas":
        """Regress (months, series) on the factors. With none, an alpha is a mean.

        A series needs `MIN_MONTHS` months, and must vary apart from the factors. `errors` holds
        the alpha's alone, unless those of the `loadings` are asked for.
        """
        series = series.reshape(len(series), -1)
        fits = newey_west(series, factors, nw_lags, slopes=loadings)
        errors = np.sqrt(np.maximum(np.diagonal(fits.covariance, axis1=1, axis2=2), 0))
        se = errors[:, 0]
        largest = np.fmax.reduce(np.abs(series), axis=0, initial=0)
        usable = (fits.months >= MIN_MONTHS) & (se * np.sqrt(fits.months) > _ROUNDING * largest)
        blank = np.where(usable, 0.0, np.nan)
        coefficients, errors = fits.coefficients + blank[:, None], errors + blank[:, None]
        return cls(coefficients, errors, fits.adjusted_r2 + blank, fits.months, fits.lags)

    @property
    def alpha(self) -> Floats:
        return self.coefficients[:, 0]

    @property
    def se(self) -> Floats:
        return self.errors[:, 0]

    @property
    def t(self) -> Floats:
        return self.alpha / self.se

    @property
    def widened_se(self) -> Floats:
        """The standard error for a model that takes it as known."""
        months = np.where(self.usable, self.months, np.nan)
        return self.se * null_spread(months, self.coefficients.shape[1], self.lags)

    @property
    def usable(self) -> Bools:
        return np.isfinite(self.se)

    def hedged(self, series: Floats, factors: Floats) -> Floats:
        """The series less their factor exposure: alpha plus residual."""
        return series.reshape(len(series), -1) - factors @ self.coefficients[:, 1:].T
