"""How each series moves with each factor, on the same dates and a few periods apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from factorzoo.numerics.arrays import Floats

_CELLS_AT_ONCE = 200_000
LEAST_ROWS = 24
# The places on a `Comovement`'s first axis.
BEFORE, SAME, AFTER = 0, 1, 2


class Bound(NamedTuple):
    """A correlation that is higher for short series, since chance carries them further.

    It is `floor` plus `errors` standard errors, on the scale of Fisher's z.
    """

    floor: float
    errors: float

    def at(self, count: Floats) -> Floats:
        return np.asarray(np.tanh(self.floor + self.errors / np.sqrt(count)))


@dataclass(frozen=True, eq=False)
class Comovement:
    """Of each series (rows) with each factor (columns), over the dates that both have.

    The first axis is the factor's date: `slip` periods before the series', the same, and after.
    `error` is the intercept's standard error.
    """

    count: Floats
    correlation: Floats
    slope: Floats
    intercept: Floats
    error: Floats
    slip: int

    @classmethod
    def of(cls, series: Floats, factors: Floats) -> "Comovement":
        """Measure how series follow factors. `factors` has `slip` more rows at each end."""
        return cls.at_slips(series, factors, [(len(factors) - len(series)) // 2])[0]

    @classmethod
    def at_slips(cls, series: Floats, factors: Floats, slips: Sequence[int]) -> list["Comovement"]:
        """The same for several slips, in one pass. `factors` has room for the largest."""
        shifts = sorted({0, *slips, *(-slip for slip in slips)})
        shifted = np.hstack([factors[max(slips) + by :][: len(series)] for by in shifts])
        has, f = np.isfinite(shifted), np.nan_to_num(shifted)
        powers, k = np.hstack([has, f, f * f]), f.shape[1]
        width, sums = _CELLS_AT_ONCE // len(series) + 1, []
        for at in range(0, series.shape[1], width):
            x = series.T[at : at + width]
            present = np.isfinite(x)
            if present.all():
                of_factors = np.broadcast_to(powers.sum(axis=0), (len(x), 3 * k))
            else:
                x, of_factors = np.where(present, x, 0), present @ powers
            sums.append(np.hstack([of_factors, x @ powers[:, : 2 * k], (x * x) @ powers[:, :k]]))
        parts = np.vstack(sums).reshape(series.shape[1], 6, len(shifts), -1).transpose(1, 2, 0, 3)
        n, sum_f, sum_ff, sum_x, sum_xf, sum_xx = parts
        with np.errstate(all="ignore"):
            joint = sum_xf - sum_x * sum_f / n
            of_x, of_f = sum_xx - sum_x**2 / n, sum_ff - sum_f**2 / n
            usable = (n >= LEAST_ROWS) & (of_x > 1e-9 * sum_xx) & (of_f > 1e-9 * sum_ff)
            correlation = np.where(usable, joint / np.sqrt(of_x * of_f), 0)
            slope, n = np.where(usable, joint / of_f, 0), np.maximum(n, 1)
            error = np.sqrt(np.abs(of_x - slope * joint)) / n
        intercept = (sum_x - slope * sum_f) / n
        places = {slip: [shifts.index(by) for by in (-slip, 0, slip)] for slip in slips}
        return [
            cls(n[at], correlation[at], slope[at], intercept[at], error[at], slip)
            for slip, at in places.items()
        ]
