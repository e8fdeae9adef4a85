import numpy as np
import polars as pl
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from factorzoo.wrds.formulas import UNIT, LeastSquares
from tests.reference.variables import ols


def last_fit(data, at_least=8):
    frame = pl.DataFrame(data, orient="row").fill_nan(None)
    fit = LeastSquares.trailing(*map(pl.col, frame.columns), periods=len(data), at_least=at_least)
    outputs = (value.alias(str(i)) for i, value in enumerate([*fit.slopes(), fit.residual_sd()]))
    return frame.with_columns(pl.lit(0).alias(UNIT)).select(outputs).row(-1)


@given(seed=st.integers(0, 10_000), regressors=st.integers(0, 2))
def test_regressions_from_sums_agree_with_least_squares(seed, regressors):
    rng = np.random.default_rng(seed)
    data = rng.normal(rng.normal(0, 3), 1, (30, regressors + 1))
    data[rng.random(data.shape) < 0.1] = np.nan
    coefficients, deviation = ols(data.tolist(), 8)
    assert_allclose(last_fit(data), [*coefficients[1:], deviation], rtol=1e-8, atol=1e-10)


def test_degenerate_regressions():
    x, y = np.random.default_rng(0).normal(size=(2, 20))
    assert last_fit(np.column_stack([x, 0.3 * x + 0.1, y])) == (None, None, None)
    assert last_fit(np.column_stack([np.full(20, 0.1), y])) == (None, None)
    assert last_fit(np.column_stack([x, y]), at_least=21) == (None, None)
    assert last_fit(np.full((20, 1), 0.1)) == (0.0,)
