"""The portfolio of a model's factors that has the best Sharpe ratio after costs."""

import numpy as np

from factorzoo.methods.backtest.holding import Universe
from factorzoo.numerics.arrays import SINGULAR, Bools, Floats, Ints

# The volatility that a factor model's portfolio aims at, in % a month.
MODEL_VOLATILITY = 1.0


def tangency_weights(universe: Universe, columns: Ints, first: int, last: int) -> Floats:
    """A weight for every series, fitted on these columns from row `first` to row `last`.

    With no costs it is Σ⁻¹μ, scaled to `MODEL_VOLATILITY`. At a fixed risk, the years with the
    most overfitted models do not dominate the record, as they would with Σ⁻¹μ itself.
    """
    weights = np.zeros(universe.size)
    if not columns.size:
        return weights
    returns = np.nan_to_num(universe.returns[first : last + 1, columns])
    covariance = np.atleast_2d(np.cov(returns.T))
    sd = np.sqrt(np.diag(covariance))
    sd = np.where(sd > 0, sd, np.inf)
    correlation = covariance / np.outer(sd, sd)
    costs = np.maximum(universe.expected_costs[last, columns], 0) / sd
    best = _best(correlation, returns.mean(axis=0) / sd, costs, universe.long_only[columns])
    variance = best @ correlation @ best
    if variance > 0:
        weights[columns] = best / sd * MODEL_VOLATILITY / np.sqrt(variance)
    return weights


def _best(correlation: Floats, sharpe: Floats, costs: Floats, long_only: Bools) -> Floats:
    """The v that maximises v′sharpe − |v|′costs − ½v′Rv, with no short in the `long_only`.

    It is R⁻¹(sharpe − z), where z minimises (sharpe − z)′R⁻¹(sharpe − z) between −costs and costs,
    with no lower bound for the long only. A series whose z is inside its bounds is not held.
    """
    variances, directions = np.linalg.eigh(correlation)
    kept = variances > SINGULAR / 100 * variances[-1]
    root = (directions[:, kept] / np.sqrt(variances[kept])).T
    limited = np.flatnonzero((costs > 0) | long_only)
    if not limited.size or not kept.any():
        return np.asarray(root.T @ (root @ sharpe))
    from scipy.optimize import lsq_linear

    bounds = np.where(long_only, -np.inf, -costs)[limited], costs[limited]
    fit = lsq_linear(root[:, limited], root @ sharpe, bounds, method="bvls", tol=1e-12)
    best = root.T @ -fit.fun
    best[limited[fit.active_mask == 0]] = 0.0
    return np.asarray(best)
