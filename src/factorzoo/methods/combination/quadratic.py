"""The bounded quadratic programme behind the combination.

Its matrix is I + Z′Z, where Z has a row per month. SciPy's `nnls` would need that matrix in full
and free one series per step, which takes minutes for thousands of series. The dual has one unknown
per month however many series there are, and Newton's method solves it exactly in a few steps.
"""

import numpy as np

from factorzoo.numerics.arrays import Floats

_MOST_STEPS = 200
_TOLERANCE = 1e-12


def maximise(gain: Floats, scores: Floats, upper: Floats, guess: Floats | None = None) -> Floats:
    """The v from 0 to `upper` that maximises v′gain − ½v′(I + ZZ′)v. Z is (series, months).

    At the optimum v = clip(gain − Zu), where u = Z′v. That u minimises ½u′u + Σ v(b − ½v), with
    b = gain − Zu, which is convex and piecewise quadratic. `guess` is a v to start from.
    """

    def at(u: Floats) -> tuple[Floats, float]:
        pull = gain - scores @ u
        v = np.clip(pull, 0, upper)
        return v, float(u @ u / 2 + v @ (pull - v / 2))

    u = np.zeros(scores.shape[1]) if guess is None else guess @ scores
    v, value = at(u)
    for _ in range(_MOST_STEPS):
        slope = u - v @ scores
        step = _solve(scores[(v > 0) & (v < upper)], slope)
        fall = float(slope @ step)
        if fall <= _TOLERANCE * value:
            return at(u - step)[0]
        length = 1.0
        while (tried := at(u - length * step))[1] > value - 1e-4 * length * fall:
            length /= 2
        u, (v, value) = u - length * step, tried
    raise ArithmeticError("The portfolio's weights did not converge.")


def _solve(free: Floats, side: Floats) -> Floats:
    """(I + F′F)⁻¹ side, through the smaller of F′F and FF′."""
    series, months = free.shape
    if series >= months:
        return np.asarray(np.linalg.solve(np.eye(months) + free.T @ free, side), np.float64)
    return np.asarray(side - np.linalg.solve(np.eye(series) + free @ free.T, free @ side) @ free)
