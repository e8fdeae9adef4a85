import numpy as np
import pytest

from factorzoo.methods.verdicts.decay import Decay, Record
from tests.reference.verdicts import decay_by_quadrature, decaying_zoo


def fitted(before, after):
    return Decay.fit(Record.of(before), Record.of(after), after)


def test_agrees_with_brute_force():
    before, after, _ = decaying_zoo(np.random.default_rng(0), 40, spread=0.1)
    model = fitted(before, after)
    spreads = np.linspace(0, 0.4, 401)
    kept, spread = decay_by_quadrature(Record.of(before), Record.of(after), spreads)
    assert model.share_kept.mean[0] == pytest.approx(kept, rel=1e-3)
    assert model.weights @ model.spreads == pytest.approx(spread, rel=1e-2)


def test_recovers_the_truth():
    model = fitted(*decaying_zoo(np.random.default_rng(1), 3000, kept=0.4, spread=0.08)[:2])
    assert model.share_kept.mean[0] == pytest.approx(0.4, abs=0.03)
    assert model.weights @ model.spreads == pytest.approx(0.08, abs=0.015)


@pytest.mark.parametrize("common", [0, 0.3])
def test_intervals_cover_the_true_means_of_new_signals(common):
    rng = np.random.default_rng(2)
    covered = []
    for _ in range(60):
        before, after, truth = decaying_zoo(rng, 60, spread=0.08, common=common)
        belief = fitted(before[:, :30], after[:, :30]).forecast(Record.of(before[:, 30:]))
        low, high = belief.interval(0.9)
        covered.append((low < truth[30:]) & (truth[30:] < high))
    assert 0.85 < np.mean(covered) < 0.95


def test_shared_luck_makes_the_share_kept_less_certain():
    zoos = [decaying_zoo(np.random.default_rng(3), 200, common=common) for common in (0, 0.3)]
    apart, together = (fitted(*zoo[:2]).share_kept.sd[0] for zoo in zoos)
    assert together > 3 * apart


def test_leverage_scales_the_forecast_and_a_short_sample_counts_for_less():
    model = fitted(*decaying_zoo(np.random.default_rng(4), 50)[:2])
    plain, levered, short = (
        model.forecast(Record.quoted(*quote))
        for quote in [(0.6, 4, 400), (1.8, 4, 400), (0.6, 4 / np.sqrt(10), 40)]
    )
    np.testing.assert_allclose(levered.interval(0.9), 3 * np.array(plain.interval(0.9)))
    assert 0 < short.mean[0] < 0.8 * plain.mean[0]
