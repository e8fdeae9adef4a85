"""Whether a zoo spans a signal: a stepwise regression that adds only what clearly helps."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from factorzoo.methods.verdicts.hurdle import SIGNIFICANT_T, ruled_out
from factorzoo.numerics.arrays import SINGULAR, Bools, Floats, Ints
from factorzoo.stats.alphas import MIN_MONTHS, Alphas
from factorzoo.stats.dependence import correlations

# The share of a signal's months in which a zoo's series must have returns, to be compared with it.
COVERAGE = 0.8
USUAL_STEPS = 10
NEIGHBOURS = 5
# Two series with this correlation, in size, over at least a year are one idea.
_TWIN_CORRELATION, _TWIN_MONTHS = 0.98, 12
# Variants of one idea can be very alike, so only this correlation makes two series the same.
_SAME_CORRELATION = 0.9999
_LIKE_THE_AVERAGE = 0.95


@dataclass(frozen=True)
class Spanning:
    """A signal's regression on the factors and on the zoo's series that help to explain it.

    Attributes:
        names: Those series, in the order in which they were added.
        fit: The regression. Its last loadings are theirs.
        compared: How many of the zoo's series cover enough of the signal's months.
        gaps: How many of the chosen series' returns were missing, and counted as 0.
        broad: Whether the signal is a mix of more series than the usual steps take.
    """

    names: list[str]
    fit: Alphas
    compared: int
    gaps: int
    broad: bool


def likeness(signal: Floats, zoo: Floats) -> Floats:
    """The signal's correlation with each series, for `is_twin` and `is_same`."""
    return correlations(signal, zoo, _TWIN_MONTHS)


def is_twin(correlation: Floats) -> Bools:
    return np.abs(correlation) >= _TWIN_CORRELATION


def is_same(correlation: Floats) -> Bools:
    return np.abs(correlation) >= _SAME_CORRELATION


def nearest(signal: Floats, zoo: Floats) -> tuple[Ints, Floats]:
    """The columns that are most correlated with the signal, of either sign, and by how much."""
    rho = correlations(signal, zoo, MIN_MONTHS)
    columns = np.argsort(-np.abs(rho), kind="stable")[: min(NEIGHBOURS, np.isfinite(rho).sum())]
    return columns, rho[columns]


def span(
    signal: Floats,
    factors: Floats,
    zoo: Floats,
    names: Sequence[str],
    nw_lags: int | None,
    controls: int = 0,
) -> Spanning | None:
    """Explain a signal by the factors and the zoo. None if no series covers its months.

    The zoo's first columns, `controls` of them, are in the regression whether they help or not.
    """
    factors, zoo = np.hstack([factors, zoo[:, :controls]]), zoo[:, controls:]
    forced, names = list(names[:controls]), names[controls:]
    twins = is_twin(likeness(signal, zoo))
    signal = np.where(np.isfinite(factors).all(axis=1), signal, np.nan)
    if twins.any() and not covering(signal, zoo[:, twins]).any():
        # A longer history of a known series is compared on the months that they share.
        shared = np.where(np.isfinite(zoo[:, twins.argmax()]), signal, np.nan)
        signal = shared if np.isfinite(shared).sum() >= MIN_MONTHS else signal
    rows, columns = np.isfinite(signal), np.flatnonzero(covering(signal, zoo))
    if not columns.size and not controls:
        return None
    zoo = zoo[:, columns]
    average = np.nansum(zoo, axis=1, keepdims=True) / max(len(columns), 1)
    like_the_average = correlations(signal, average, MIN_MONTHS)[0] > _LIKE_THE_AVERAGE
    if len(columns) > USUAL_STEPS and like_the_average:
        # Hundreds of small weights: no few series stand for it.
        chosen, added, broad = average, ["average"], True
    else:
        steps = spanning_series(signal[rows], factors[rows], np.nan_to_num(zoo[rows]))
        chosen, broad = zoo[:, steps], len(steps) > USUAL_STEPS
        added = [names[column] for column in columns[steps]]
    fit = Alphas.of(signal, np.hstack([factors, np.nan_to_num(chosen)]), nw_lags, loadings=True)
    gaps = int(np.isnan(chosen[rows]).sum())
    return Spanning(forced + added, fit, controls + len(columns), gaps, broad)


def is_explained(alpha: float, se: float, mean: float, hurdle: float) -> bool:
    """Whether other series clearly take most of a signal's mean, or leave less than its hurdle."""
    most_taken = ruled_out(alpha, se, mean) and alpha < mean / 2 and not alpha > SIGNIFICANT_T * se
    return most_taken or ruled_out(alpha, se, hurdle)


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
