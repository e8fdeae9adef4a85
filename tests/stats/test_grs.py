import numpy as np
import pytest

from factorzoo.stats.grs import grs_test, span
from tests.methods.models import worlds
from tests.reference import models as plain


def test_grs_is_the_textbook_statistic():
    assets, factors = worlds.zoo([0.3] * 8, 120), worlds.market(120)
    found = grs_test(span(factors), span(np.hstack([factors, assets])), 120)
    assert found == pytest.approx(plain.grs(assets, factors))


def test_copies_mixes_and_constants_add_nothing():
    returns = worlds.zoo([0.3] * 5, 120)
    padded = np.column_stack([returns, returns[:, 0], returns[:, 1] - returns[:, 2], [0.1] * 120])
    assert span(padded) == pytest.approx((plain.squared_sharpe(returns), 5))


def test_more_mixes_than_periods_span_what_their_parts_do():
    returns = worlds.zoo([0.3] * 5, 40)
    mixes = returns @ np.random.default_rng(0).normal(size=(5, 60))
    assert span(mixes) == pytest.approx((plain.squared_sharpe(returns), 5))


@pytest.mark.parametrize("assets", [0, 38, 60])
def test_there_is_no_test_without_assets_or_with_too_many(assets):
    factors = worlds.market(40)
    together = span(np.hstack([factors, worlds.zoo([0.0] * assets, 40)]))
    assert np.isnan(grs_test(span(factors), together, 40)).all()
