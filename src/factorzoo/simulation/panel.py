"""A stock panel whose true prior variance is known, and moves over time."""

import os
from dataclasses import dataclass

import numpy as np
import polars as pl

from factorzoo.data.files.months import format_months, parse_month
from factorzoo.data.panels.layout import PanelSpec, as_metadata
from factorzoo.errors import require
from factorzoo.numerics.arrays import Floats
from factorzoo.options.table import DEFAULTS

_CYCLE_MONTHS = 180
_SLOPE_PERSISTENCE = 0.3
_CHARACTERISTIC_PERSISTENCE = 0.9
_MARKET_MEAN, _MARKET_SD = 0.6, 4.5


@dataclass(frozen=True, eq=False)
class SimulatedPanel:
    """A panel with the truth behind it.

    Attributes:
        panel: `id`, `month`, `ret` (decimals) and the characteristics, with same-month timing.
        catalog: `name`, `published` and `direction` of each characteristic.
        truth: `month` and `variance`: the mean square of the true slopes' distribution, in %².
    """

    panel: pl.DataFrame
    catalog: pl.DataFrame
    truth: pl.DataFrame

    def write_parquet(self, path: str | os.PathLike[str]) -> None:
        """Write the panel with its timing and catalog, so that `base-rate` needs no options."""
        spec = PanelSpec("id", "month", "ret", "same-month")
        self.panel.write_parquet(os.fspath(path), metadata=as_metadata(spec, self.catalog))


def simulate_panel(
    *,
    seed: int = DEFAULTS["seed"],
    stocks: int = 400,
    variables: int = 40,
    months: int = 360,
    first_month: str = "1995-01",
    variance: float = 0.6,
    swing: float = 0.8,
    lasting_share: float = 0.02,
    noise: float = 8.0,
    missing: float = 0.05,
) -> SimulatedPanel:
    """Simulate returns that load on last month's characteristics with random slopes.

    Args:
        seed: The same seed gives the same panel.
        stocks: How many stocks there are in every month.
        variables: How many characteristics. Half are published in the first month, and the
            others over the first half of the sample.
        months: The length of the panel.
        first_month: Where it starts.
        variance: The prior variance of the true slopes, in %², over a whole cycle; 0 is pure noise.
        swing: The variance follows a 15-year cycle between 1 − swing and 1 + swing times that.
        lasting_share: The part of the variance that lasts, in the catalog's direction.
        noise: The standard deviation of a stock's own return, in % a month.
        missing: The share of characteristics' values that are missing.
    """
    require(
        min(stocks, variables, months) >= 2, "Simulate at least 2 stocks, variables and months."
    )
    require(min(variance, noise) >= 0, "The variance and the noise cannot be negative.")
    shares = (swing, lasting_share, missing)
    require(0 <= min(shares) <= max(shares) <= 1, "swing, lasting_share and missing lie in [0, 1].")
    rng = np.random.default_rng(seed)
    calendar = parse_month(first_month, "first_month", year_means=1) + np.arange(months)
    lasting = rng.normal(0, np.sqrt(lasting_share * variance), variables)
    cycle = 1 + swing * np.sin(2 * np.pi * np.arange(months) / _CYCLE_MONTHS)
    passing = (1 - lasting_share) * variance * cycle
    shocks = _persistent(rng, (months, variables), _SLOPE_PERSISTENCE)
    slopes = lasting + np.sqrt(passing)[:, None] * shocks

    values = _persistent(rng, (months + 1, variables, stocks), _CHARACTERISTIC_PERSISTENCE)
    returns = rng.normal(_MARKET_MEAN, _MARKET_SD, (months, 1))
    returns = returns + np.einsum("tv,tvn->tn", slopes, values[:-1])
    returns += noise * rng.standard_normal((months, stocks))
    seen = values[1:].astype(np.float32)
    seen[rng.random(seen.shape, dtype=np.float32) < missing] = np.nan

    names = [f"signal_{i + 1:0{len(str(variables))}d}" for i in range(variables)]
    panel = pl.DataFrame(
        [
            pl.Series("id", np.tile(np.arange(1, stocks + 1), months)),
            format_months(calendar.repeat(stocks)),
            pl.Series("ret", returns.ravel() / 100),
            *(pl.Series(x, seen[:, i].ravel(), nan_to_null=True) for i, x in enumerate(names)),
        ]
    )
    published = np.linspace(-months / 2, months / 2, variables).clip(0).astype(np.int64)
    catalog = pl.DataFrame(
        {
            "name": names,
            "published": format_months(calendar[published]),
            "direction": np.where(lasting < 0, -1, 1),
        }
    )
    truth = {"month": format_months(calendar), "variance": lasting_share * variance + passing}
    return SimulatedPanel(panel, catalog, pl.DataFrame(truth))


def _persistent(rng: np.random.Generator, shape: tuple[int, ...], persistence: float) -> Floats:
    """Standard normal draws that follow an AR(1) along the first axis."""
    draws = rng.standard_normal(shape)
    for t in range(1, shape[0]):
        draws[t] = persistence * draws[t - 1] + np.sqrt(1 - persistence**2) * draws[t]
    return draws
