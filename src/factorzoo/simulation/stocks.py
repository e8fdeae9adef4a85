"""A stock panel with sizes, sectors and spreads, and three signals whose worth is known."""

import numpy as np
import polars as pl

from factorzoo.data.files.months import format_months, parse_month
from factorzoo.numerics.arrays import Floats
from factorzoo.options.table import DEFAULTS

_SECTORS = ("energy", "finance", "health", "industry", "retail", "technology")
# Each signal's monthly autocorrelation, and the mean and volatility of its slope in % a month.
_SIGNALS = {"slow": (0.97, 0.4, 0.6), "fast": (0.0, 0.3, 0.6), "noise": (0.8, 0.0, 0.6)}
_TYPICAL_SPREAD = 0.008


def simulate_stocks(
    *,
    seed: int = DEFAULTS["seed"],
    stocks: int = 350,
    months: int = 300,
    first_month: str = "2000-01",
) -> pl.DataFrame:
    """Simulate a panel with same-month timing, in which some stocks list late or vanish early.

    The signal `slow` predicts returns and trades little. `fast` predicts them as well, but is new
    each month, so the spreads take more than it earns. `noise` predicts nothing.

    Returns:
        The columns id, month, ret (decimals), size, sector, spread, slow, fast and noise.

    Example:
        >>> simulate_stocks(stocks=50, months=12).columns[-3:]
        ['slow', 'fast', 'noise']
    """
    rng, shape = np.random.default_rng(seed), (months, stocks)

    def persistent(correlation: float) -> Floats:
        values = rng.normal(size=shape)
        for t in range(1, months):
            values[t] = correlation * values[t - 1] + np.sqrt(1 - correlation**2) * values[t]
        return values

    sector, bigness = rng.integers(len(_SECTORS), size=stocks), persistent(0.995)
    percent = (
        rng.normal(0.7, 4.5, (months, 1)) + rng.normal(0, 2, (months, len(_SECTORS)))[:, sector]
    )
    percent += rng.normal(size=shape) * 8 * np.exp(-0.15 * bigness)
    signals = {name: persistent(correlation) for name, (correlation, _, _) in _SIGNALS.items()}
    for name, (_, mean, volatility) in _SIGNALS.items():
        shocks = rng.normal(0, volatility, (months - 1, 1))
        percent[1:] += (mean + shocks - shocks.mean()) * signals[name][:-1]
    month = np.arange(months)[:, None]
    start, stop = np.sort(rng.integers(-3 * months, 4 * months, (2, stocks)), axis=0)
    whole = (start >= months) | (stop < 0)
    period, stock = np.nonzero(whole | ((month >= start) & (month <= stop)))
    numbers = {
        "ret": np.maximum(percent / 100, -0.95),
        "size": 1000 * np.exp(1.5 * bigness),
        "spread": _TYPICAL_SPREAD * np.exp(-0.5 * bigness + rng.normal(0, 0.2, shape)),
        **signals,
    }
    columns = {
        "id": stock + 1,
        "month": format_months(parse_month(first_month, "first_month") + period),
        "sector": pl.Series(_SECTORS).gather(sector[stock]),
        **{name: values[period, stock].round(5) for name, values in numbers.items()},
    }
    return pl.DataFrame(columns).select("id", "month", "ret", "size", "sector", "spread", *_SIGNALS)
