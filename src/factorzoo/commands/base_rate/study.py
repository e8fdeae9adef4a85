"""A fitted model with its calendar, and the two shapes of table that are cut from it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from factorzoo.commands.base_rate.estimates import Estimates
from factorzoo.commands.base_rate.settings import BaseRateOptions
from factorzoo.methods.baserate.model import Forecasts
from factorzoo.methods.baserate.strategies import Earnings, HeldVariables
from factorzoo.numerics.arrays import Bools, Floats


@dataclass(frozen=True, eq=False)
class Study:
    """What all the exhibits share. Rows count months from `estimates.first`."""

    estimates: Estimates
    settings: BaseRateOptions
    model: Forecasts

    @property
    def months(self) -> int:
        return len(self.model.slope)

    @property
    def labels(self) -> pl.Series:
        return self.estimates.labels

    @cached_property
    def returns(self) -> Floats:
        return self.model.returns(self.settings.scale)

    @cached_property
    def holdings(self) -> dict[str, HeldVariables]:
        return self.model.holdings(self.settings.rule)

    @cached_property
    def earnings(self) -> dict[str, Earnings]:
        return self.model.earnings(self.settings.rule)

    @cached_property
    def eligible(self) -> Bools:
        """Which variables are in the zoo with a forecast and a direction, next month included."""
        return np.isfinite(self.model.forecast * self.model.direction)

    @cached_property
    def reported(self) -> Bools:
        """The months from `start` on."""
        return (self.labels[:-1] >= (self.settings.start or "")).to_numpy()

    @cached_property
    def compared(self) -> Bools:
        """The months over which strategies are judged: those in which all of them exist."""
        shared = self.reported & self.holdings["adjusted"].exists[:-1]
        return shared if shared.any() else self.reported & self.holdings["benchmark"].exists[:-1]

    @cached_property
    def prior_variance(self) -> Floats:
        """The pooled forecast in the reported months, and NaN in the others."""
        return np.where(self.reported, self.model.prior.pooled[:-1], np.nan)

    @cached_property
    def mean_prior_variance(self) -> float:
        """The constant prior. It is a mean over the whole sample, so using it looks ahead."""
        known = self.model.prior.pooled[:-1][np.isfinite(self.model.prior.pooled[:-1])]
        return float(known.mean()) if len(known) else np.nan

    def from_first(self, exists: Bools) -> Bools:
        """The reported months from the first in which something exists; later gaps stay."""
        return (exists[: self.months].cumsum() > 0) & self.reported

    def by_month(self, rows: Bools, **columns: NDArray[Any]) -> pl.DataFrame:
        """A table of the chosen months."""
        at = np.flatnonzero(rows)
        series = (_series(name, values[at]) for name, values in columns.items())
        return pl.DataFrame([self.labels.gather(at), *series])


def by_cell(estimates: Estimates, cells: Bools, **columns: NDArray[Any]) -> pl.DataFrame:
    """A long table of the chosen months and variables."""
    places = pl.Series(cells.ravel()).arg_true()
    names = pl.Series("name", estimates.names, pl.String)
    keys = estimates.labels.gather(places // len(names)), names.gather(places % len(names))
    return pl.DataFrame([*keys, *(at_cells(name, x, cells) for name, x in columns.items())])


def at_cells(name: str, values: NDArray[Any], cells: Bools) -> pl.Series:
    return _series(name, values[: len(cells)][cells[: len(values)]])


def _series(name: str, values: NDArray[Any]) -> pl.Series:
    return pl.Series(name, values, nan_to_null=True)


def from_rows(rows: Iterable[Mapping[str, Any]], **schema: Any) -> pl.DataFrame:
    """A small table with fixed columns, even when it has no rows. NaN becomes null."""
    return pl.DataFrame(list(rows), schema).fill_nan(None)
