"""The series that a backtest may hold, and what weights on them earn."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self

import numpy as np

from factorzoo.methods.backtest.record import Record
from factorzoo.methods.backtest.schedule import Schedule
from factorzoo.numerics.arrays import Bools, Floats, Ints


@dataclass(frozen=True)
class Universe:
    """Series' returns and costs, in % a month, and the rules for holding each.

    Attributes:
        returns: (months, series), with gaps.
        costs: (months, series): each month's trading cost, or NaN where it is not known.
        known_from: The row from whose end each series may be held, or NaN for never.
        either_sign: Whether its sign is for the data to choose, which each refit does afresh.
        long_only: Whether it is net of costs already, so that a short would earn those costs.
    """

    returns: Floats
    costs: Floats
    known_from: Floats
    either_sign: Bools
    long_only: Bools

    @classmethod
    def plain(cls, returns: Floats) -> Self:
        """Series that are signed, have no known costs, and may be held from the start."""
        none = np.zeros(returns.shape[1], bool)
        return cls(returns, np.full(returns.shape, np.nan), np.zeros(len(none)), none, none)

    @property
    def size(self) -> int:
        return len(self.known_from)

    def beside(self, other: "Universe") -> Self:
        """These series, and then the other's."""
        parts = ((getattr(self, each.name), getattr(other, each.name)) for each in fields(self))
        return type(self)(*(np.concatenate(pair, axis=-1) for pair in parts))

    def on(self, rows: Ints) -> Self:
        """Only these rows, which are in order."""
        known_from = np.where(np.isnan(self.known_from), np.nan, rows.searchsorted(self.known_from))
        return replace(
            self, returns=self.returns[rows], costs=self.costs[rows], known_from=known_from
        )

    def known(self, row: int) -> Bools:
        """Which series may be held from the end of this row."""
        return self.known_from <= row

    def signs(self, row: int) -> Floats:
        """The way to hold each series at this row: −1 where its sign is open and it has lost."""
        signs = np.ones(self.size)
        lost = np.nansum(self.returns[: row + 1, self.either_sign], axis=0) < 0
        signs[self.either_sign] = np.where(lost, -1.0, 1.0)
        return signs

    def facing(self, weights: Floats) -> "Universe":
        """The returns that weights of these signs multiply, and the costs that they pay.

        A long-short series is the same either way round. One that is long only is not.
        """
        return self

    @cached_property
    def expected_costs(self) -> Floats:
        """(months, series): the mean of the costs so far, or 0 with none."""
        if np.isnan(self.costs).all():
            return np.zeros(self.costs.shape)
        months = np.maximum(np.isfinite(self.costs).cumsum(axis=0), 1)
        return np.asarray(np.nancumsum(self.costs, axis=0) / months)

    def charged(self, rows: slice) -> Floats:
        """The costs of these rows. A month with no cost pays the mean so far."""
        return np.where(np.isnan(self.costs[rows]), self.expected_costs[rows], self.costs[rows])

    def hold(self, schedule: Schedule, weights: Floats) -> Record:
        """What (refits, series) weights earn until the next refit. NaN weights earn NaN.

        A held series with no return earns 0, since its weight could not have been moved in
        advance. A short pays costs as a long does.
        """
        months = len(self.returns)
        gross, net, exposure = np.full((3, months), np.nan)
        missing = np.zeros(months, np.int64)
        for rows, refit in zip(schedule.holding_periods(months), weights, strict=True):
            if np.isnan(refit).any():
                continue
            held = np.flatnonzero(refit)
            returns, costs = self.returns[rows, held], self.charged(rows)[:, held]
            sizes = np.abs(refit[held])
            gross[rows] = np.nan_to_num(returns) @ refit[held]
            net[rows] = gross[rows] - costs @ sizes
            exposure[rows], missing[rows] = sizes.sum(), np.isnan(returns).sum(axis=1)
        return Record(gross, net, exposure, missing)
