"""Which of several factor models is better (Barillas and Shanken, 2017). Returns have no gaps."""

from collections.abc import Sequence

import numpy as np

from factorzoo.methods.backtest.holding import Universe
from factorzoo.methods.backtest.record import Record
from factorzoo.methods.backtest.schedule import Schedule
from factorzoo.methods.backtest.tangency import tangency_weights
from factorzoo.numerics.arrays import SINGULAR, Bools, Floats
from factorzoo.stats.bootstrap import circular_counts
from factorzoo.stats.grs import grs_test, span

# Two publishers' market factors differ by little more than their risk-free rates. That difference
# has a steady mean, which would pass for an alpha.
SHARED_R2 = 0.99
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


def _squared_sharpes(factors: Floats, shares: Floats) -> Floats:
    scaled = factors / factors.std(axis=0)
    means = shares @ scaled
    products = (shares[:, None, :] * scaled.T) @ scaled
    covariances = products - means[:, :, None] * means[:, None, :]
    solved = np.linalg.solve(covariances + SINGULAR * np.eye(factors.shape[1]), means[:, :, None])
    return np.asarray(np.vecdot(means, solved[:, :, 0]))


def own_factors(model: Floats, other: Floats) -> Bools:
    """Which of a model's factors the other model does not have too."""
    model, other = model - model.mean(axis=0), other - other.mean(axis=0)
    left = model - other @ np.linalg.lstsq(other, model)[0]
    return np.asarray(left.var(axis=0) > (1 - SHARED_R2) * model.var(axis=0))


def priced_by(assets: Floats, factors: Floats) -> tuple[float, float]:
    """The GRS statistic and p-value for "the factors leave these assets no alpha"."""
    return grs_test(span(factors), span(np.column_stack([factors, assets])), len(factors))


def tangency_record(model: Universe, schedule: Schedule) -> Record:
    """What a model's tangency portfolio earned, refitted each time on all the months so far.

    A year has no return if any factor was yet to be chosen at its start.
    """
    weights = np.full((len(schedule.refits), model.size), np.nan)
    for at, row in enumerate(schedule.refits):
        if model.known(row).all():
            weights[at] = tangency_weights(model, np.arange(model.size), 0, row)
    return model.hold(schedule, weights)
