"""Slow, plain versions of the verdicts' numbers, and zoos in which the truth is known."""

import numpy as np
import statsmodels.api as sm
from scipy import special, stats


def decay_by_quadrature(before, after, spreads):
    """Posterior means of `kept` and of the spread, summed over a grid of both."""
    sharpe = before.mean / before.volatility
    variance = np.mean(sharpe**2 - 1 / before.months)
    shrunk = before.mean * variance / (variance + 1 / before.months)
    kept = np.linspace(-1, 2, 601)
    logs = np.empty((len(spreads), len(kept)))
    for row, spread in enumerate(spreads):
        sd = np.sqrt(after.se**2 + (spread * before.volatility) ** 2)
        logs[row] = stats.norm.logpdf(after.mean, kept[:, None] * shrunk, sd).sum(axis=1)
    weights = np.exp(logs + stats.norm.logpdf(kept) - logs.max())
    weights /= weights.sum()
    return weights.sum(axis=0) @ kept, weights.sum(axis=1) @ spreads


def decaying_zoo(rng, count, kept=0.5, spread=0.05, common=0.0, months=(300, 120)):
    """Returns (% a month) before and after publication, and the true means after it."""
    volatility = rng.uniform(1.5, 4, count)
    true_before = volatility * rng.normal(0, 0.2, count)
    true_after = kept * true_before + spread * volatility * rng.standard_normal(count)

    def draw(mean, length):
        shared = np.sign(true_before) * rng.standard_normal((length, 1))
        own = rng.standard_normal((length, count))
        return mean + volatility * (np.sqrt(common) * shared + np.sqrt(1 - common) * own)

    return draw(true_before, months[0]), draw(true_after, months[1]), true_after


def themed_noise(rng, months, themes, within=0.5):
    """Unit-variance noise with this correlation inside each theme."""
    shared = rng.standard_normal((months, themes.max() + 1))[:, themes]
    return np.sqrt(within) * shared + np.sqrt(1 - within) * rng.standard_normal(shared.shape)


def plain_forecasts(returns, factors, before, after, published):
    """The forward model by loops and a grid: each series' mean and sd of alpha from now on.

    `before` and `after` mark the months of its two records. Series are taken as independent.
    Those that are `published` keep half of their lead; the rest get no allowance for noise.
    """
    design, rows = sm.add_constant(factors), []
    for own, first, later in zip(returns.T, before.T, after.T, strict=True):
        known = np.isfinite(own) & np.isfinite(factors).all(axis=1)
        n = (first & known).sum()
        lags = {"maxlags": int(4 * (n / 100) ** (2 / 9))}
        fit = sm.OLS(own[first & known], design[first & known]).fit(cov_type="HAC", cov_kwds=lags)
        sigma, y, v = fit.bse[0] * np.sqrt(n), 0.0, 1e12
        recent = known & (np.arange(len(own)) >= len(own) - 120)
        if recent.sum() >= 36 and (recent & later).any():
            hedge = sm.OLS(own[recent], design[recent]).fit()
            y = (hedge.params[0] + hedge.resid[later[recent]]).mean() / sigma
            v = hedge.scale / sigma**2 / (recent & later).sum()
        rows.append((fit.params[0] / sigma, n, sigma, y, v))
    ratio, n, sigma, y, v = np.array(rows).T
    omega = max(np.mean(ratio**2 - 1 / n), np.mean(1 / n))
    x = ratio * omega / (omega + 1 / n)
    logs, means, variances = [], [], []
    for tau in np.linspace(0.001, 0.3, 150):
        prior = np.outer(x, x) + tau**2 * np.eye(len(x))
        total = prior + np.diag(v)
        gain = np.linalg.solve(total, prior).T
        logs.append(-(np.linalg.slogdet(total)[1] + y @ np.linalg.solve(total, y)) / 2)
        means.append(gain @ y)
        variances.append(np.diag(prior - gain @ prior))
    weights, means = special.softmax(logs), np.array(means)
    mean = weights @ means
    sd = sigma * np.sqrt(weights @ (variances + (means - mean) ** 2) + 0.05**2)
    return sigma * np.where(published, (mean + mean[published].mean()) / 2, mean), sd
