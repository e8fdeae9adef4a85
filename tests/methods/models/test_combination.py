import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import optimize

from factorzoo.methods.combination.quadratic import maximise
from factorzoo.methods.combination.rule import Book
from tests.methods.models import worlds
from tests.reference import models as plain


def book_and_moments(count=12, months=300):
    history = worlds.ragged(worlds.zoo(np.linspace(-0.2, 0.6, count), months))
    given = history, np.arange(count) != 5, np.linspace(0.1, 0, count)
    return Book.of(*given), plain.moments(*given)


@given(st.integers(0, 10**6), st.integers(1, 60), st.integers(1, 30), st.sampled_from([0.05, 1e9]))
def test_the_optimum_meets_the_kuhn_tucker_conditions(seed, series, months, cap):
    random = np.random.default_rng(seed)
    scores = random.normal(size=(series, months)) + 3 * random.normal(size=months)
    scores /= np.linalg.norm(scores, axis=1, keepdims=True)
    gain, upper = random.normal(0.1, 0.2, series), np.full(series, cap)
    v = maximise(gain, scores, upper, random.random(series) if seed % 2 else None)
    assert v == pytest.approx(np.clip(gain - scores @ (v @ scores), 0, upper), abs=1e-9)


@pytest.mark.parametrize(("count", "months"), [(12, 300), (300, 200)])
def test_the_exposures_are_those_of_non_negative_least_squares(count, months):
    book, (columns, gains, volatilities, shrunk) = book_and_moments(count, months)
    assert book.columns.tolist() == columns and book.volatility == pytest.approx(volatilities)
    assert book.exposures() == pytest.approx(plain.exposures(gains, shrunk), abs=1e-10)


def test_capped_weights_are_the_best_that_meet_the_target():
    book, (_, gains, volatilities, shrunk) = book_and_moments()
    cap = 0.8 * book.weights(1.0).max()
    best = optimize.minimize(
        lambda v: -v @ gains,
        np.zeros(len(gains)),
        bounds=[(0, cap * volatility) for volatility in volatilities],
        constraints={"type": "ineq", "fun": lambda v: 1 - v @ shrunk @ v},
        tol=1e-12,
    )
    weights = book.weights(1.0, cap)
    assert weights == pytest.approx(best.x / volatilities, abs=1e-5)
    assert weights.max() == pytest.approx(cap)
    assert book.risk(weights * volatilities) == pytest.approx(1)


def test_a_tight_cap_leaves_the_risk_under_the_target():
    book, _ = book_and_moments()
    assert book.weights(1.0, 0.01) == pytest.approx(0.01 * (book.sharpe > 0))


def test_the_sharpe_ratio_added_is_that_of_a_refit():
    book, (columns, gains, _, shrunk) = book_and_moments()

    def sharpe(kept):
        v = plain.exposures(gains[kept], shrunk[np.ix_(kept, kept)])
        return v @ gains[kept] / np.sqrt(v @ shrunk[np.ix_(kept, kept)] @ v)

    places = np.arange(len(columns))
    expected = [sharpe(places) - sharpe(np.delete(places, place)) for place in places]
    assert book.added_sharpe(places) == pytest.approx(expected, abs=1e-10)
