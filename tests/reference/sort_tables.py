"""Double sorts and regressors, one month at a time, as a textbook has them.

A frame has a row per stock and month of formation. `later` is the next month's return.
"""

import numpy as np
import pandas as pd


def places(values, setters, shares):
    """Each value's portfolio, from 0. A value on a breakpoint goes to the lower one."""
    limits = np.quantile(setters, np.array(shares) + 1e-12)
    return pd.Series(np.searchsorted(limits, values, side="left"), values.index)


def cells(frame, first, signal, first_shares, shares, independent, weight=None, setter=None):
    """(months, groups, portfolios): each cell's return, or NaN."""
    found = []
    for _, month in frame.groupby("month"):
        month = month.assign(w=month[weight] if weight else 1.0, sets=month.get(setter, True))
        group = places(month[first], month[first][month.sets], first_shares)
        returns = np.full((len(first_shares) + 1, len(shares) + 1), np.nan)
        for g, own in month.groupby(group):
            among = month if independent else own
            portfolio = places(own[signal], among[signal][among.sets], shares)
            for p, held in own.dropna(subset="later").groupby(portfolio):
                returns[g, p] = np.average(held.later, weights=held.w)
        found.append(returns)
    return np.array(found)


def regressors(frame, names, winsorize=0.01, rank=False, raw=False):
    """The complete rows, with these columns prepared month by month."""

    def prepared(x):
        if rank:
            x = (x.rank() - 1) / (len(x) - 1)
        else:
            x = x.clip(*np.quantile(x, [winsorize, 1 - winsorize]))
        return x if raw else x / x.std(ddof=0)

    rows = frame.dropna(subset=["later", *names])
    return rows.assign(**{name: rows.groupby("month")[name].transform(prepared) for name in names})
