import numba
import numpy as np

from factorzoo.numerics.lanes import WIDTH
from factorzoo.numerics.ldl import extend


@numba.njit
def factorise(factors):
    for row in range(factors.shape[1]):
        extend(factors, 0, row)


def factored(matrices, sides):
    factors = np.concatenate([matrices, sides], axis=2).transpose(1, 2, 0)[None].copy()
    factorise(factors)
    return factors[0]


def test_forms_and_determinants_match_numpy():
    rng = np.random.default_rng(0)
    draws = rng.normal(size=(WIDTH, 30, 5))
    matrices, sides = draws.transpose(0, 2, 1) @ draws / 30, rng.normal(size=(WIDTH, 5, 2))
    factor = factored(matrices, sides)
    precision = factor[range(5), range(5)]
    forms = (factor[:, 5:] ** 2 * precision[:, None]).sum(axis=0).T
    np.testing.assert_allclose(forms, (sides * np.linalg.solve(matrices, sides)).sum(axis=1))
    np.testing.assert_allclose(1 / precision.prod(axis=0), np.linalg.det(matrices))


def test_a_singular_matrix_spoils_only_its_own_lane():
    matrices = np.tile(np.eye(2), (WIDTH, 1, 1))
    matrices[3] = 1
    factor = factored(matrices, np.ones((WIDTH, 2, 1)))
    assert np.flatnonzero(np.isnan(factor[1, 1])).tolist() == [3]
