"""Slow, plain versions of the verdicts' numbers, and zoos in which the truth is known."""

import numpy as np
from scipy import stats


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
