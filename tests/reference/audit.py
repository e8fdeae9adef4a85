"""The probability of backtest overfitting, one half at a time."""

from itertools import combinations

import numpy as np
import pandas as pd


def overfitting(returns, blocks):
    rows = np.array_split(np.arange(len(returns)), blocks)
    below = []
    for half in combinations(range(blocks), blocks // 2):
        inside = np.isin(np.arange(len(returns)), np.concatenate([rows[i] for i in half]))
        first, second = (x.mean(0) / x.std(0) for x in (returns[inside], returns[~inside]))
        below.append(second[first.argmax()] < np.median(second))
    return np.mean(below)


def winners_of_halves(returns, blocks):
    """Each half's winner: its Sharpe ratios there and in the other half, and its rank in that."""
    block = np.arange(len(returns)) * blocks // len(returns)
    for half in combinations(range(blocks), blocks // 2):
        inside = np.isin(block, half)
        one, other = pd.DataFrame(returns[inside]), pd.DataFrame(returns[~inside])
        competing = (one.count() >= 12) & (other.count() >= 12)
        first, second = ((x.mean() / x.std())[competing] for x in (one, other))
        winner = (first * one.count() ** 0.5).idxmax()
        yield first[winner], second[winner], second.rank()[winner] / (len(second) + 1)
