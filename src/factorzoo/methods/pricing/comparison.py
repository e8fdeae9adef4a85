"""Which of several factor models is better (Barillas and Shanken, 2017). Returns have no gaps."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from factorzoo.methods.backtest.holding import Universe
from factorzoo.methods.backtest.record import Record
from factorzoo.methods.backtest.schedule import Schedule
from factorzoo.methods.backtest.tangency import tangency_weights
from factorzoo.numerics.arrays import SINGULAR, Bools, Floats
from factorzoo.stats import special
from factorzoo.stats.bootstrap import circular_counts
from factorzoo.stats.corrections import p_values
from factorzoo.stats.grs import grs_degrees, grs_test, span, whitened
from factorzoo.stats.regression import newey_west

_AT_ONCE = 250


def unbiased_squared_sharpe(factors: Floats) -> float:
    """The squared Sharpe ratio, less what K factors add to it by luck over T months.

    With the covariance's divisor T − 1, it is SR² (T − K − 2) / (T − 1) − K / T.
    """
    (squared, size), months = span(factors), len(factors)
    return squared * (months - size - 2) / (months - 1) - size / months


def squared_sharpe_draws(models: Sequence[Floats], draws: int, block: int, seed: int) -> Floats:
    """(draws, models): from the same resampled months, each centred on its unbiased estimate.

    Left as they are, the draws would add the luck of a large model a second time.
    """
    random, months, parts = np.random.default_rng(seed), len(models[0]), []
    for done in range(0, draws, _AT_ONCE):
        shares = circular_counts(random, months, block, min(_AT_ONCE, draws - done)) / months
        parts.append(np.column_stack([_squared_sharpes(model, shares) for model in models]))
    drawn = np.concatenate(parts)
    return np.asarray(drawn - drawn.mean(axis=0) + [unbiased_squared_sharpe(m) for m in models])


def difference_interval(first: Floats, second: Floats) -> Floats:
    """The 95% interval of second less first, from two models' `squared_sharpe_draws`."""
    return np.quantile(second - first, [0.025, 0.975])


def _squared_sharpes(factors: Floats, shares: Floats) -> Floats:
    scaled = factors / factors.std(axis=0)
    means = shares @ scaled
    products = (shares[:, None, :] * scaled.T) @ scaled
    covariances = products - means[:, :, None] * means[:, None, :]
    solved = np.linalg.solve(covariances + SINGULAR * np.eye(factors.shape[1]), means[:, :, None])
    return np.asarray(np.vecdot(means, solved[:, :, 0]))


def priced_by(assets: Floats, factors: Floats) -> tuple[float, float]:
    """The GRS statistic and p-value for "the factors leave these assets no alpha"."""
    return grs_test(span(factors), span(np.column_stack([factors, assets])), len(factors))


class PairTest(NamedTuple):
    """The p-values for "these two models have the same squared Sharpe ratio".

    `p` is the published test's. `p_robust` is never smaller: it allows for autocorrelation, and
    for volatility that moves with the factors.
    """

    p: float
    p_robust: float


def non_nested_test(first: Floats, second: Floats, unshared: int, lags: int | None) -> PairTest:
    """The test of Barillas, Kan, Robotti and Shanken (2020), where each has factors of its own.

    Its variance can come out near 0 if those `unshared` factors are all useless. Yet each then adds
    a χ² over T by luck, so the robust variance is at least that of their sum.
    """
    difference = unbiased_squared_sharpe(first) - unbiased_squared_sharpe(second)
    moves = _influence(first) - _influence(second)
    se = np.sqrt(np.mean(moves**2) / len(moves))
    robust_se = max(se, newey_west(moves, lags=lags).se[0, 0], np.sqrt(2 * unshared) / len(moves))
    return PairTest(*p_values([difference / (se or robust_se), difference / robust_se]).tolist())


def _influence(factors: Floats) -> Floats:
    """How far each month moves the squared Sharpe ratio θ²: 2u − u² + θ²."""
    surprise = _tangency_surprise(factors)
    return np.asarray(2 * surprise - surprise**2 + surprise.var())


def _tangency_surprise(factors: Floats) -> Floats:
    """u = μ′V⁻¹(f − μ): the tangency portfolio's return, less its mean. Its variance is θ²."""
    mean = factors.mean(axis=0)
    scores, weights = whitened(factors - mean)
    return np.asarray(scores @ (mean @ weights))


def nested_test(smaller: Floats, extra: Floats, lags: int | None) -> PairTest:
    """The GRS test of the factors that a larger model adds to a smaller one.

    GRS takes the residuals' variance to be steady. For `p_robust` its statistic is divided by the
    mean ratio of the alphas' Newey-West variance to the one that GRS assumes.
    """
    months = len(smaller)
    grs, p = priced_by(extra, smaller)
    design = np.column_stack([np.ones(months), smaller])
    # Made uncorrelated, and of variance 1, so that every direction counts alike.
    residuals = whitened(extra - design @ np.linalg.lstsq(design, extra)[0])[0]
    weight = 1 - _tangency_surprise(smaller)  # Each month's weight in an alpha.
    variances = newey_west(residuals * weight[:, None], lags=lags).se ** 2
    ratio = variances.mean() / (np.mean(weight**2) / months)
    degrees = grs_degrees(months, residuals.shape[1], smaller.shape[1])
    return PairTest(p, max(p, float(special.fdtrc(*degrees, grs / ratio))))


def tangency_record(model: Universe, schedule: Schedule) -> Record:
    """What a model's tangency portfolio earned, refitted each time on all the months so far.

    A year has no return if any factor was yet to be chosen at its start.
    """
    weights = np.full((len(schedule.refits), model.size), np.nan)
    for at, row in enumerate(schedule.refits):
        if model.known(row).all():
            weights[at] = tangency_weights(model, np.arange(model.size), 0, row)
    return model.hold(schedule, weights)


def after_costs(model: Universe) -> tuple[Floats, Bools]:
    """The factors as the model's best portfolio earns them, and which are not worth holding.

    A factor pays its costs whether it is held long or short. One that is not worth holding is
    left with no alpha, so that it adds nothing and yet still counts in a GRS test.
    """
    costs = model.charged(slice(None))
    limited = costs.any(axis=0) | model.long_only
    if not limited.any():
        return model.returns, limited
    weights = tangency_weights(model, np.arange(model.size), 0, len(costs) - 1)
    net, idle = model.returns - np.sign(weights) * costs, limited & (weights == 0)
    design = np.column_stack([np.ones(len(net)), net[:, ~idle]])
    net[:, idle] -= np.linalg.lstsq(design, net[:, idle])[0][0]
    return net, idle
