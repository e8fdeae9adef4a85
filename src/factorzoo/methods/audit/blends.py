"""Recognise trials that are blends of other, unlike trials.

Whoever blends the best trials adds up their luck, and resampling the finished trials cannot show
that. So a blend must beat the luck of the best blend that could have been made of any of them.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from factorzoo.numerics.arrays import Bools, Floats, Ints
from factorzoo.stats import special
from factorzoo.stats.bootstrap import Singles
from factorzoo.stats.corrections import T_HURDLE
from factorzoo.stats.performance import mean_and_sd

# The share of a blend's variance that its parts may leave unexplained, as rounding does.
_ROUNDING = 1e-3
# Parts are sought among trials whose correlation with the blend is below each of these in turn.
# Closer trials are variants of it, or blends of nearly the same parts.
_UNLIKE = (0.6, 0.75, 0.85)
# If b = a + c, then a = b − c too. But at equal volatilities a needs more than this much of b.
_HEAVIEST_PART = 1.15
# They are sought among so many of the trials that are most like it, and of those with most luck.
_CANDIDATES = 250
# With fewer rows than this for each part, unrelated trials would explain it too.
_ROWS_PER_PART = 4
# After so many blends in a row, the search was adaptive, and all that pass are taken for blends.
_MOST_EXAMINED = 10
_MOST_DIMENSIONS = 500
# A combination of trials with less variance than this is out of reach of a blend's light weights.
_LEAST_DIMENSION = 0.1
# An inexact blend's parts are among this share of the trials, those with most luck.
_LUCKIEST = 0.25
# Each one's correlation with it is below this.
_UNLIKE_PART = 0.75
# Trials that merely follow it, each with noise of its own, explain some of it too. True parts leave
# less than this share of what such followers would leave.
_LEFT_BY_PARTS = 0.5


def with_blends_judged(
    returns: Floats, unit: Singles, t: Floats, p: Floats, significance: float
) -> tuple[Floats, Bools]:
    """The p-values, raised for the blends that then fail, and which trials those are.

    `unit` is `likeness.directions(returns)`. Trials that pass are examined from the best down,
    until one stands.
    """
    passing = [trial for trial in np.argsort(-t, kind="stable") if p[trial] <= significance]
    failed, weak = np.zeros(len(t), bool), p > significance
    is_blend = partial(_is_blend, unit, t, weak)
    if not passing or not is_blend(passing[0]) or _is_mean(returns, unit, passing[0]):
        return p, failed
    as_blend = _p_of_any_blend(unit, t)
    for examined, trial in enumerate(passing):
        if as_blend[trial] <= significance:
            break
        if 0 < examined < _MOST_EXAMINED and not is_blend(trial):
            break
        failed[trial] = True
    return np.where(failed, as_blend, p), failed


def _is_mean(returns: Floats, unit: Singles, trial: int) -> bool:
    """Whether it holds all the others equally, by value or by risk, which involves no choice."""
    others = np.arange(len(unit)) != trial
    totals = np.stack([others, others * mean_and_sd(returns)[1]]) @ unit
    correlations = totals @ unit[trial] / np.linalg.norm(totals, axis=1)
    return bool(correlations.max() ** 2 > 1 - _ROUNDING)


def _is_blend(unit: Singles, t: Floats, weak: Bools, trial: int) -> bool:
    """An exact blend of any trials, or an inexact one of `weak` ones, which fail on their own."""
    for candidates, most_parts in _possible_parts(unit, t, trial):
        weights = _exact_weights(unit[list(candidates)], unit[trial], most_parts)
        if weights is not None and np.abs(weights).max() < _HEAVIEST_PART:
            return True
    luckiest = min(round(_LUCKIEST * len(t)), unit.shape[1] // 2, _CANDIDATES)
    ranked = (np.argsort(-score)[: luckiest + 1] for score in (t, np.abs(t)))
    return any(_is_inexact_blend(unit, t, trial, lucky[weak[lucky]]) for lucky in ranked)


def _is_inexact_blend(unit: Singles, t: Floats, trial: int, lucky: Ints) -> bool:
    """Whether it is mostly a sum of `lucky` trials, held the way they won, and owes them its t."""
    rows, likeness = unit.shape[1], np.sign(t) * (unit @ unit[trial])
    lucky = lucky[np.abs(likeness[lucky]) < _UNLIKE_PART]
    parts = unit[lucky] * np.sign(t[lucky, None]).astype(np.float32)
    gram, left = (parts @ parts.T).astype(np.float64), 1.0
    chosen: list[int] = []
    # Chance lets the best of so many unrelated trials explain about this share of what is left.
    by_chance = 2 * np.log(len(lucky) + 1) / rows
    for part, after in _forward(gram, likeness[lucky], rows // _ROWS_PER_PART, long_only=True):
        if left - after < by_chance * left:
            break
        chosen, left = [*chosen, part], after
    if len(chosen) < 2:
        return False
    shared = likeness[lucky[chosen]]
    left = max(left, _ROUNDING) * rows / (rows - len(chosen))
    left_by_followers = 1 / (1 + np.sum(shared**2 / (1 - shared**2)))
    weights = np.linalg.solve(gram[np.ix_(chosen, chosen)], shared)
    own_t = (t[trial] - weights @ np.abs(t[lucky[chosen]])) / np.sqrt(left)
    return bool(left < _LEFT_BY_PARTS * left_by_followers and own_t < T_HURDLE)


def _possible_parts(unit: Singles, t: Floats, trial: int) -> list[tuple[tuple[int, ...], int]]:
    """Sets of trials among which to seek a blend's parts, each with the most parts to take."""
    likeness, rows, sets = np.abs(unit @ unit[trial]), unit.shape[1], []

    def leading(unlike: Ints, score: Floats, count: int) -> set[int]:
        return set(unlike[np.argsort(-score[unlike])[: min(count, _CANDIDATES)]].tolist())

    for limit in _UNLIKE:
        unlike = np.flatnonzero(likeness < limit)
        wide = leading(unlike, likeness, len(t)) | leading(unlike, np.abs(t), len(t))
        sets.append((wide, rows // _ROWS_PER_PART))
        # Among the few best trials there is no choice, so that more of them can be told apart.
        sets += [(leading(unlike, score, rows // 2), rows // 2) for score in (t, np.abs(t))]
    return list(dict.fromkeys((tuple(sorted(x)), min(len(x), most)) for x, most in sets if x))


def _exact_weights(parts: Singles, blend: Singles, steps: int) -> Floats | None:
    """The weights of a few parts that add up to the blend, if forward selection finds such."""
    gram, shared = (parts @ parts.T).astype(np.float64), (parts @ blend).astype(np.float64)
    if len(parts) < len(blend):  # If all of them together fall short, no few will do.
        weights = np.linalg.solve(gram + _ROUNDING**2 * np.eye(len(parts)), shared)
        if 1 - weights @ shared > 2 * _ROUNDING:
            return None
    chosen = []
    for part, unexplained in _forward(gram, shared, steps):
        chosen.append(part)
        if unexplained < _ROUNDING:
            return np.asarray(np.linalg.solve(gram[np.ix_(chosen, chosen)], shared[chosen]), float)
    return None


def _forward(
    gram: Floats, shared: Floats, steps: int, *, long_only: bool = False
) -> Iterator[tuple[int, float]]:
    """Each next part that explains most of a trial, and the share of its variance then left.

    `gram` has the parts' correlations with each other, and `shared` those with the trial.
    """
    # A Cholesky factor grows by a row with each part. The rest is what those parts leave over.
    factor = np.zeros((steps, len(gram)))
    covariance, variance, unexplained = shared.copy(), np.ones(len(gram)), 1.0
    for step in range(min(steps, len(gram))):
        allowed = (variance > _ROUNDING) & (covariance > 0 if long_only else True)
        gains = np.where(allowed, covariance**2 / np.maximum(variance, _ROUNDING), 0)
        part = int(gains.argmax())
        if gains[part] <= 0:
            return
        length = np.sqrt(variance[part])
        factor[step] = (gram[part] - factor[:step, part] @ factor[:step]) / length
        covariance -= factor[step] * covariance[part] / length
        variance -= factor[step] ** 2
        unexplained -= gains[part]
        yield part, unexplained


def _p_of_any_blend(unit: Singles, t: Floats) -> Floats:
    """The chance that some blend of worthless trials reaches each t: Hotelling's test."""
    rows, some = unit.shape[1], unit[:: len(unit) // _MOST_DIMENSIONS + 1]
    spanned = np.linalg.eigvalsh((some @ some.T).astype(np.float64))
    rank = int(np.count_nonzero(spanned > _LEAST_DIMENSION))
    if rank >= rows - 1 or (len(some) < len(unit) and 2 * rank > len(some)):
        return np.ones(len(t))
    return np.asarray(special.fdtrc(rank, rows - rank, t**2 * (rows - rank) / (rank * (rows - 1))))
