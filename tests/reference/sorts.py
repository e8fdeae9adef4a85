"""Sorts, turnover and costs, one stock at a time. A period is a dict of stocks' dicts."""

from fractions import Fraction
from itertools import accumulate

import numpy as np
from scipy.stats import spearmanr


def portfolios(values, parts, setters=None):
    """{stock: portfolio} from {stock: value}, in exact arithmetic."""
    distinct = sorted(set(values.values()))
    if len(distinct) <= len(parts):
        return {stock: distinct.index(value) for stock, value in values.items()}
    basis = sorted(Fraction(v) for s, v in values.items() if setters is None or s in setters)
    if len(basis) < len(parts):
        return {}
    limits = []
    for total in list(accumulate(parts))[:-1]:
        at, rest = divmod(Fraction(total, sum(parts)) * (len(basis) - 1), 1)
        limits.append(basis[at] + rest * (basis[at + 1] - basis[at]))
    return {stock: sum(value > limit for limit in limits) for stock, value in values.items()}


def universe(period, weighted):
    return {
        stock: row["signal"]
        for stock, row in period.items()
        if np.isfinite(row["signal"]) and (not weighted or row["size"] > 0)
    }


def weighed(period, stocks, weighted):
    sizes = {stock: period[stock]["size"] if weighted else 1.0 for stock in stocks}
    return {stock: size / sum(sizes.values()) for stock, size in sizes.items()}


def legs(period, parts, weighted=False, subset=False, min_stocks=30):
    """The weights of the low and the high leg; both are empty if there is no sort."""
    values = universe(period, weighted)
    setters = {stock for stock in values if period[stock]["nyse"]} if subset else None
    found = portfolios(values, parts, setters) if len(values) >= min_stocks else {}
    if len(set(found.values())) < 2:
        return {}, {}
    ends = min(found.values()), max(found.values())
    return [weighed(period, [s for s in found if found[s] == end], weighted) for end in ends]


def banded(periods, parts, wider, weighted=False, subset=False):
    books, held = [], ({}, {})
    for period in periods:
        entry, stay = (legs(period, sizes, weighted, subset) for sizes in (parts, wider))
        held = [
            {*entry[side], *(s for s in held[side] if s in stay[side] and s not in entry[1 - side])}
            if entry[side]
            else ()
            for side in (0, 1)
        ]
        books.append([weighed(period, stocks, weighted) for stocks in held])
    return books


def earn(weights, returns):
    """A leg's return, and its weights at the period's end."""
    known = {stock: weight for stock, weight in weights.items() if stock in returns}
    if not known:
        return np.nan, weights
    mean = sum(weight * returns[stock] for stock, weight in known.items()) / sum(known.values())
    return mean, {s: w * (1 + returns.get(s, mean)) / (1 + mean) for s, w in weights.items()}


def track(books, returns, spreads, holding=1):
    """Rows of gross, traded and cost. `returns` and `spreads` hold a {stock: value} a period."""
    rows, slots, owed = [], [({}, {})] * holding, np.zeros(2)
    first = next((t for t, book in enumerate(books) if book[0]), 0)
    for t, (low, high) in enumerate(books):
        old_low, old_high = slots[t % holding]
        median = np.median(list(spreads[t].values()))
        for stock in {*low, *high, *old_low, *old_high}:
            new = high.get(stock, 0) - low.get(stock, 0)
            change = abs(new - old_high.get(stock, 0) + old_low.get(stock, 0))
            owed += change, change * spreads[t].get(stock, median) / 2
        slots[t % holding] = low, high
        earned = [[earn(leg, returns[t]) for leg in slot] for slot in slots]
        slots = [(short[1], long[1]) for short, long in earned]
        gross = [long[0] - short[0] for short, long in earned if np.isfinite(long[0] - short[0])]
        if not gross:
            rows.append([np.nan] * 3)
            continue
        trades = owed / len(gross) if t >= first + holding else [np.nan] * 2
        rows.append([np.mean(gross), *trades])
        owed = np.zeros(2)
    return np.array(rows)


def ic(values, returns):
    pairs = np.array(
        [(value, returns[stock]) for stock, value in values.items() if stock in returns]
    )
    varies = len(pairs) > 2 and np.ptp(pairs, axis=0).all()
    return spearmanr(*pairs.T).statistic if varies else np.nan


def over(returns, start, horizon):
    """{stock: return over several periods}. One that vanishes keeps what it had earned."""
    span = returns[start : start + horizon]
    if len(span) < horizon:
        return {}
    return {stock: np.prod([1 + later.get(stock, 0) for later in span]) - 1 for stock in span[0]}
