"""The selection on all months, with the series' names."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import NamedTuple, Self

import numpy as np

from factorzoo.commands.common.inputs import factors_for
from factorzoo.commands.common.record import implausible
from factorzoo.data.files.months import format_span
from factorzoo.data.series.returns import Returns
from factorzoo.errors import require
from factorzoo.methods.selection.reselection import COVERAGE, SelectionRules
from factorzoo.methods.selection.stepwise import SelectionPath, select_path
from factorzoo.methods.verdicts.plausibility import too_good, too_good_hedged
from factorzoo.numerics.arrays import Bools, Floats, Ints
from factorzoo.stats.grs import Span, span
from factorzoo.stats.performance import yearly

_BOOTSTRAPS, _BLOCK_MONTHS = 200, 12
# Real anomalies hedge one another well, as reversal does industry momentum, so a pick that is
# hedged with the earlier ones may have this many times the Sharpe ratio of the best on its own.
_HEDGING_ALLOWANCE = 2


class Resampling(NamedTuple):
    bootstraps: int
    block_months: int
    seed: int

    @classmethod
    def of(cls, months: int, bootstraps: int | None, block_months: int | None, seed: int) -> Self:
        block = block_months or min(_BLOCK_MONTHS, months // 10)
        require(
            block <= months // 4,
            f"With {months} months, blocks of {block} would give much the same sample every time. "
            f"Use --block-months {months // 4} or less.",
        )
        return cls(bootstraps or _BOOTSTRAPS, block, seed)


@dataclass(frozen=True)
class Hindsight:
    """The model that all months would have chosen.

    Attributes:
        zoo: Every series, over all the months of the run.
        base: The benchmark, over the same months.
        first: The row at which this selection's window opens.
        candidates: Which series could be picked.
        returns: The candidates over that window, in %, with gaps as 0.
        benchmark: The benchmark over that window, in %.
    """

    zoo: Returns
    base: Returns
    first: int
    candidates: Bools
    returns: Floats
    benchmark: Floats
    path: SelectionPath

    @classmethod
    def of(cls, zoo: Returns, base: Returns, rules: SelectionRules) -> Self:
        first, candidates = rules.window(np.isfinite(zoo.values), np.ones(len(zoo.names), bool))
        own = zoo.window(zoo.first + first, zoo.last)
        require(
            candidates.any(),
            f"{zoo.label}: no series has returns in the last month and in {COVERAGE:.0%} of "
            f"{format_span(own.first, own.last)}. Choose other months with --start and --end.",
        )
        returns, benchmark = np.nan_to_num(own.percent[:, candidates]), factors_for(own, base)
        path = select_path(returns, benchmark, rules.most(len(returns)))
        return cls(zoo, base, first, candidates, returns, benchmark, path)

    @property
    def columns(self) -> Ints:
        """The picks' places in the zoo."""
        return np.flatnonzero(self.candidates)[self.path.picks]

    @cached_property
    def everything(self) -> Span:
        return span(np.column_stack([self.benchmark, self.returns]))

    @property
    def picked(self) -> Returns | None:
        """The picks as they were given, gaps and all."""
        names = [self.zoo.names[column] for column in self.columns]
        own = self.zoo.select(names) if names else None
        return own and own.window(own.first + self.first, own.last)

    @property
    def model(self) -> Returns:
        """The benchmark and the picks. Gaps are 0, but a pick is missing until it begins."""
        values = self.zoo.values[:, self.columns]
        begun = np.logical_or.accumulate(np.isfinite(values), axis=0)
        values = np.column_stack([self.base.values, np.where(begun, np.nan_to_num(values), np.nan)])
        taken = {name.casefold() for name in self.base.names}
        picks = (self.zoo.names[column] for column in self.columns)
        names = (*self.base.names, *(n + " (zoo)" * (n.casefold() in taken) for n in picks))
        return Returns(names, self.zoo.first + self.first, values[self.first :])

    def suspects(self, yearly_picks: Sequence[Ints]) -> tuple[str, ...]:
        """The picks of any year whose returns, as given or hedged, are too good to be true."""
        ever = np.concatenate([self.columns, *yearly_picks])
        suspect = np.zeros(len(self.zoo.names), bool)
        suspect[ever] = implausible(self.zoo.values[:, ever])
        hedged = yearly(np.sqrt(np.diff(self.path.squared_sharpe)))
        suspect[self.columns] |= too_good(hedged / _HEDGING_ALLOWANCE, len(self.returns))
        if self.columns.size:
            suspect[self.columns] |= too_good_hedged(
                self.returns[:, self.path.picks], self.benchmark
            )
        return tuple(compress(self.zoo.names, suspect))
