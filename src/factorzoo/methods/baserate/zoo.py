"""A zoo as monthly slopes, with each variable's date of publication and its direction."""

from collections.abc import Collection
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from factorzoo.methods.baserate import variance
from factorzoo.numerics.arrays import Bools, Floats, Ints
from factorzoo.options.base_rate import Estimator

# Slopes that differ by less than this share of their typical size differ only by rounding.
_SAME = 1e-4
_WEIGHTINGS = 3
# About half of an unsigned zoo's mean returns are negative, and far fewer of a signed one's.
_UNSIGNED_SHARE, _FEWEST_NEGATIVE = 1 / 3, 4


@dataclass(frozen=True, eq=False)
class ZooSlopes:
    """Arrays are months × variables from the month `first` on, in % a month.

    Attributes:
        se: The slopes' standard errors; None if only long-short returns are known.
        published: Each variable's month of publication; all NaN if none is known.
        given: Each variable's direction, or NaN if it has to be learnt.
        stocks, shrinkage: For a panel, the size of each regression and its cross-validated factor.
        costs: What each series costs to trade, if any cost is known; 0 where there is none.
        paid: Which series are net of their costs already.
    """

    names: tuple[str, ...]
    first: int
    slope: Floats
    se: Floats | None
    published: Floats
    given: Floats
    stocks: Ints | None = None
    shrinkage: Floats | None = None
    costs: Floats | None = None
    paid: Bools | None = None

    @property
    def last(self) -> int:
        return self.first + len(self.slope) - 1

    @property
    def months(self) -> Ints:
        return np.arange(self.first, self.last + 1)

    @cached_property
    def entry(self) -> Ints:
        """Each variable's first row in the zoo: after publication, or else its first slope."""
        first_slope = np.isfinite(self.slope).argmax(axis=0)
        entry = np.where(np.isnan(self.published), first_slope, self.published + 1 - self.first)
        return entry.astype(np.int64)

    @cached_property
    def in_zoo(self) -> Bools:
        return np.arange(len(self.slope))[:, None] >= self.entry

    def after_publication(self, values: Floats) -> Floats:
        """The values, with NaN in the months before each variable's entry."""
        return np.where(self.in_zoo, values, np.nan)

    def variance(self, estimator: Estimator, cap: float = np.inf) -> Floats:
        """Each month's estimate of the prior variance, in %², kept within ±`cap`."""
        se = np.zeros(1) if self.se is None else self.se
        if estimator == "cv" and self.shrinkage is not None:
            found = variance.cv_variance(self.shrinkage, se)
        elif estimator == "constrained":
            found = variance.constrained_variance(self.slope, se)
        else:
            found = variance.moment_variance(self.slope, se)
        # One extreme stock return can make se², and so the estimate, huge in either direction.
        return np.clip(found, -cap, cap)

    def copies(self) -> dict[int, int]:
        """Each column that repeats another, but perhaps for its sign, with the column it repeats.

        Of variables that are the same, the one that was published first is the original.
        """
        values = np.nan_to_num(self.slope)
        weights = np.random.default_rng(0).normal(size=(_WEIGHTINGS, len(values)))
        # Copies agree in every weighted sum, so few pairs have to be compared month by month.
        sums = np.abs(weights @ values)
        room = _SAME * np.outer(np.abs(weights).sum(axis=1), np.abs(values).mean(axis=0))
        is_original = np.zeros(len(self.names), dtype=bool)
        found = {}
        for column in sorted(np.flatnonzero(sums[0]).tolist(), key=lambda i: (self.entry[i], i)):
            near = np.flatnonzero(is_original)
            for each_sum, its_room in zip(sums, room, strict=True):
                near = near[np.abs(each_sum[near] - each_sum[column]) <= its_room[near]]
            same = [i for i in near.tolist() if _are_same(values[:, i], values[:, column])]
            if same:
                found[column] = same[0]
            else:
                is_original[column] = True
        return dict(sorted(found.items()))

    def without(self, columns: Collection[int]) -> "ZooSlopes":
        kept = [i for i in range(len(self.names)) if i not in columns]
        own = {field.name: getattr(self, field.name) for field in fields(self)}
        arrays: dict[str, Any] = {
            name: x[..., kept] for name, x in own.items() if isinstance(x, np.ndarray)
        }
        return replace(self, names=tuple(self.names[i] for i in kept), **arrays)


def _are_same(one: Floats, other: Floats) -> bool:
    gap = min(np.abs(one - other).max(), np.abs(one + other).max())
    return bool(gap <= _SAME * np.abs(one).mean())


def looks_unsigned(negative: int, series: int) -> bool:
    """Whether so many mean returns are negative that the series are probably high less low."""
    return negative >= max(_FEWEST_NEGATIVE, _UNSIGNED_SHARE * series)
