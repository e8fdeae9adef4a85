"""How well the benchmark and each of many sets of anomalies price test assets (Table 4)."""

from typing import NamedTuple

import numpy as np

from factorzoo.methods.evaluation.search import LEVEL
from factorzoo.methods.evaluation.sets import Members, over_chunks
from factorzoo.methods.evaluation.systems import CollinearError, System, covariance, in_lanes
from factorzoo.numerics.arrays import Floats
from factorzoo.numerics.workers import Workers
from factorzoo.stats import special
from factorzoo.stats.grs import grs_degrees, grs_statistic


class PricingErrors(NamedTuple):
    """One value per set, from time-series regressions with intercepts, in the returns' units."""

    rms_alpha: Floats
    rmse: Floats
    mean_abs_alpha: Floats
    total_r2: Floats
    grs: Floats


def price(
    assets: Floats, benchmark: Floats, anomalies: Floats, members: Members, workers: Workers
) -> PricingErrors:
    """Regress excess returns on the benchmark and each set. No members: the benchmark alone.

    GRS is NaN where it does not exist: with too few months, or linearly dependent residuals.
    """
    months, count = assets.shape
    given, size = benchmark.shape[1], members.shape[1]
    returns = np.column_stack([assets, benchmark, anomalies])
    means, moments = returns.mean(axis=0), covariance(returns)

    sides = np.column_stack([means[count:], moments[count:, :count]])
    factors = System.of(moments[count:, count:], sides, given)
    exposures = factors.sides[:, 1:]
    benchmark_alphas = in_lanes(means[:count] - factors.base[0, 1:])
    benchmark_variance = np.trace(moments[:count, :count]) - np.trace(factors.base[1:, 1:])
    explained, padded_exposures = exposures @ exposures.T, in_lanes(exposures)
    mean_square = float(np.mean(assets**2))

    # α′Σ⁻¹α is what the assets add to the factors' squared Sharpe ratio: no N × N solve per set.
    degrees = grs_degrees(months, count, given + size)
    try:
        with_assets = System.of(moments, means[:, None], count + given) if degrees[1] > 0 else None
    except CollinearError:
        with_assets = None

    def measure(chunk: Members) -> Floats:
        factored = factors.factor(chunk)
        norms = factored.solution().residual_norms(benchmark_alphas, padded_exposures) / count
        variance = np.maximum(benchmark_variance - factored.trace(explained), 0.0) / count
        grs = np.full(len(chunk), np.nan)
        if with_assets is not None:
            alone, together = factored.forms[0], with_assets.factor(chunk).forms[0]
            grs = grs_statistic(alone, together, degrees)
        return _errors(norms, variance, mean_square, grs)

    return PricingErrors(*over_chunks(measure, members, 3 * (size + 1) ** 2, workers))


def price_later(
    assets: Floats,
    benchmark: Floats,
    anomalies: Floats,
    members: Members,
    split: int,
    workers: Workers,
) -> PricingErrors:
    """Estimate betas on the rows before `split`, and measure r − β′f on the rest.

    An alpha is that error's mean. GRS is NaN: with given betas it has no exact distribution.
    """
    count, later_assets = assets.shape[1], assets[split:]
    returns = np.column_stack([benchmark, anomalies])
    moments, later = covariance(np.column_stack([assets, returns])[:split]), returns[split:]
    # Partialling later months out as right-hand sides applies the early betas on the benchmark.
    sides = np.column_stack([later.mean(axis=0), moments[count:, :count], later.T])
    factors = System.of(moments[count:, count:], sides, benchmark.shape[1])
    exposures, residuals = np.split(factors.sides[:, 1:], [count], axis=1)
    errors = later_assets - factors.base[1 + count :, 1 : 1 + count]
    benchmark_alphas, padded_exposures = in_lanes(errors.mean(axis=0)), in_lanes(exposures)
    benchmark_square, mean_square = np.mean(errors**2), float(np.mean(later_assets**2))
    cross = exposures @ (residuals @ errors).T / len(later)
    cross = cross + cross.T
    explained, spread = exposures @ exposures.T, residuals @ residuals.T / len(later)

    def measure(chunk: Members) -> Floats:
        factored = factors.factor(chunk)
        norms = factored.solution().residual_norms(benchmark_alphas, padded_exposures) / count
        change = factored.product_trace(spread, explained) - factored.trace(cross)
        square = np.maximum(benchmark_square + change / count, 0.0)
        return _errors(norms, square, mean_square, np.full(len(chunk), np.nan))

    return PricingErrors(*over_chunks(measure, members, 4 * (members.shape[1] + 1) ** 2, workers))


def share_rejected(grs: Floats, degrees: tuple[int, int]) -> float:
    """The share of these GRS statistics that are significant."""
    return float(np.mean(grs > special.fdtri(*degrees, 1 - LEVEL)))


def _errors(alpha_norms: Floats, error_square: Floats, mean_square: float, grs: Floats) -> Floats:
    fit = 1 - error_square / mean_square
    return np.stack([np.sqrt(alpha_norms[0]), np.sqrt(error_square), alpha_norms[1], fit, grs])
