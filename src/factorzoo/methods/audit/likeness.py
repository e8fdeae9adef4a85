"""How alike a search's trials are. Returns are (periods, trials), with NaN where missing."""

import numpy as np

from factorzoo.methods.audit.deflation import expected_best
from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.stats.blocks import column_blocks
from factorzoo.stats.bootstrap import Singles
from factorzoo.stats.performance import mean_and_sd

CLUSTER_CORRELATION = 0.5
# In a short sample, a correlation must also be this many standard errors from 0.
_CLEAR_OF_CHANCE = 4.0
_DRAWS = 1000
# The simulation cannot tell this share of the trials from all of them.
_NEARLY_ALL = 0.9


def directions(returns: Floats) -> Singles:
    """(trials, periods), of length 1. Their products are the correlations of the trials' means."""
    unit = np.empty(returns.shape[::-1], np.float32)
    for block in column_blocks(*returns.shape):
        centred = np.nan_to_num(returns[:, block] - mean_and_sd(returns[:, block])[0])
        unit[block] = (centred / np.linalg.norm(centred, axis=0)).T
    return unit


def effective_trials(unit: Singles, seed: int) -> float:
    """The number of independent trials in which luck would find as good a winner, on average."""
    trials, periods = unit.shape
    shocks = np.random.default_rng(seed).standard_normal((periods, _DRAWS), np.float32)
    best, worst = np.full(_DRAWS, -np.inf), np.full(_DRAWS, np.inf)
    for block in column_blocks(max(periods, _DRAWS), trials):
        luck = unit[block] @ shocks
        best, worst = np.maximum(best, luck.max(axis=0)), np.minimum(worst, luck.min(axis=0))
    # By symmetry the worst is a second draw of the best, and what all trials share cancels.
    reached = np.mean(best - worst) / 2
    counts = np.geomspace(1, trials, 100)
    count = float(np.interp(reached, [expected_best(count) for count in counts], counts))
    return float(trials) if count > _NEARLY_ALL * trials else round(count, 2)


def clusters(unit: Singles, order: Ints) -> tuple[Ints, Floats]:
    """Each trial's leader, and its correlation with that leader.

    Trials are taken in `order`. Each joins the leader that it is most correlated with, if that is
    by `CLUSTER_CORRELATION` or more, and else leads a cluster of its own.
    """
    trials, periods = unit.shape
    least = max(CLUSTER_CORRELATION, _CLEAR_OF_CHANCE / np.sqrt(periods))
    leader, correlation = np.arange(trials), np.ones(trials)
    leaders, count = np.empty(trials, np.int64), 0
    leading = np.empty_like(unit)
    for block in column_blocks(max(periods, trials), trials):
        members, earlier = order[block], count
        rows = unit[members]
        with_earlier, within = rows @ leading[:earlier].T, rows @ rows.T
        new: list[int] = []
        for place, trial in enumerate(members):
            likeness = np.concatenate([with_earlier[place], within[place, new]])
            if likeness.max(initial=0) >= least:
                leader[trial], correlation[trial] = leaders[likeness.argmax()], likeness.max()
            else:
                leaders[count], leading[count] = trial, rows[place]
                new.append(place)
                count += 1
    return leader, np.minimum(correlation, 1)


def numbered_clusters(unit: Singles, t: Floats) -> tuple[Ints, Floats]:
    """Each trial's cluster, numbered from 1 by t, and its correlation with that one's leader."""
    order = np.argsort(-t, kind="stable")
    leader, correlation = clusters(unit, order)
    return np.unique(np.argsort(order)[leader], return_inverse=True)[1] + 1, correlation


class EarlierTrials:
    """The trials of a search so far, among which a new one finds its like in one product."""

    def __init__(self, periods: int) -> None:
        self._names: list[str] = []
        self._unit = np.empty((1, periods), np.float32)

    def add(self, name: str, returns: Floats) -> None:
        if len(self._names) == len(self._unit):
            self._unit = np.concatenate([self._unit, np.empty_like(self._unit)])
        self._unit[len(self._names)] = directions(returns[:, None])[0]
        self._names.append(name)

    def most_like(self, returns: Floats) -> tuple[str | None, float]:
        """The trial with the largest correlation of either sign, and that correlation."""
        if not self._names:
            return None, np.nan
        correlations = self._unit[: len(self._names)] @ directions(returns[:, None])[0]
        nearest = int(np.abs(correlations).argmax())
        return self._names[nearest], round(float(correlations[nearest]), 5)
