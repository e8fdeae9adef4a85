"""The selection made again: each year on what was known then, and on bootstrap samples."""

from dataclasses import dataclass

import numpy as np

from factorzoo.methods.backtest.holding import Universe
from factorzoo.methods.backtest.record import Record
from factorzoo.methods.backtest.schedule import Schedule
from factorzoo.methods.backtest.tangency import tangency_weights
from factorzoo.methods.selection.stepwise import NO_PICK, choose
from factorzoo.numerics.arrays import Bools, Floats, Ints
from factorzoo.stats.bootstrap import circular_counts

# A candidate has returns in this share of the months. Its gaps count as 0, as if it were not held.
COVERAGE = 0.8
# Two series are close substitutes from this correlation on: they share half their variance.
CLOSE = 0.7
MOST_PICKS = 100
MONTHS_PER_PICK = 4
_AT_ONCE = 500


@dataclass(frozen=True)
class SelectionRules:
    """What holds for every selection of a run.

    Attributes:
        fixed_start: Whether windows begin at the first row. If not, `window` chooses.
        min_months: The fewest months for a yearly selection.
        max_factors: The user's limit on picks.
    """

    fixed_start: bool
    min_months: int
    max_factors: int | None

    def most(self, months: int) -> int:
        """The most picks. In a large zoo, luck keeps some |t| above 3 until the months run out."""
        return min(self.max_factors or MOST_PICKS, months // MONTHS_PER_PICK)

    def window(self, present: Bools, known: Bools) -> tuple[int, Bools]:
        """The first row, and the candidates, for a selection at the last row of `present`.

        Unless it is fixed, the window opens once half of the known, live series have begun.
        """
        live, first = known & present[-1], 0
        if not self.fixed_start and live.any():
            begun = np.sort(present.argmax(axis=0)[live])
            first = max(min(int(begun[(len(begun) - 1) // 2]), len(present) - self.min_months), 0)
        return first, live & (present[first:].mean(axis=0) >= COVERAGE)


@dataclass(frozen=True)
class YearlyModels:
    """The model of each refit, and what it and the benchmark earned until the next.

    Attributes:
        firsts: The first row of each refit's window.
        candidates: How many series each could choose from.
        picks: Each one's picks, in order.
        records: Of the tangency portfolios of the `selected` model and of the `benchmark` alone.
    """

    schedule: Schedule
    firsts: Ints
    candidates: Ints
    picks: list[Ints]
    records: dict[str, Record]


def select_yearly(
    zoo: Universe, benchmark: Universe, schedule: Schedule, rules: SelectionRules
) -> YearlyModels:
    """Choose at each refit, from the series and the benchmark's factors that were known by then.

    The record begins at the first refit that has a candidate.
    """
    present = np.isfinite(zoo.returns)
    schedule = schedule.after(rules.min_months)
    windows = {row: rules.window(present[: row + 1], zoo.known(row)) for row in schedule.refits}
    schedule = schedule.from_first(np.array([own.any() for _, own in windows.values()], bool))
    lasts = schedule.refits
    firsts = np.array([windows[row][0] for row in lasts], np.int64)
    allowed = np.array([windows[row][1] for row in lasts], bool).reshape(len(lasts), zoo.size)
    factors = benchmark.known_from <= lasts[:, None]

    rows = np.arange(len(present))
    counts = ((firsts[:, None] <= rows) & (rows <= lasts[:, None])).astype(np.float64)
    most = np.array([rules.most(months) for months in lasts + 1 - firsts], np.int64)
    filled = np.nan_to_num(zoo.returns)
    chosen = choose(filled, benchmark.returns, counts, allowed, most, zoo.long_only, factors)
    picks = [own[own != NO_PICK] for own in chosen]

    both = benchmark.beside(zoo)
    selected, alone = np.zeros((2, len(lasts), both.size))
    for at, window in enumerate(zip(firsts, lasts, strict=True)):
        given = np.flatnonzero(factors[at])
        selected[at] = tangency_weights(both, np.r_[given, benchmark.size + picks[at]], *window)
        alone[at] = tangency_weights(both, given, *window)
    records = {"selected": both.hold(schedule, selected), "benchmark": both.hold(schedule, alone)}
    return YearlyModels(schedule, firsts, allowed.sum(axis=1), picks, records)


def pick_shares(
    series: Floats,
    benchmark: Floats,
    picks: int,
    draws: int,
    block: int,
    seed: int,
    long_only: Bools | bool = False,
) -> tuple[Floats, Floats]:
    """For each series, the share of bootstrap samples that pick it, and it or a close substitute.

    A sample may make as many picks as the data did, and no more: resampling adds noise, and the
    longer lists that it would give would flatter every series. Closeness is the size of the
    correlation that the benchmark leaves.
    """
    random, (months, count) = np.random.default_rng(seed), series.shape
    design = np.column_stack([np.ones(months), benchmark])
    hedged = series - design @ (np.linalg.pinv(design) @ series)
    hedged /= np.maximum(np.linalg.norm(hedged, axis=0), np.finfo(float).tiny)
    itself, close = np.zeros(count), np.zeros(count)
    for done in range(0, draws, _AT_ONCE):
        size = min(_AT_ONCE, draws - done)
        counts = circular_counts(random, months, block, size)
        everyone = np.broadcast_to(True, (size, count))
        chosen = choose(series, benchmark, counts, everyone, np.full(size, picks), long_only)
        near = _substitutes(hedged, np.unique(chosen[chosen != NO_PICK]))
        for own in (row[row != NO_PICK] for row in chosen):
            itself[own] += 1
            close[list({other for pick in own for other in near[pick]})] += 1
    return itself / draws, close / draws


def _substitutes(units: Floats, columns: Ints) -> dict[int, list[int]]:
    near = {}
    for at in range(0, len(columns), _AT_ONCE):
        some = columns[at : at + _AT_ONCE]
        for column, correlations in zip(some, units[:, some].T @ units, strict=True):
            near[column] = np.flatnonzero(np.abs(correlations) >= CLOSE).tolist()
    return near
