"""Ordinary return series of many kinds, each with the declaration that its user would make."""

import numpy as np
import polars as pl
from scipy.signal import lfilter

from factorzoo import Source

TOTAL, DECIMAL, PERCENT = {"returns": "total"}, {"units": "decimal"}, {"units": "percent"}


class Draw:
    """One file's dates and shocks, of a random size, with a benchmark on the same dates."""

    def __init__(self, seed, step):
        self.rng = rng = np.random.default_rng(seed)
        daily = step in ("1d", "weekday")
        self.rows = rng.integers(250, 1200) if daily else rng.integers(36, 400)
        self.columns = rng.choice([1, 2, 5, 12, 30])
        self.per_month = {"1mo": 1, "1w": 4.3, "weekday": 21, "1d": 30}[step]
        start = np.datetime64("1975-01") + rng.integers(200)
        periods = np.arange(self.rows)
        self.dates = {
            "1mo": (start + periods).astype("M8[D]"),
            "1w": np.busday_offset(start, periods, "forward", "Fri"),
            "weekday": np.busday_offset(start, periods, "forward"),
            "1d": start.astype("M8[D]") + periods,
        }[step]
        self.time = periods[:, None] / self.rows
        self.market = self.fat(0.045)[:, :1] + 0.005 / self.per_month
        self.rate = (0.003 + 0.001 * np.tanh(self.slow(0.995)[:, :1])) / self.per_month

    def fat(self, volatility, freedom=5):
        shocks = self.rng.standard_t(freedom, (self.rows, self.columns))
        return shocks * volatility * np.sqrt((freedom - 2) / freedom / self.per_month)

    def slow(self, rho):
        return smoothed(self.rng.normal(size=(self.rows + 200, self.columns)), rho)[200:]

    def each(self, low, high):
        return self.rng.uniform(low, high, self.columns)

    def chance(self, share):
        return self.rng.random((self.rows, self.columns)) < share

    def frame(self, columns):
        return pl.DataFrame({"date": self.dates, **columns})


def smoothed(shocks, rho):
    return lfilter([(1 - rho**2) ** 0.5], [1, -rho], shocks, axis=0)


def losing_at_most_all(log_returns):
    return np.expm1(log_returns)


# The step of its dates, its returns, and what its user would declare.
KINDS = {
    "anomalies": ("1mo", lambda d: 0.004 + d.fat(0.03) + d.each(-0.3, 0.3) * d.market, {}),
    "anomalies in percent": ("1mo", lambda d: 100 * (0.004 + d.fat(0.03)), PERCENT),
    "anomalies that start late": (
        "1mo", lambda d: np.where(d.time >= d.each(0, 0.5), d.fat(0.03), np.nan), {}),
    "anomalies that crash": (
        "1mo", lambda d: np.where(d.chance(0.01), -d.each(0.3, 0.7), 0.008 + d.fat(0.03)), {}),
    "variants of one idea": (
        "1mo", lambda d: 0.003 + d.fat(0.02)[:, :1] + 0.1 * d.market + d.fat(0.005), {}),
    "weekly sorts": ("1w", lambda d: d.fat(0.03), {}),
    "daily factors": ("weekday", lambda d: d.fat(0.02, 4) * np.exp(0.5 * d.slow(0.98)), {}),
    "daily with holidays": ("weekday", lambda d: np.where(d.chance(0.06), np.nan, d.fat(0.03)), {}),
    "stock funds": ("1mo", lambda d: d.rate + d.each(0.7, 1.3) * d.market + d.fat(0.015), TOTAL),
    "hedge funds": (
        "1mo", lambda d: d.rate + 0.002 + 0.2 * d.market + smoothed(d.fat(0.012, 4), 0.4), TOTAL),
    "property funds": ("1mo", lambda d: 0.006 + smoothed(d.fat(0.01), 0.7), TOTAL),
    "bond funds": ("1mo", lambda d: d.rate + d.fat(0.01)[:, :1] + d.fat(0.002), TOTAL),
    "short bonds in percent": ("1mo", lambda d: 100 * (d.rate + d.fat(0.0015)), TOTAL | PERCENT),
    "money funds": ("1mo", lambda d: d.rate + d.fat(0.0001), TOTAL),
    "calm spreads in percent": ("1mo", lambda d: 100 * d.fat(0.0007), PERCENT),
    "currencies": ("weekday", lambda d: d.fat(0.025, 4), {}),
    "currencies that leave a peg": (
        "1mo", lambda d: d.fat(0.03) * np.where(d.time < d.each(-0.5, 0.8), 0.01, 1), {}),
    "pegs in percent": (
        "1mo", lambda d: d.fat(3) * np.where(d.time < d.each(-0.5, 0.8), 0.01, 1), PERCENT),
    "commodities": ("1mo", lambda d: losing_at_most_all(d.fat(0.09)), {}),
    "coins by day": ("1d", lambda d: losing_at_most_all(d.fat(0.25, 3)), DECIMAL),
    "coins by month": ("1mo", lambda d: losing_at_most_all(d.fat(0.35)), DECIMAL),
    "bought options": ("1mo", lambda d: np.maximum(d.fat(2.5), 0) - 1, DECIMAL),
    "sold puts": ("1mo", lambda d: 0.01 + np.minimum(d.fat(0.05, 3) + 0.04, 0) + d.fat(0.002), {}),
    "far puts that crash once": (
        "1mo", lambda d: np.where(d.chance(0.004), -0.02, 0.0003 + d.fat(0.0004)), {}),
    "covered calls": ("1mo", lambda d: np.minimum(d.fat(0.05), 0.02) + 0.01, {}),
    "timing rules": ("1mo", lambda d: d.fat(0.04) * (d.slow(0.9) > 0), {"zeros": "returns"}),
    "timing rules in bills": (
        "1mo", lambda d: d.rate + d.fat(0.04) * (d.slow(0.9) > 0), TOTAL),
    "daily timing rules": ("weekday", lambda d: d.fat(0.04) * (d.slow(0.98) > 0), {}),
    "rules that seldom trade": (
        "weekday", lambda d: d.fat(0.04) * d.chance(d.each(0.005, 0.05)), {}),
    "thin markets with wild early years": (
        "1mo",
        lambda d: losing_at_most_all(d.fat(0.015, 3) * np.where(d.time < 0.08, d.each(3, 12), 1)),
        {},
    ),
    "markets with one wild month": (
        "1mo", lambda d: np.where(d.time == d.time[2], -d.each(0.35, 0.55), d.fat(0.015)), {}),
}  # fmt: skip


def drawn(kind, seed):
    """Returns of this kind, rounded as exports are."""
    step, make, _ = KINDS[kind]
    draw = Draw(seed, step)
    return draw, make(draw).round(draw.rng.choice([4, 5, 6, 15]))


def ordinary(kind, seed):
    """A file of this kind, and a benchmark for every other one."""
    (draw, values), declared = drawn(kind, seed), KINDS[kind][2]
    series = draw.frame({f"s{i}": column for i, column in enumerate(values.T)})
    benchmark = draw.frame({"Mkt-RF": draw.market[:, 0], "RF": draw.rate[:, 0]})
    return Source(series, **declared), benchmark if seed % 2 or "returns" in declared else None
