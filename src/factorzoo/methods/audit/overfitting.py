"""The probability of backtest overfitting (Bailey, Borwein, López de Prado and Zhu)."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from factorzoo.numerics.arrays import Bools, Floats, Ints
from factorzoo.stats.blocks import column_blocks

BLOCKS = 16
# A trial competes in a split only if it has this many returns on each side.
_FEWEST_PERIODS = 12
# Copies of a trial differ by rounding, which must not rank them.
_TIE = 1e-9


@dataclass(frozen=True)
class Halves:
    """For each half of the blocks in which trials competed: its winner and how that one did.

    Sharpe ratios are per period. `rank` is the winner's place in the other half, from 0 to 1.
    """

    winner: Ints
    in_sample: Floats
    out_of_sample: Floats
    rank: Floats

    @property
    def overfit(self) -> Bools:
        return self.rank < 0.5


def compare_halves(returns: Floats) -> Halves:
    """Choose the best trial in each of the 12,870 halves, and rank it in the other half."""
    blocks = np.array_split(returns, BLOCKS)
    counts, totals, squares = np.stack([_sums(rows) for rows in blocks], axis=1)
    if (counts == counts[:, :1]).all():  # One column then stands for all the trials.
        counts = counts[:, :1]
    sums = counts, totals, squares
    # The halves that hold the first block; their complements are all the others.
    chosen = [(0, *rest) for rest in combinations(range(1, BLOCKS), BLOCKS // 2 - 1)]
    halves = np.zeros((len(chosen), BLOCKS))
    np.put_along_axis(halves, np.array(chosen), 1.0, axis=1)
    parts = []
    for batch in column_blocks(8 * returns.shape[1], len(halves)):
        one, other = ([side @ x for x in sums] for side in (halves[batch], 1 - halves[batch]))
        competing = np.minimum(one[0], other[0]) >= _FEWEST_PERIODS
        first, second = _sharpe(*one), _sharpe(*other)
        parts += [_judged(first, second, one[0], competing)]
        parts += [_judged(second, first, other[0], competing)]
    return Halves(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def _sums(rows: Floats) -> Floats:
    values = np.nan_to_num(rows)
    return np.stack([np.isfinite(rows).sum(axis=0), values.sum(axis=0), (values**2).sum(axis=0)])


def _sharpe(count: Floats, total: Floats, squares: Floats) -> Floats:
    """0 for a trial that did not move."""
    with np.errstate(divide="ignore", invalid="ignore"):
        spread = squares - total * total * (1 / count)
        moved = spread > 1e-12 * squares
        sharpe = total / np.sqrt(spread) * (np.sqrt(count - 1) / count)
    sharpe[~moved] = 0.0
    return sharpe


def _judged(
    inside: Floats, outside: Floats, periods: Floats, competing: Bools
) -> tuple[Ints, Floats, Floats, Floats]:
    t, everyone = inside * np.sqrt(periods), competing.all()
    winner = (t if everyone else np.where(competing, t, -np.inf)).argmax(axis=1)
    rows = np.arange(len(winner))
    result = outside[rows, winner]
    rivals = outside if everyone else np.where(competing, outside, np.nan)
    below = (rivals < result[:, None] - _TIE).sum(axis=1, dtype=np.int32)
    above = (rivals > result[:, None] + _TIE).sum(axis=1, dtype=np.int32)
    competitors = outside.shape[1] if everyone else competing.sum(axis=1)
    rank = 0.5 + (below - above) / (2 * (competitors + 1))
    contested = below + above > 0
    return winner[contested], inside[rows, winner][contested], result[contested], rank[contested]
