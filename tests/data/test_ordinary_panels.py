"""Ordinary stock panels of many kinds are read: at most 1% of each kind may be refused."""

import os

import numpy as np
import polars as pl
import pytest

from factorzoo.data.panels.layout import PanelSpec
from factorzoo.errors import InputError
from tests.data.opening import open_formation

# Below 100 draws, none may be refused. Set the variable to measure the rates.
DRAWS = int(os.environ.get("FACTORZOO_PANEL_DRAWS", 5))
PERIODS, STOCKS = SHAPE = 120, 50


def moves(rng, volatility, tails=4):
    """Returns with a market, fat tails, and stocks and periods that differ in volatility."""
    scale = volatility * rng.lognormal(0, 0.3, STOCKS) * rng.lognormal(0, 0.2, (PERIODS, 1))
    own = scale * rng.standard_t(tails, SHAPE) * np.sqrt(1 - 2 / tails)
    return np.expm1((own + rng.normal(0, volatility / 2, (PERIODS, 1))).clip(-4, 3))


def with_jumps(rng, returns, chance, low, high):
    return np.where(rng.random(SHAPE) < chance, rng.uniform(low, high, SHAPE), returns)


def on_ticks(rng, start, volatility):
    cents = np.maximum(np.round(start * (1 + moves(rng, volatility)).cumprod(axis=0)), 1)
    return np.diff(cents, axis=0, prepend=cents[:1]) / np.vstack([cents[:1], cents[:-1]])


def thin(rng):
    wild = np.arange(PERIODS)[:, None] < PERIODS / 4
    returns = np.where(wild, moves(rng, 0.35), moves(rng, 0.07))
    return np.where(rng.random(SHAPE) < 0.3, 0, returns)


def ending(rng, returns, low, high):
    """Half of the stocks end with one jump."""
    age = np.arange(PERIODS)[:, None] - rng.integers(5, 2 * PERIODS, STOCKS)
    return np.where(age > 0, np.nan, np.where(age == 0, rng.uniform(low, high, SHAPE), returns))


def short_lived(rng):
    age = np.arange(PERIODS)[:, None] - rng.integers(0, PERIODS, STOCKS)
    return np.where((age >= 0) & (age < 12), moves(rng, 0.15), np.nan)


def market_crash(rng):
    returns = moves(rng, 0.05)
    returns[PERIODS // 2] = (1 + returns[PERIODS // 2]) / 2 - 1
    return returns


RETURNS = {
    "large stocks": ("M", lambda rng: moves(rng, 0.07)),
    "large stocks, daily": ("D", lambda rng: moves(rng, 0.015)),
    "weekly stocks": ("W", lambda rng: moves(rng, 0.04)),
    "small stocks": ("M", lambda rng: moves(rng, 0.2, tails=3)),
    "penny stocks": ("M", lambda rng: on_ticks(rng, 5, 0.25)),
    "penny stocks, daily": ("D", lambda rng: on_ticks(rng, 2, 0.08)),
    "crypto": ("M", lambda rng: moves(rng, 0.4)),
    "crypto, daily": ("D", lambda rng: moves(rng, 0.08, tails=3)),
    "bonds": ("M", lambda rng: 0.003 + moves(rng, 0.012)),
    "bonds, daily": ("D", lambda rng: moves(rng, 0.002)),
    "currencies": ("M", lambda rng: with_jumps(rng, moves(rng, 0.025), 0.002, -0.6, -0.1)),
    "a thin market with wild early years": ("M", thin),
    "crashes": ("M", lambda rng: with_jumps(rng, moves(rng, 0.09), 0.01, -0.9, -0.3)),
    "crashes, daily": ("D", lambda rng: with_jumps(rng, moves(rng, 0.02), 0.003, -0.8, -0.25)),
    "a crash of the market": ("M", market_crash),
    "bids": ("D", lambda rng: with_jumps(rng, moves(rng, 0.02), 0.003, 0.2, 1.2)),
    "takeovers": ("M", lambda rng: ending(rng, moves(rng, 0.08), 0.2, 1.0)),
    "delistings at half": ("M", lambda rng: ending(rng, moves(rng, 0.08), -0.5, -0.5)),
    "short-lived stocks": ("M", short_lived),
    "price limits": ("D", lambda rng: moves(rng, 0.05).clip(-0.1, 0.1)),
    "rounded returns": ("M", lambda rng: moves(rng, 0.08).round(2)),
}
# These are made from returns, so no table of prices has them.
ONLY_AS_RETURNS = {
    "clipped returns": ("M", lambda rng: moves(rng, 0.18).clip(-0.5, 0.5)),
    "returns less the market": ("M", lambda rng: (x := moves(rng, 0.06)) - x.mean(1)[:, None]),
}
SIGNALS = {
    "a flag": lambda rng, past: rng.random(SHAPE) < 0.1,
    "a score from 0 to 9": lambda rng, past: rng.binomial(9, 0.6, SHAPE),
    "a score from -9 to 9": lambda rng, past: rng.normal(0, 5, SHAPE).round().clip(-9, 9),
    "a score clipped at 99": lambda rng, past: rng.normal(0, 60, SHAPE).round().clip(-99, 99),
    "a ratio clipped at 999": lambda rng, past: (300 * rng.standard_t(2, SHAPE)).clip(-999, 999),
    "percentiles": lambda rng, past: rng.integers(1, 100, SHAPE),
    "counts": lambda rng, past: rng.geometric(0.02, SHAPE),
    "mostly zeros": lambda rng, past: -rng.exponential(1, SHAPE) * (rng.random(SHAPE) < 0.08),
    "market values": lambda rng, past: np.exp(5 + past.cumsum(axis=0)).round(),
    "the last return": lambda rng, past: past,
}


def read(rng, unit, returns, signal, layout):
    """Open the panel, and read its signal."""
    dates = {
        "M": (np.datetime64("2001-02") + np.arange(PERIODS)).astype("M8[D]") - 1,
        "W": np.datetime64("2001-01-05") + 7 * np.arange(PERIODS),
        "D": np.busday_offset("2001-01-02", np.arange(PERIODS)),
    }[unit]
    names, values = [f"S{i}" for i in range(STOCKS)], signal(rng, np.nan_to_num(returns))
    keys = {"date": dates.repeat(STOCKS), "id": names * PERIODS}
    frame = pl.DataFrame({**keys, "x": values.ravel().astype(float), "ret": returns.ravel()})
    spec = PanelSpec(timing="same-month")
    if layout == "prices":
        levels = np.where(np.isnan(returns), np.nan, 20 * np.nancumprod(1 + returns, axis=0))
        prices = pl.DataFrame(levels, names, orient="row").with_columns(date=dates)
        frame, spec = frame.drop("ret"), PanelSpec(prices=prices)
    open_formation(frame, spec).signal("x")


def assert_seldom_refused(unit, returns, signal, layout):
    refusals = []
    for seed in range(DRAWS):
        rng = np.random.default_rng(seed)
        try:
            read(rng, unit, returns(rng), signal, layout)
        except InputError as error:
            refusals.append(str(error))
    print(f"{len(refusals)} of {DRAWS} were refused")
    assert len(refusals) <= DRAWS // 100, refusals[0]


@pytest.mark.parametrize(
    ("kind", "layout"),
    [*((x, "returns") for x in RETURNS | ONLY_AS_RETURNS), *((x, "prices") for x in RETURNS)],
)
def test_ordinary_returns_and_prices_are_read(kind, layout):
    assert_seldom_refused(*(RETURNS | ONLY_AS_RETURNS)[kind], SIGNALS["percentiles"], layout)


@pytest.mark.parametrize("kind", SIGNALS)
def test_ordinary_signals_are_read(kind):
    assert_seldom_refused(*RETURNS["large stocks"], SIGNALS[kind], "returns")
