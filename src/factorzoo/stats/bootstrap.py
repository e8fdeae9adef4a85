"""Resampling rows in blocks, so that neighbours in time stay together."""

import numpy as np
from numpy.typing import NDArray

from factorzoo.numerics.arrays import Floats, Ints

# Single precision halves the time, and its rounding is far below the bootstrap's own error.
Singles = NDArray[np.float32]


def circular_blocks(random: np.random.Generator, rows: int, block: int, *draws: int) -> Ints:
    """One sample of row numbers, or so many `draws`, in equal blocks that wrap around the end."""
    starts = random.integers(rows, size=(*draws, -(-rows // block), 1))
    return np.asarray((starts + np.arange(block)).reshape(*draws, -1)[..., :rows] % rows)


def stationary_counts(random: np.random.Generator, rows: int, block: float, draws: int) -> Singles:
    """(draws, rows): how often each stationary bootstrap sample holds each row.

    The blocks of Politis and Romano have the mean length `block`.
    Only the blocks' ends are drawn, which is many times quicker than drawing every row.
    """
    expected = rows / block
    most = int(expected + 8 * expected**0.5 + 8)
    ends = np.minimum(random.geometric(1 / block, (draws, most)).cumsum(axis=1), rows)
    ends[:, -1] = rows
    starts = random.integers(rows, size=ends.shape)
    stops = starts + np.diff(ends, axis=1, prepend=0)
    steps = np.zeros(draws * rows, np.float32)
    for places, step in ((starts, 1), (stops % rows, -1)):
        np.add.at(steps, (places + rows * np.arange(draws)[:, None]).ravel(), np.float32(step))
    steps[::rows] += (stops >= rows).sum(axis=1)  # Blocks that wrap around the end.
    return steps.reshape(draws, rows).cumsum(axis=1)


def row_counts(samples: Ints) -> Floats:
    """How often each sample holds each row. Sums over all samples are then one matrix product."""
    draws, rows = samples.shape
    cells = (samples + rows * np.arange(draws)[:, None]).ravel()
    return np.bincount(cells, minlength=samples.size).reshape(draws, rows).astype(np.float64)


def circular_counts(random: np.random.Generator, rows: int, block: int, draws: int) -> Floats:
    """(draws, rows): how often each sample of `circular_blocks` holds each row."""
    return row_counts(circular_blocks(random, rows, block, draws))
