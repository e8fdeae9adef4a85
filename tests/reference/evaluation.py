"""Slow, plain versions of the evaluation's statistics: one model at a time, from the textbook."""

import numpy as np
import polars as pl
from scipy import stats


def kappa(training, estimation, spanned=0):
    return (estimation / training) / (training - spanned)


def posterior(returns, training, kappa, spanned=0):
    """ν, Ψ, λ₁ and the variance of λ as a multiple of Ω, by updating one month at a time."""
    mean, spread = returns[:training].mean(axis=0), kappa
    scale, degrees = np.zeros((returns.shape[1],) * 2), -spanned
    for row in returns[training:]:
        surprise = row - mean
        scale = scale + np.outer(surprise, surprise) / (1 + spread)
        mean = mean + surprise * spread / (1 + spread)
        spread, degrees = spread / (1 + spread), degrees + 1
    return degrees, scale, mean, spread


def one_step_density(x, w, month, training, kappa):
    """The log density of one month given all before it: Student t for x, and for w given x."""
    total = 0.0
    unspanned, spanned = x.shape[1], w.shape[1]
    if unspanned:
        degrees, scale, mean, spread = posterior(x[:month], training, kappa, spanned)
        free = degrees - unspanned + 1
        total += stats.multivariate_t(mean, scale * (1 + spread) / free, df=free).logpdf(x[month])
    if spanned:
        past_x, past_w = x[training:month], w[training:month]
        inverse = np.linalg.inv(past_x.T @ past_x)
        loadings = inverse @ past_x.T @ past_w
        residuals = past_w - past_x @ loadings
        free = len(past_w) - spanned + 1
        shape = residuals.T @ residuals * (1 + x[month] @ inverse @ x[month]) / free
        total += stats.multivariate_t(x[month] @ loadings, shape, df=free).logpdf(w[month])
    return total


def block_likelihoods(x, w, training, kappa, blocks):
    months = range(len(x) - max(blocks), len(x))
    steps = [one_step_density(x, w, month, training, kappa) for month in months]
    return np.array([sum(steps[-block:]) for block in blocks])


def sharpe(returns):
    return np.sqrt(12) * returns.mean() / returns.std(ddof=1)


def sample_tangency(returns):
    return np.linalg.solve(np.atleast_2d(np.cov(returns.T)), returns.mean(axis=0))


def tangency_sharpe(returns):
    half = len(returns) // 2
    later = returns[half:] @ sample_tangency(returns[:half])
    return sharpe(returns @ sample_tangency(returns)), sharpe(later)


def recursive_returns(returns, training, kappa, months):
    earned = []
    for month in range(len(returns) - months, len(returns)):
        _, scale, mean, _ = posterior(returns[:month], training, kappa)
        weights = np.linalg.solve(scale, mean)
        earned.append(returns[month] @ weights / abs(weights.sum()))
    return np.array(earned)


def pricing_errors(assets, factors):
    """RMS alpha, RMSE, mean |alpha|, total R², and the statistic of Gibbons, Ross and Shanken."""
    (months, count), width = assets.shape, factors.shape[1]
    design = np.column_stack([np.ones(months), factors])
    coefficients = np.linalg.lstsq(design, assets, rcond=None)[0]
    alpha, residuals = coefficients[0], assets - design @ coefficients
    unbiased = residuals.T @ residuals / (months - width - 1)
    mean = factors.mean(axis=0)
    squared_sharpe = mean @ np.linalg.solve(np.atleast_2d(np.cov(factors.T, ddof=0)), mean)
    grs = months / count * (months - count - width) / (months - width - 1)
    grs *= alpha @ np.linalg.solve(unbiased, alpha) / (1 + squared_sharpe)
    return (
        np.sqrt(np.mean(alpha**2)),
        np.sqrt(np.mean(residuals**2)),
        np.mean(np.abs(alpha)),
        1 - np.sum(residuals**2) / np.sum(assets**2),
        grs,
    )


def later_pricing_errors(assets, factors, split):
    """The first four of `pricing_errors` after `split`, with betas from before it."""
    design = np.column_stack([np.ones(split), factors[:split]])
    betas = np.linalg.lstsq(design, assets[:split], rcond=None)[0][1:]
    errors = assets[split:] - factors[split:] @ betas
    alpha = errors.mean(axis=0)
    fit = 1 - np.sum(errors**2) / np.sum(assets[split:] ** 2)
    return np.sqrt(np.mean(alpha**2)), np.sqrt(np.mean(errors**2)), np.mean(np.abs(alpha)), fit


def risk_price_draws(returns, training, kappa, draws, seed):
    """Draw Ω and then λ, as the paper's sampler does."""
    random = np.random.default_rng(seed)
    degrees, scale, mean, spread = posterior(returns, training, kappa)
    omegas = stats.invwishart(degrees, scale).rvs(draws, random_state=random)
    noise = np.linalg.cholesky(omegas * spread) @ random.standard_normal((draws, len(mean), 1))
    return np.linalg.solve(omegas, mean[:, None] + noise)[:, :, 0]


def correlated_returns(seed, months, series):
    """Monthly returns with a common factor, unequal volatilities and small means."""
    random = np.random.default_rng(seed)
    common = random.standard_normal((months, 2)) @ random.normal(0, 0.6, (2, series))
    standard = common + random.standard_normal((months, series)) + random.normal(0.1, 0.15, series)
    return standard * random.uniform(0.01, 0.04, series)


def frame(values, names, first="1990-01"):
    """A wide table of consecutive months."""
    months = (np.datetime64(first) + np.arange(len(values))).astype(str)
    return pl.DataFrame({"month": months, **dict(zip(names, values.T, strict=True))}).fill_nan(None)


def known_zoo(seed, months, real=7, fake=12):
    """A zoo and a benchmark (F0, F1). `real_*` have alphas of 0.8% a month, and `fake_*` none."""
    random = np.random.default_rng(seed)
    factors = random.normal(0.006, 0.03, (months, 2))
    zoo = factors @ random.normal(0, 0.3, (2, real + fake))
    zoo += random.normal(0, 0.02, zoo.shape) + np.repeat([0.008, 0.0], [real, fake])
    names = [f"real_{i}" for i in range(real)] + [f"fake_{i:02d}" for i in range(fake)]
    return frame(zoo, names), frame(factors, ["F0", "F1"])


def values(table, names=None):
    return table.select(names if names is not None else pl.exclude("month")).to_numpy()
