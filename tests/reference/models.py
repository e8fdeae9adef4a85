"""Selection and combination in plain loops, one fit at a time. Returns are in %."""

import numpy as np
from scipy import optimize, stats


def squared_sharpe(returns):
    mean = returns.mean(axis=0)
    return mean @ np.linalg.solve(np.atleast_2d(np.cov(returns.T)), mean)


def alpha_t(series, factors):
    design = np.column_stack([np.ones(len(series)), factors])
    inverse = np.linalg.inv(design.T @ design)
    coefficients = inverse @ (design.T @ series)
    errors = series - design @ coefficients
    variance = errors @ errors / (len(series) - design.shape[1])
    return coefficients[0] / np.sqrt(variance * inverse[0, 0])


def grs(assets, factors):
    (months, count), size = assets.shape, factors.shape[1]
    design = np.column_stack([np.ones(months), factors])
    coefficients = np.linalg.lstsq(design, assets)[0]
    errors, alpha = assets - design @ coefficients, coefficients[0]
    quadratic = alpha @ np.linalg.solve(errors.T @ errors / months, alpha)
    spare = months - count - size
    statistic = spare / count * quadratic / (1 + squared_sharpe(factors) * months / (months - 1))
    return statistic, stats.f.sf(statistic, count, spare)


def stepwise(series, benchmark, most=100):
    picks = []
    while len(picks) < most:
        model = np.column_stack([benchmark, series[:, picks]])
        others = [j for j in range(series.shape[1]) if j not in picks]
        if not any(abs(alpha_t(series[:, j], model)) > 3 for j in others):
            break
        gains = [squared_sharpe(np.column_stack([model, series[:, j]])) for j in others]
        picks.append(others[int(np.argmax(gains))])
    return picks


def tangency(returns):
    covariance = np.atleast_2d(np.cov(returns.T))
    weights = np.linalg.solve(covariance, returns.mean(axis=0))
    return weights / np.sqrt(weights @ covariance @ weights)


def selected_returns(series, benchmark, published, decembers):
    """`published` and `decembers` are rows."""
    filled, earned = np.nan_to_num(series), []
    for row in decembers:
        present = np.isfinite(series[: row + 1])
        own = filled[:, (published <= row) & present[-1] & (present.mean(axis=0) >= 0.8)]
        model = np.column_stack([benchmark, own[:, stepwise(own[: row + 1], benchmark[: row + 1])]])
        earned.extend(model[row + 1 : row + 13] @ tangency(model[: row + 1]))
    return np.array(earned)


def is_broken(own):
    for months in (12, 36):
        lately, before = own[-months:], own[:-months][-120:]
        lately, before = lately[np.isfinite(lately)], before[np.isfinite(before)]
        if len(before) >= 24 and len(lately) > 1:
            se = max(lately.std(ddof=1), before.std(ddof=1)) / np.sqrt(len(lately))
            if lately.mean() < -3 * se:
                return True
    return False


def moments(history, known, costs):
    """The columns that qualify, their net Sharpe ratios and volatilities, and C."""
    columns, gains, volatilities, recent = [], [], [], []
    for j, own in enumerate(history.T):
        months = np.isfinite(own)
        enough = months[-1] and months.sum() >= 60 and months[-120:].sum() >= 36
        if known[j] and enough and not is_broken(own):
            volatility = np.nanstd(own[-120:], ddof=1)
            columns.append(j)
            volatilities.append(volatility)
            gains.append(np.nanmean(own) / np.nanstd(own, ddof=1) - costs[j] / volatility)
            recent.append(np.nan_to_num(own[-240:] - np.nanmean(own[-240:])))
    shrunk = (np.atleast_2d(np.corrcoef(recent)) + np.eye(len(columns))) / 2
    return columns, np.array(gains), np.array(volatilities), shrunk


def exposures(gains, shrunk):
    root = np.linalg.cholesky(shrunk)
    return optimize.nnls(root.T, np.linalg.solve(root, gains))[0]


def combination(history, known, costs, target=1.0):
    """The rule's weights, and equal ones."""
    columns, gains, volatilities, shrunk = moments(history, known, costs)
    v, weights = exposures(gains, shrunk), np.zeros((2, history.shape[1]))
    if v.any():
        weights[0, columns] = target * v / volatilities / np.sqrt(v @ shrunk @ v)
    weights[1, columns] = 1 / len(columns)
    return weights
