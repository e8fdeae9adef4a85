"""Stepwise selection of factors (Swade, Hanauer, Lohre and Blitz), on many samples at once.

A series raises a model's squared Sharpe ratio by α²/σ², its alpha over its residual volatility,
squared. So no candidate is refitted: each pick is made orthogonal to the model, and one matrix
product takes it out of every series' α and σ². A sample is a count for each month, which makes
the yearly windows, or the bootstrap's draws, the rows of that same product.
"""

from dataclasses import dataclass

import numpy as np

from factorzoo.numerics.arrays import SINGULAR, Bools, Floats, Ints
from factorzoo.stats.corrections import T_HURDLE

NO_PICK = -1
# A factor that keeps less of its mean square than this is made orthogonal a second time.
_LITTLE = 1e-3
# Each step reads every return once for a batch of samples, so large batches are quicker.
_CELLS_AT_ONCE = 10_000_000
# Samples that have stopped are dropped once less than this share goes on, as that takes a copy.
_WORTH_THINNING = 0.7


class Residuals:
    """What a growing model leaves of each series. Arrays are (samples, series).

    Moments have the divisor T, the sample's months. Returns must have no gaps. The model can grow
    to `room` factors.
    """

    def __init__(self, series: Floats, counts: Floats, room: int) -> None:
        self.series, months = series, counts.sum(axis=1)
        self.spare_months = months - 1
        self.shares = counts / months[:, None]
        self.alpha, squares = self.shares @ series, self.shares @ series**2
        self.variance = squares - self.alpha**2
        self.floor = SINGULAR * squares
        self.squared_sharpe = np.zeros(len(counts))
        self.size = 0
        # The model's factors, made uncorrelated and of unit variance, and their means.
        self._basis = np.empty((len(counts), room, len(series)))
        self._means = np.zeros((len(counts), room))

    def add(self, factor: Floats) -> None:
        """Add one factor to each sample's model: (samples, months), or (months,) for all."""
        basis, means = self._basis[:, : self.size], self._means[:, : self.size]
        mean = np.vecdot(self.shares, factor)
        own = factor - mean[:, None]
        weighted = self.shares * own
        squares = np.vecdot(weighted, own) + mean**2
        for _ in range(2):
            loadings = (basis @ weighted[:, :, None])[:, :, 0]
            own -= (loadings[:, None, :] @ basis)[:, 0]
            mean = mean - np.vecdot(loadings, means)
            np.multiply(self.shares, own, out=weighted)
            variance = np.vecdot(weighted, own)
            # Where little is left, much of it is rounding, which a second pass removes.
            if (variance > _LITTLE * squares).all():
                break
        is_new = variance > SINGULAR * squares
        self.spare_months = self.spare_months - is_new
        scale = 1 / np.sqrt(np.where(is_new, variance, np.inf))
        mean = mean * scale
        np.multiply(own, scale[:, None], out=self._basis[:, self.size])
        self._means[:, self.size] = mean
        self.size += 1
        exposure = weighted @ self.series
        exposure *= scale[:, None]
        self.alpha = self.alpha - exposure * mean[:, None]
        self.variance -= np.square(exposure, out=exposure)
        self.squared_sharpe = self.squared_sharpe + mean**2

    def keep(self, samples: Bools) -> None:
        """Go on with these samples only."""
        self.shares, self.spare_months = self.shares[samples], self.spare_months[samples]
        self.alpha, self.variance = self.alpha[samples], self.variance[samples]
        self.floor, self.squared_sharpe = self.floor[samples], self.squared_sharpe[samples]
        basis, self._means = self._basis[samples, : self.size], self._means[samples]
        self._basis = self._basis[: len(basis)]
        self._basis[:, : self.size] = basis

    @property
    def distinct(self) -> Bools:
        """Whether a series is more than a combination of the model's factors."""
        return np.asarray(self.variance > self.floor)

    @property
    def t(self) -> Floats:
        """The alphas' ordinary t-statistics: t² = α²/σ² × (T − K − 1) / (1 + SR²). 0 if none."""
        scale = np.maximum(self.spare_months, 0) / (1 + self.squared_sharpe)
        t = np.divide(scale[:, None], np.where(self.distinct, self.variance, np.inf))
        return np.asarray(np.multiply(np.sqrt(t, out=t), self.alpha, out=t))


def _strength(t: Floats, long_only: Bools | bool) -> Floats:
    """The size of a t-statistic. A negative one is of no use in a series that cannot be shorted."""
    return np.maximum(t, np.where(long_only, 0.0, -t)) if np.any(long_only) else np.abs(t)


def choose(
    series: Floats,
    benchmark: Floats,
    counts: Floats,
    allowed: Bools,
    most: Ints,
    long_only: Bools | bool = False,
    factors: Bools | None = None,
) -> Ints:
    """(samples, steps): each sample's picks in order, then `NO_PICK`.

    Each step adds the series that most raises the squared Sharpe ratio, until none has an alpha
    with |t| above 3.

    Args:
        series: (months, series), with no gaps.
        benchmark: (months, factors), with no gaps.
        counts: (samples, months): how often each month counts.
        allowed: (samples, series): the candidates.
        most: (samples,): the most picks.
        long_only: (series,): those that need a positive alpha.
        factors: (samples, factors): those of the benchmark that each sample has. By default, all.
    """
    if factors is None:
        factors = np.ones((len(counts), benchmark.shape[1]), bool)
    picks = np.full((len(counts), int(most.max(initial=0))), NO_PICK)
    cells = series.shape[1] + len(series) * (benchmark.shape[1] + picks.shape[1])
    at_once = max(1, _CELLS_AT_ONCE // cells)
    for at in range(0, len(counts), at_once):
        part = slice(at, at + at_once)
        residuals = Residuals(series, counts[part], benchmark.shape[1] + picks.shape[1])
        for factor, has_it in zip(benchmark.T, factors[part].T, strict=True):
            residuals.add(factor if has_it.all() else np.outer(has_it, factor))
        samples = np.arange(len(counts))[part]
        going = np.ones(len(samples), bool)
        for step in range(picks.shape[1]):
            size = _strength(residuals.t, long_only)
            size[~allowed[samples]] = 0.0
            best = size.argmax(axis=1)
            going &= (size.max(axis=1) > T_HURDLE) & (step < most[samples])
            picks[samples[going], step] = best[going]
            going &= step + 1 < most[samples]
            if not going.any():
                break
            if going.mean() < _WORTH_THINNING:
                residuals.keep(going)
                samples, best, going = samples[going], best[going], going[going]
            residuals.add(series.T[best])
    return picks


@dataclass(frozen=True)
class SelectionPath:
    """One sample's selection. Row 0 is the benchmark, and row i the model after i picks.

    Attributes:
        picks: The chosen columns, in order.
        squared_sharpe: Per month, with the divisor T − 1.
        alpha: (picks + 1, series).
        t: (picks + 1, series): 0 for a series that the model holds or reproduces.
        significant: (picks + 1, series): the alphas that would justify another pick.
    """

    picks: Ints
    squared_sharpe: Floats
    alpha: Floats
    t: Floats
    significant: Bools


def select_path(
    series: Floats, benchmark: Floats, most: int, long_only: Bools | bool = False
) -> SelectionPath:
    """Choose on all months, and keep every step's alphas."""
    months = len(series)
    residuals = Residuals(series, np.ones((1, months)), benchmark.shape[1] + most)
    for factor in benchmark.T:
        residuals.add(factor)
    picks: list[int] = []
    steps = []
    while True:
        t = residuals.t[0]
        strength = _strength(t, long_only)
        squared_sharpe = residuals.squared_sharpe[0] * (months - 1) / months
        steps.append((squared_sharpe, residuals.alpha[0], t, strength > T_HURDLE))
        best = int(strength.argmax())
        if strength[best] <= T_HURDLE or len(picks) == most:
            return SelectionPath(
                np.array(picks, np.int64), *map(np.array, zip(*steps, strict=True))
            )
        picks.append(best)
        residuals.add(series[:, best])


def stand_ins(series: Floats, benchmark: Floats, path: SelectionPath) -> Ints:
    """For each series, the step (from 0) of the pick that carries most of its benchmark alpha.

    That alpha is the final model's plus Σ βⱼαⱼ, over the picks' own benchmark alphas αⱼ, so the
    order of the picks plays no part. There must be a pick.
    """
    factors = np.column_stack([series[:, path.picks], benchmark])
    loadings = np.linalg.pinv(factors - factors.mean(axis=0))[: len(path.picks)] @ series
    alpha = path.alpha[0]
    return np.asarray((loadings * alpha[path.picks, None] * np.sign(alpha)).argmax(axis=0))
