import numpy as np
import pytest

from factorzoo.numerics.arrays import aligned


@pytest.mark.parametrize("shape", [(1,), (3, 5), (2, 7, 16), (400, 400), (0, 16)])
def test_an_aligned_copy_has_the_same_values_and_starts_on_a_cache_line(shape):
    values = np.random.default_rng(0).normal(size=shape[::-1]).T
    copy = aligned(values)
    np.testing.assert_array_equal(copy, values, strict=True)
    assert copy.flags.c_contiguous
    assert not np.shares_memory(copy, values)
    assert not copy.size or copy.ctypes.data % 64 == 0
