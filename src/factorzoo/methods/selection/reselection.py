"""The selection made again: each year on what was known then, and on bootstrap samples."""

from dataclasses import dataclass

import numpy as np

from factorzoo.methods.backtest.holding import held_returns, tangency_weights
from factorzoo.methods.selection.stepwise import NO_PICK, choose
from factorzoo.numerics.arrays import Bools, Floats, Ints
from factorzoo.stats.bootstrap import circular_blocks, row_counts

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
        """In a large zoo, luck alone keeps some |t| above 3 until the months run out."""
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
    """The model of each date, and what it and the benchmark earned until the next.

    Attributes:
        rows: The dates of the selections.
        firsts: The first row of each one's window.
        candidates: How many series each could choose from.
        picks: Each one's picks, in order.
        selected: A return for each row of the data, NaN until the first date has passed.
        benchmark: The same, for the benchmark's factors alone.
        missing: How many returns of held series were missing, and counted as 0.
    """

    rows: Ints
    firsts: Ints
    candidates: Ints
    picks: list[Ints]
    selected: Floats
    benchmark: Floats
    missing: int


def select_yearly(
    series: Floats, benchmark: Floats, known_from: Floats, dates: Ints, rules: SelectionRules
) -> YearlyModels:
    """Choose at each of the rows `dates`, and hold the tangency portfolio until the next.

    `known_from` is the row from which each series may be picked, or NaN for never. The record
    begins at the first date that has a candidate.
    """
    present, filled = np.isfinite(series), np.nan_to_num(series)
    dates = dates[dates + 1 >= rules.min_months]
    windows = [rules.window(present[: row + 1], known_from <= row) for row in dates]
    firsts = np.array([first for first, _ in windows], np.int64)
    allowed = np.array([own for _, own in windows], bool).reshape(len(dates), series.shape[1])
    begun = np.logical_or.accumulate(allowed.any(axis=1))
    dates, firsts, allowed = dates[begun], firsts[begun], allowed[begun]

    rows = np.arange(len(series))
    counts = ((firsts[:, None] <= rows) & (rows <= dates[:, None])).astype(np.float64)
    most = np.array([rules.most(months) for months in dates + 1 - firsts], np.int64)
    picks = [own[own != NO_PICK] for own in choose(filled, benchmark, counts, allowed, most)]

    given = benchmark.shape[1]
    both, alone = np.zeros((len(dates), given + series.shape[1])), np.zeros((len(dates), given))
    everything = np.column_stack([benchmark, filled])
    for i, (first, row, own) in enumerate(zip(firsts, dates, picks, strict=True)):
        columns = np.r_[:given, given + own]
        both[i, columns] = tangency_weights(everything[first : row + 1, columns])
        alone[i] = tangency_weights(benchmark[first : row + 1])
    missing = np.nansum(held_returns(~present * 1.0, dates, (both[:, given:] != 0) * 1.0))
    earned = held_returns(everything, dates, both), held_returns(benchmark, dates, alone)
    return YearlyModels(dates, firsts, allowed.sum(axis=1), picks, *earned, int(missing))


def pick_shares(
    series: Floats, benchmark: Floats, picks: int, draws: int, block: int, seed: int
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
        counts = row_counts(np.array([circular_blocks(random, months, block) for _ in range(size)]))
        everyone = np.broadcast_to(True, (size, count))
        chosen = choose(series, benchmark, counts, everyone, np.full(size, picks))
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
