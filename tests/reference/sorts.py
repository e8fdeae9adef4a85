"""Sorts, turnover and costs, one stock at a time. A period is a dict of stocks' dicts."""

from fractions import Fraction
from itertools import accumulate

import numpy as np
from scipy.stats import rankdata, spearmanr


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
    found = {stock: sum(value > limit for limit in limits) for stock, value in values.items()}
    if len(set(found.values())) > 1:
        return found
    return {stock: sum(value >= limit for limit in limits) for stock, value in values.items()}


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


def netted(parts):
    """{stock: weight} of equal shares in some (low, high) pairs of legs."""
    parts, weights = [part for part in parts if any(part)], {}
    for low, high in parts:
        for sign, leg in (-1, low), (1, high):
            for stock, weight in leg.items():
                weights[stock] = weights.get(stock, 0) + sign * weight / len(parts)
    return weights


def only_in(weights, trading):
    """The weights of these stocks, with each leg scaled back to its sum."""
    kept = {}
    for sign in -1, 1:
        leg = {stock: weight for stock, weight in weights.items() if weight * sign > 0}
        rest = {stock: weight for stock, weight in leg.items() if stock in trading}
        kept |= {stock: w * sum(leg.values()) / sum(rest.values()) for stock, w in rest.items()}
    return kept


def followed(books, returns, holding=1, long_only=False):
    """For each period: the gross return, the positions and the trades.

    A book of None leaves the weights to drift. Under long only, a book's low leg is the universe.
    """
    slots, periods = [], []

    def positions():
        return netted([({}, high) if long_only else (low, high) for low, high in slots])

    for book, later in zip(books, returns, strict=True):
        before = positions()
        if book is not None:
            slots = [*slots, book][-holding:]
        now = positions()
        trades = {s: now.get(s, 0) - before.get(s, 0) for s in {*now, *before}}
        earned = [[earn(leg, later) for leg in slot] for slot in slots]
        slots = [(low[1], high[1]) for low, high in earned]
        legs = [[slot[side][0] for slot in earned if np.isfinite(slot[side][0])] for side in (0, 1)]
        periods.append((np.mean(legs[1]) - np.mean(legs[0]) if all(legs) else np.nan, now, trades))
    return periods


def record(books, returns, spreads, holding=1, long_only=False, owing=True):
    """Rows of gross, traded and cost. `returns` and `spreads` hold a {stock: value} a period.

    With `owing`, trades count only once the positions are built, and wait for a period that earns.
    """
    rows, owed = [], np.zeros(2)
    dates = [t for t, book in enumerate(books) if book is not None]
    first = next((place for place, t in enumerate(dates) if books[t][0]), 0)
    built = [*dates, *[len(books)] * holding][first + holding - 1]
    for t, (gross, _, trades) in enumerate(followed(books, returns, holding, long_only)):
        median = np.median(list(spreads[t].values()))
        for stock, change in trades.items():
            owed += abs(change), abs(change) * spreads[t].get(stock, median) / 2
        counts = not owing or (np.isfinite(gross) and t > built)
        rows.append([gross, *(owed if counts else [np.nan] * 2)])
        if not owing or np.isfinite(gross):
            owed = np.zeros(2)
    return np.array(rows)


def neutral(period, numbers, labels):
    """The period with its signal replaced by the residuals of its ranks."""
    stocks = [
        s for s, row in period.items() if np.isfinite([row[x] for x in ("signal", *numbers)]).all()
    ]
    ranks = [rankdata([period[s][x] for s in stocks]) for x in ("signal", *numbers)]
    dummies = [
        [period[s][x] == label for s in stocks]
        for x in labels
        for label in {period[s][x] for s in stocks}
    ]
    terms = np.column_stack([np.ones(len(stocks)), *ranks[1:], *dummies])
    residuals = ranks[0] - terms @ np.linalg.lstsq(terms, ranks[0])[0] if stocks else []
    found = dict(zip(stocks, np.round(residuals, 6), strict=True))
    return {s: row | {"signal": found.get(s, np.nan)} for s, row in period.items()}


def lagged(periods, lag):
    earlier = [*[{}] * lag, *periods]
    return [
        {s: row | {"signal": then.get(s, {}).get("signal", np.nan)} for s, row in now.items()}
        for then, now in zip(earlier, periods, strict=False)
    ]


def impact(trades, past_returns, volumes, capital):
    """The cost of a month's trades. `past_returns` hold a {stock: return} for each month before."""
    histories = {}
    for month in past_returns[-12:]:
        for stock, value in month.items():
            histories.setdefault(stock, []).append(value)
    sigmas = {s: np.std(x, ddof=1) / 21**0.5 for s, x in histories.items() if len(x) >= 6}
    if not sigmas:
        return np.nan
    sigma, thin = np.median(list(sigmas.values())), np.quantile(list(volumes.values()), 0.1)
    return sum(
        abs(x) * 0.5 * sigmas.get(s, sigma) * np.sqrt(capital * abs(x) / volumes.get(s, thin))
        for s, x in trades.items()
    )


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
