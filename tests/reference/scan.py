"""The scan written plainly: the long form of the evidence, every group, and a full sort."""

from itertools import combinations

import numpy as np
from scipy.special import logsumexp, multigammaln


def long_form(returns, unspanned, train_share=0.25):
    n = int(np.floor(train_share * len(returns) + 0.5))
    spanned = [i for i in range(returns.shape[1]) if i not in unspanned]
    x, w = returns[n:, unspanned], returns[n:, spanned]
    T, L, M = len(x), len(unspanned), len(spanned)
    kappa, nu = (T / n) / (n - M), T - M
    d = x.mean(axis=0) - returns[:n, unspanned].mean(axis=0)
    centred = x - x.mean(axis=0)
    psi = centred.T @ centred + T / (1 + T * kappa) * np.outer(d, d)
    value = (
        -(T * L + M * (T - L)) / 2 * np.log(np.pi)
        - L / 2 * np.log(1 + T * kappa)
        - nu / 2 * np.linalg.slogdet(psi)[1]
        + multigammaln(nu / 2, L)
    )
    if M:
        residuals = w - x @ np.linalg.lstsq(x, w)[0]
        value += (
            -M / 2 * np.linalg.slogdet(x.T @ x)[1]
            - T / 2 * np.linalg.slogdet(residuals.T @ residuals)[1]
            + multigammaln(T / 2, M)
        )
    return value


def subsets(count):
    return [list(c) for size in range(count + 1) for c in combinations(range(count), size)]


def long_lfdr(benchmark, group, train_share=0.25):
    returns, k = np.column_stack([benchmark, group]), benchmark.shape[1]
    members = list(range(k, returns.shape[1]))
    unspanned = [long_form(returns, b + members, train_share) for b in subsets(k)]
    spanned = [long_form(returns, b, train_share) for b in subsets(k)[1:]]
    return np.exp(logsumexp(unspanned) - logsumexp(unspanned + spanned))


def batched_lfdrs(benchmark, zoo, groups, train_share=0.25):
    """The short form, with one stack of linear systems per subset of the benchmark."""
    returns, k, s = np.column_stack([benchmark, zoo]), benchmark.shape[1], groups.shape[1]
    n = int(np.floor(train_share * len(returns) + 0.5))
    T = len(returns) - n
    mean, V = returns[n:].mean(axis=0), np.cov(returns[n:].T, bias=True)
    sides = np.column_stack([mean, mean - returns[:n].mean(axis=0)])

    def evidence(x):
        L = x.shape[1]
        M = k + s - L
        inflation = 1 + T * (T / n) / (n - M)
        a, b = (sides[x] * np.linalg.solve(V[x[:, :, None], x[:, None, :]], sides[x])).sum(axis=1).T
        return -L / 2 * np.log(inflation) + (T - M) / 2 * (np.log1p(a) - np.log1p(b / inflation))

    spanned = logsumexp([evidence(np.array([b])) for b in subsets(k)[1:]])
    stacks = (np.tile(np.array(b, dtype=int), (len(groups), 1)) for b in subsets(k))
    unspanned = logsumexp([evidence(np.hstack([b, groups + k])) for b in stacks], axis=0)
    return np.exp(unspanned - np.logaddexp(unspanned, spanned))


def select_by_sorting(lfdrs, q):
    lfdrs = lfdrs.round(12)  # The rule counts values equal to 12 decimals as ties.
    ordered = np.sort(lfdrs)
    ends_a_tie = np.append(ordered[1:] > ordered[:-1], True)
    allowed = (np.cumsum(ordered) / np.arange(1, len(ordered) + 1) <= q + 1e-13) & ends_a_tie
    return lfdrs <= (ordered[allowed].max() if allowed.any() else -1)


def plain_scan(benchmark, zoo, q, max_size):
    """Per stage: the number of groups kept, the anomalies removed, and all lfdrs."""
    remaining, stages = list(range(zoo.shape[1])), []
    for size in range(1, max_size + 1):
        groups = np.array(list(combinations(remaining, size)), dtype=int).reshape(-1, size)
        lfdrs = batched_lfdrs(benchmark, zoo, groups) if len(groups) else np.zeros(0)
        kept = groups[select_by_sorting(lfdrs, q)] if len(groups) else groups
        stages.append((len(kept), set(kept.ravel().tolist()), lfdrs))
        remaining = [i for i in remaining if i not in stages[-1][1]]
    return stages
