import numpy as np
import pytest

from factorzoo.methods.verdicts.mining import diluted, genuine_share, p_genuine
from factorzoo.stats.mixture import Mixture

PUBLISHED = np.random.default_rng(0).gamma(6, 0.6, 300)


def trials(rng, shape, share, signs=(-1, 1)):
    genuine = rng.random(shape) < share
    true_t = rng.choice(PUBLISHED, shape) * rng.choice(signs, shape)
    return genuine, genuine * true_t + rng.standard_normal(shape)


def test_the_best_of_many_is_genuine_as_often_as_predicted():
    genuine, t = trials(np.random.default_rng(1), (1500, 200), 1 / 200)
    best = np.arange(1500), np.abs(t).argmax(axis=1)
    predicted = p_genuine(t[best], PUBLISHED, 1 / 200)
    for group in (predicted < 0.5, predicted >= 0.5):
        assert predicted[group].mean() == pytest.approx(genuine[best][group].mean(), abs=0.04)


def test_more_trials_need_a_larger_t():
    chances = [p_genuine(np.array([3.0]), PUBLISHED, 1 / tried) for tried in (1, 10, 1000)]
    assert 1 == chances[0] > chances[1] > 0.05 > chances[2]
    assert p_genuine(np.array([9.0]), PUBLISHED, 1e-6) > 0.99


@pytest.mark.parametrize("share", [0, 0.1, 0.7])
def test_the_share_of_genuine_trials_is_recovered(share):
    t = trials(np.random.default_rng(2), 5000, share, signs=[1])[1]
    assert genuine_share(t, PUBLISHED, 5000) == pytest.approx(share, abs=0.02)


def test_losers_never_make_a_search_look_fertile():
    t = np.random.default_rng(3).standard_normal(200)
    shares = [genuine_share(t - lower, PUBLISHED, 200) for lower in (0, 0.5, 2, 8)]
    assert shares == sorted(shares, reverse=True) and shares[0] < 0.02


def test_diluting_moves_probability_to_zero():
    belief = diluted(Mixture.of(1.0, 2.0, 0.1), np.array([0.25]))
    assert (belief.mean[0], belief.above(0.1)[0]) == pytest.approx((0.5, 0.25))
