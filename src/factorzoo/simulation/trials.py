"""A simulated search over daily backtests, whose true Sharpe ratios are known."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl

_DAYS_A_YEAR = 252
_LAST_DAY = date(2024, 12, 31)


@dataclass(frozen=True, eq=False)
class SimulatedSearch:
    """`trials` is wide: `date`, then returns in decimals. `truth` has name, family and sharpe."""

    trials: pl.DataFrame
    truth: pl.DataFrame


def simulate_search(
    *,
    trials: int = 120,
    days: int = 1260,
    families: int = 12,
    correlation: float = 0.75,
    sharpe: float = 0.0,
    seed: int = 0,
) -> SimulatedSearch:
    """Variants of a few ideas, with fat tails and this correlation within each idea's family.

    The first family has the true yearly Sharpe ratio `sharpe`. All the others are worthless.
    """
    rng = np.random.default_rng(seed)
    family = np.arange(trials) * families // trials
    shocks = rng.standard_t(6, (days, families + trials)) / np.sqrt(6 / 4)
    noise = np.sqrt(correlation) * shocks[:, family]
    noise += np.sqrt(1 - correlation) * shocks[:, families:]
    truth = np.where(family == 0, float(sharpe), 0.0)
    returns = (noise + truth / np.sqrt(_DAYS_A_YEAR)) * rng.uniform(0.004, 0.008, trials)
    names = [f"trial_{i:0{len(str(trials))}d}" for i in range(1, trials + 1)]
    dates = pl.Series("date", np.busday_offset([_LAST_DAY], np.arange(1 - days, 1)))
    return SimulatedSearch(
        pl.DataFrame(returns, names, orient="row").insert_column(0, dates),
        pl.DataFrame({"name": names, "family": family + 1, "sharpe": truth}),
    )
