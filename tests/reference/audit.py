"""The probability of backtest overfitting, one half at a time."""

from itertools import combinations

import numpy as np


def overfitting(returns, blocks):
    rows = np.array_split(np.arange(len(returns)), blocks)
    below = []
    for half in combinations(range(blocks), blocks // 2):
        inside = np.isin(np.arange(len(returns)), np.concatenate([rows[i] for i in half]))
        first, second = (x.mean(0) / x.std(0) for x in (returns[inside], returns[~inside]))
        below.append(second[first.argmax()] < np.median(second))
    return np.mean(below)
