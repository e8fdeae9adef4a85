"""Whether a zoo spans a signal: a stepwise regression that adds only what clearly helps."""

import numpy as np

from factorzoo.numerics.arrays import SINGULAR, Bools, Floats

COVERAGE = 0.8
USUAL_STEPS = 10


def covering(signal: Floats, zoo: Floats) -> Bools:
    """The series that have returns in enough of the signal's months to be compared with it."""
    return np.asarray(np.isfinite(zoo[np.isfinite(signal)]).mean(axis=0) >= COVERAGE)


def spanning_series(signal: Floats, factors: Floats, zoo: Floats) -> list[int]:
    """The columns of `zoo` that explain the signal beyond the factors, in the order added.

    Each step adds the series that cuts the squared residuals most, while the gain in likelihood
    is more than luck would give the best of so many: −n·log(1 − partial R²) > log n + 2 log N.
    It takes up to ten, unless more go on to halve what those ten leave, as for a broad mix of the
    zoo. The inputs hold no NaN.
    """
    months, count = zoo.shape
    columns = np.column_stack([signal, zoo])
    floor = SINGULAR * (columns**2).sum(axis=0)
    basis = np.linalg.qr(np.column_stack([np.ones(months), factors]))[0]
    columns = columns - basis @ (basis.T @ columns)
    chosen: list[int] = []
    left = []
    while count:
        squares = np.einsum("tn,tn->n", columns, columns)
        left.append(squares[0])
        if squares[0] <= floor[0] or len(chosen) >= max(USUAL_STEPS, months // 4):
            break
        squares[squares <= floor] = np.inf
        explained = (columns[:, 0] @ columns[:, 1:]) ** 2 / (squares[0] * squares[1:])
        best = int(explained.argmax())
        gain = -months * np.log(max(1 - explained[best], SINGULAR))
        if gain <= np.log(months) + 2 * np.log(count):
            break
        chosen.append(best)
        unit = columns[:, best + 1] / np.sqrt(squares[best + 1])
        columns -= np.outer(unit, unit @ columns)
    broad = len(chosen) > USUAL_STEPS and left[-1] < left[USUAL_STEPS] / 2
    return chosen if broad else chosen[:USUAL_STEPS]
