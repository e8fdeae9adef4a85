"""A simulated zoo whose true alphas are known, with about the size and correlation of JKP's."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from factorzoo.data.files.months import format_months, month_number
from factorzoo.data.series.returns import Returns

_LAST_MONTH = month_number(2024, 12)
_FACTOR_MEANS = np.array([0.7, 0.1, 0.2, 0.35, 0.25, 0.5]) / 100
_FACTOR_SDS = np.array([4.5, 3.0, 3.1, 2.5, 2.1, 4.5]) / 100
_THEMES = 13
_NEAR_COPY_SHARE = 0.12
_CANDIDATE_MONTHS = 300
_CANDIDATE_SD = 0.025


@dataclass(frozen=True, eq=False)
class SimulatedZoo:
    """Wide tables of returns in decimals, a catalog, and the truth in % a month.

    The candidate is one more series, outside the zoo, that covers the last 25 years.
    """

    zoo: pl.DataFrame
    benchmark: pl.DataFrame
    catalog: pl.DataFrame
    truth: pl.DataFrame
    candidate: pl.DataFrame
    candidate_mean: float


def simulate_zoo(
    *,
    anomalies: int = 153,
    months: int = 480,
    factors: int = 6,
    alpha_share: float = 0.35,
    seed: int = 0,
) -> SimulatedZoo:
    """Anomalies load on the benchmark and on their theme; some nearly copy a neighbour.

    `alpha_share` of them have a constant alpha of 2 to 5 standard errors, the rest exactly none.
    """
    rng = np.random.default_rng(seed)
    means, sds = np.resize(_FACTOR_MEANS, factors), np.resize(_FACTOR_SDS, factors)
    common = rng.normal(size=(months, 1)) * rng.uniform(-0.5, 0.5, factors)
    benchmark = means + sds * 0.95 * (common + rng.normal(size=(months, factors)))

    theme = np.sort(rng.integers(_THEMES, size=anomalies))
    style = rng.normal(0.04, 0.18, (_THEMES, factors))
    betas = style[theme] + rng.normal(0, 0.08, (anomalies, factors))
    shared = rng.uniform(0.4, 0.85, anomalies)
    noise = rng.normal(size=(months, _THEMES))[:, theme] * shared
    noise += rng.normal(size=(months, anomalies)) * np.sqrt(1 - shared**2)
    residual_sd = rng.uniform(0.01, 0.025, anomalies)
    strength = rng.uniform(2, 5, anomalies) * (rng.random(anomalies) < alpha_share)
    alpha = strength * residual_sd / np.sqrt(months)
    returns = alpha + benchmark @ betas.T + noise * residual_sd
    for copy in np.flatnonzero(rng.random(anomalies - 1) < _NEAR_COPY_SHARE) + 1:
        own = rng.normal(0, rng.uniform(0.002, 0.008), months)
        returns[:, copy] = returns[:, copy - 1] + own
        alpha[copy], betas[copy], theme[copy] = alpha[copy - 1], betas[copy - 1], theme[copy - 1]

    first = _LAST_MONTH - months + 1
    names = tuple(f"sim_{i:0{len(str(anomalies))}d}" for i in range(1, anomalies + 1))
    sample_end = first + rng.integers(months // 4, 3 * months // 4, anomalies)
    catalog = {
        "name": names,
        "theme": [f"Theme {chr(ord('A') + i)}" for i in theme],
        "sample_start": format_months(np.full(anomalies, first)),
        "sample_end": format_months(sample_end),
        "published": format_months(sample_end + rng.integers(12, 48, anomalies)),
    }
    truth = {"name": names, "alpha": 100 * alpha, "mean": 100 * (alpha + betas @ means)}

    length, candidate_mean = min(months, _CANDIDATE_MONTHS), 0.003
    # Nobody presents a weak result, so the candidate is a lucky draw: the best of ten.
    draws = rng.normal(candidate_mean, _CANDIDATE_SD, (length, 10))
    candidate = draws[:, [draws.mean(axis=0).argmax()]]
    factor_names = tuple(f"F{i}" for i in range(1, factors + 1))
    return SimulatedZoo(
        Returns(names, first, returns).to_frame(),
        Returns(factor_names, first, benchmark).to_frame(),
        pl.DataFrame(catalog),
        pl.DataFrame(truth),
        Returns(("new_signal",), _LAST_MONTH - length + 1, candidate).to_frame(),
        100 * candidate_mean,
    )
