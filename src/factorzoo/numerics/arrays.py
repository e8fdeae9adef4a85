"""Short names for array types, and the one tolerance for rank."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

# A series with less than this share of its variance left is a combination of the others.
SINGULAR = 1e-10
