"""Short names for array types, and the one tolerance for rank."""

import math

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

# A series with less than this share of its variance left is a combination of the others.
SINGULAR = 1e-10

_CACHE_LINE = 64  # bytes


def aligned_empty(*shape: int) -> Floats:
    """An array that starts on a cache line. Vectors that straddle two lines are much slower."""
    size = math.prod(shape)
    room = np.empty(size + _CACHE_LINE // 8)
    start = -room.ctypes.data % _CACHE_LINE // room.itemsize
    return room[start : start + size].reshape(shape)


def aligned(values: Floats) -> Floats:
    """A copy that starts on a cache line."""
    copy = aligned_empty(*values.shape)
    copy[...] = values
    return copy
