"""The selection on all months at once."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from factorzoo.methods.backtest.holding import Universe
from factorzoo.methods.selection.reselection import SelectionRules
from factorzoo.methods.selection.stepwise import SelectionPath, select_path
from factorzoo.methods.verdicts.plausibility import too_good, too_good_hedged
from factorzoo.numerics.arrays import Bools, Floats, Ints
from factorzoo.stats.grs import Span, grs_test, span
from factorzoo.stats.performance import yearly

# Real anomalies hedge one another well, as reversal does industry momentum, so a pick that is
# hedged with the earlier ones may have this many times the Sharpe ratio of the best on its own.
_HEDGING_ALLOWANCE = 2


class Step(NamedTuple):
    """How a model prices the other candidates."""

    squared_sharpe: float
    grs: float
    p_grs: float
    alphas_left: int
    mean_abs_alpha: float


@dataclass(frozen=True)
class Hindsight:
    """The model that all months would have chosen.

    Attributes:
        first: The row at which this selection's window opens.
        candidates: Which series of the zoo could be picked.
        returns: The candidates over that window, in %, with gaps as 0.
        benchmark: The benchmark over that window, in %.
    """

    zoo: Universe
    first: int
    candidates: Bools
    returns: Floats
    benchmark: Floats
    path: SelectionPath

    @classmethod
    def of(
        cls, zoo: Universe, benchmark: Floats, first: int, candidates: Bools, rules: SelectionRules
    ) -> Self:
        returns, factors = np.nan_to_num(zoo.returns[first:, candidates]), benchmark[first:]
        path = select_path(returns, factors, rules.most(len(returns)), zoo.long_only[candidates])
        return cls(zoo, first, candidates, returns, factors, path)

    @property
    def columns(self) -> Ints:
        """The picks' places in the zoo."""
        return np.flatnonzero(self.candidates)[self.path.picks]

    @cached_property
    def _everything(self) -> Span:
        return span(np.column_stack([self.benchmark, self.returns]))

    def step(self, picks: int) -> Step:
        """Of the model with so many picks."""
        squared_sharpe = float(self.path.squared_sharpe[picks])
        model = Span(squared_sharpe, self.benchmark.shape[1] + picks)
        others = np.abs(np.delete(self.path.alpha[picks], self.path.picks[:picks]))
        return Step(
            squared_sharpe,
            *grs_test(model, self._everything, len(self.returns)),
            int(self.path.significant[picks].sum()),
            float(others.mean()) if others.size else np.nan,
        )

    def first_leak(self) -> Bools:
        """Which series, if any, is the first pick that is too good to be true once it is hedged.

        Later picks may look as good only because they hedge that one.
        """
        leak = np.zeros(self.zoo.size, bool)
        if self.columns.size:
            added = yearly(np.sqrt(np.diff(self.path.squared_sharpe)))
            # An alpha's error grows with the model's own Sharpe ratio, which many picks inflate.
            months = len(self.returns) / (1 + self.path.squared_sharpe[:-1])
            implausible = too_good(added / _HEDGING_ALLOWANCE, months)
            implausible |= too_good_hedged(self.returns[:, self.path.picks], self.benchmark)
            leak[self.columns[implausible][:1]] = True
        return leak
