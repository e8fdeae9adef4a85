"""Resampling rows in blocks, so that neighbours in time stay together."""

import numpy as np

from factorzoo.numerics.arrays import Floats, Ints


def circular_blocks(random: np.random.Generator, rows: int, block: int) -> Ints:
    """One sample of row numbers, in blocks of one length that wrap around the end."""
    starts = random.integers(rows, size=-(-rows // block))
    return np.asarray((starts[:, None] + np.arange(block)).ravel()[:rows] % rows)


def stationary_blocks(random: np.random.Generator, rows: int, block: float, draws: int) -> Ints:
    """(draws, rows): Politis and Romano's bootstrap, whose blocks have the mean length `block`."""
    place = np.arange(rows)
    begins = np.maximum.accumulate(place * (random.random((draws, rows)) < 1 / block), axis=1)
    starts = np.take_along_axis(random.integers(rows, size=(draws, rows)), begins, axis=1)
    return np.asarray((starts + place - begins) % rows)


def row_counts(samples: Ints) -> Floats:
    """How often each sample holds each row. Sums over all samples are then one matrix product."""
    draws, rows = samples.shape
    cells = (samples + rows * np.arange(draws)[:, None]).ravel()
    return np.bincount(cells, minlength=samples.size).reshape(draws, rows).astype(np.float64)
