"""How well factors explain the mean returns of test assets, which are complete excess returns.

The first pass regresses each asset on the factors, for its betas. The second regresses the assets'
mean returns on a constant and those betas, for the prices of risk.
"""

from typing import NamedTuple, Self

import numpy as np

from factorzoo.methods.pricing.comparison import priced_by
from factorzoo.numerics.arrays import SINGULAR, Floats
from factorzoo.stats.grs import whitened


class Assets(NamedTuple):
    """Test assets, with what every model needs of them.

    `weights` turn them into uncorrelated combinations of variance 1. They are None if there are too
    few months to estimate the assets' covariance.
    """

    returns: Floats
    mean: Floats
    centred: Floats
    weights: Floats | None

    @classmethod
    def of(cls, returns: Floats) -> Self:
        mean, (months, count) = returns.mean(axis=0), returns.shape
        centred = returns - mean
        return cls(returns, mean, centred, whitened(centred)[1] if count < months - 1 else None)

    def grs(self, factors: Floats) -> tuple[float, float]:
        """The statistic and p-value for "no asset has an alpha". NaN with too few months."""
        return (np.nan, np.nan) if self.weights is None else priced_by(self.returns, factors)


class TwoPass(NamedTuple):
    """The second pass. It is all NaN if the assets are too few, or their betas too alike.

    Attributes:
        prices: The constant, and then each factor's price of risk, by OLS.
        errors: Their standard errors, with Shanken's (1992) allowance for estimated betas.
        predicted: Each asset's fitted mean return.
        r2: The share of the variance of mean returns that OLS explains.
        gls_r2: The same by GLS, which repackaging the assets cannot change.
    """

    prices: Floats
    errors: Floats
    predicted: Floats
    r2: float
    gls_r2: float

    @classmethod
    def of(cls, assets: Assets, factors: Floats) -> Self:
        (months, size), count = factors.shape, len(assets.mean)
        centred = factors - factors.mean(axis=0)
        covariance = centred.T @ centred / months
        betas = np.linalg.solve(covariance, centred.T @ assets.centred / months).T
        design = np.column_stack([np.ones(count), betas])
        distinct = count if assets.weights is None else assets.weights.shape[1]
        if distinct <= size + 1 or _is_singular(design * np.r_[1, centred.std(axis=0)]):
            unknown = np.full(size + 1, np.nan)
            return cls(unknown, unknown, np.full(count, np.nan), np.nan, np.nan)

        estimator = np.linalg.pinv(design)
        prices = estimator @ assets.mean
        noise = assets.centred @ estimator.T - centred @ (estimator @ betas).T
        correction = 1 + prices[1:] @ np.linalg.solve(covariance, prices[1:])
        variances = correction * noise.var(axis=0) + np.r_[0, np.diag(covariance)]
        gls_r2 = np.nan
        if assets.weights is not None and distinct + size < months - 1:
            gls_r2 = _r2(assets.mean @ assets.weights, assets.weights.T @ design)
        errors = np.sqrt(variances / months)
        return cls(prices, errors, design @ prices, _r2(assets.mean, design), gls_r2)


def _is_singular(design: Floats) -> bool:
    return bool(np.linalg.cond(design) ** -2 < SINGULAR)


def _r2(means: Floats, design: Floats) -> float:
    """The share of what the first column leaves unexplained that the others explain."""
    left = [means - x @ np.linalg.lstsq(x, means)[0] for x in (design, design[:, :1])]
    with np.errstate(invalid="ignore", divide="ignore"):
        return float(1 - (left[0] @ left[0]) / (left[1] @ left[1]))
