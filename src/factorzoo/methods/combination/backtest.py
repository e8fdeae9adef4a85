"""The combination through time: the weights of each refit, and what they earned."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from factorzoo.methods.backtest.holding import Universe
from factorzoo.methods.backtest.record import Record, Sharpe
from factorzoo.methods.backtest.schedule import Schedule
from factorzoo.methods.combination.rule import CombinationRules, Refit
from factorzoo.numerics.arrays import Floats

# Each series takes a whole backtest of its own, so a larger zoo gets no `gains`.
MOST_SERIES_FOR_GAINS = 30


@dataclass(frozen=True)
class Combination:
    """The rule's backtest, which begins once any series has qualified.

    Attributes:
        weights: (refits, series) for the strategies `combined`, which is the rule, and `equal`.
            A weight is negative where a series whose sign is open was held in reverse.
    """

    universe: Universe
    rules: CombinationRules
    schedule: Schedule
    weights: dict[str, Floats]

    @classmethod
    def of(cls, universe: Universe, schedule: Schedule, rules: CombinationRules) -> Self:
        combined, equal = np.zeros((2, len(schedule.refits), universe.size))
        for at, row in enumerate(schedule.refits):
            refit = Refit.at(universe, row, rules.min_months)
            sizes = refit.weights(rules.target_volatility, rules.max_weight)
            combined[at, refit.columns] = refit.signs * sizes
            equal[at, refit.columns] = refit.signs / max(len(refit.columns), 1)
        schedule = schedule.from_first(np.count_nonzero(equal, axis=1) > 0)
        skipped = len(equal) - len(schedule.refits)
        weights = {"combined": combined[skipped:], "equal": equal[skipped:]}
        return cls(universe, rules, schedule, weights)

    def records(self) -> dict[str, Record]:
        return {name: self.universe.hold(self.schedule, own) for name, own in self.weights.items()}

    def gains(self) -> Floats:
        """(series, 2): how far the Sharpe ratio falls had a series never existed, and the error."""
        universe, rules, held = self.universe, self.rules, self.weights["combined"]
        gains = np.full((universe.size, 2), np.nan)
        if universe.size > MOST_SERIES_FOR_GAINS:
            return gains
        refits = [Refit.at(universe, row, rules.min_months) for row in self.schedule.refits]
        whole = universe.hold(self.schedule, held)
        for column in np.flatnonzero(held.any(axis=0)).tolist():
            weights = np.zeros_like(held)
            for own, refit in zip(weights, refits, strict=True):
                sizes = refit.without(column).weights(rules.target_volatility, rules.max_weight)
                own[refit.columns] = refit.signs * sizes
            fewer = universe.hold(self.schedule, weights)
            gains[column] = Sharpe.of(whole.net[whole.rows], fewer.net[whole.rows])
        return gains


def earned_by_series(universe: Universe, weights: Floats, first: int) -> Floats:
    """The sum of what each series added after costs, at these weights, from row `first` on."""
    universe = universe.facing(weights)
    gross = np.nansum(universe.returns[first:], axis=0) * weights
    return np.asarray(gross - universe.charged(slice(first, None)).sum(axis=0) * np.abs(weights))
