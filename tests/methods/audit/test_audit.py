import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats

from factorzoo.methods.audit import likeness as audit_likeness
from factorzoo.methods.audit import overfitting as audit_overfitting
from factorzoo.methods.audit.blends import with_blends_judged
from factorzoo.methods.audit.deflation import TrackRecord, deflation_hurdle, expected_best
from factorzoo.methods.audit.holdout import HoldoutTest, findable_sharpe
from factorzoo.methods.audit.likeness import directions
from factorzoo.methods.audit.trials import TrialRecords, expected_sharpe
from factorzoo.stats import blocks
from factorzoo.stats.stepdown import step_down
from tests.reference import audit as reference


def test_the_published_deflated_sharpe_ratio():
    hurdle, sharpe = deflation_hurdle(0.5 / 250, 100), 2.5 / 250**0.5
    record = TrackRecord(sharpe, 1250, -3, 10)
    assert record.chance_above(hurdle) == pytest.approx(0.9004, abs=5e-5)
    longer = TrackRecord(sharpe, record.periods_needed(hurdle, 0.05), -3, 10)
    assert longer.chance_above(hurdle) == pytest.approx(0.95)
    assert (deflation_hurdle(1, 1), record.periods_needed(sharpe, 0.05)) == (0, np.inf)


def test_the_expected_best_has_its_closed_forms():
    found = [expected_best(n) for n in (1, 2, 3)]
    assert found == pytest.approx([0, np.pi**-0.5, 1.5 * np.pi**-0.5], abs=1e-4)


@pytest.mark.parametrize("trials", [2, 7, 20])
def test_overfitting_matches_the_plain_version(trials, monkeypatch):
    monkeypatch.setattr(audit_overfitting, "BLOCKS", 8)
    monkeypatch.setattr(blocks, "_CELLS_AT_ONCE", 1000)
    returns = np.random.default_rng(trials).normal(0.02, 1, (203, trials))
    found = audit_overfitting.compare_halves(returns).overfit.mean()
    assert found == reference.overfitting(returns, 8)


def test_ragged_trials_are_ranked_among_those_with_enough_periods_in_both_halves(monkeypatch):
    monkeypatch.setattr(audit_overfitting, "BLOCKS", 6)
    returns = np.random.default_rng(0).normal(0.02, 1, (120, 9))
    returns[:55, 0] = returns[:75, 1] = returns[:95, 2] = np.nan
    found = audit_overfitting.compare_halves(returns)
    halves = sorted(zip(found.in_sample, found.out_of_sample, found.rank, strict=True))
    np.testing.assert_allclose(halves, sorted(reference.winners_of_halves(returns, 6)))


def test_overfitting_averages_a_half_on_noise_even_if_ragged(monkeypatch):
    monkeypatch.setattr(audit_overfitting, "BLOCKS", 8)
    searches = np.random.default_rng(0).normal(size=(200, 160, 20))
    searches[:, np.arange(160)[:, None] < 5 * np.arange(20)] = np.nan
    shares = [audit_overfitting.compare_halves(x).overfit.mean() for x in searches]
    assert np.mean(shares) == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize("ideas", [1, 5, 60])
def test_copies_of_a_few_ideas_count_as_those_ideas(ideas, monkeypatch):
    monkeypatch.setattr(blocks, "_CELLS_AT_ONCE", 7000)
    rng, idea = np.random.default_rng(1), np.arange(60) % ideas
    returns = rng.normal(size=(500, ideas))[:, idea] + 0.02 * rng.normal(size=(500, 60))
    unit = audit_likeness.directions(returns * rng.uniform(1, 9, 60))
    assert audit_likeness.effective_trials(unit, 0) == pytest.approx(ideas, rel=0.12)
    np.testing.assert_array_equal(audit_likeness.clusters(unit, np.arange(60))[0], idea)


def test_alphas_are_tested_with_their_regression_errors():
    rng = np.random.default_rng(2)
    factors = rng.normal(0.5, 1, (120, 3))
    returns = factors @ rng.normal(size=(3, 2)) + rng.normal(0.2, 1, (120, 2))
    returns[:40, 1] = np.nan
    records = TrialRecords.of(returns, factors)
    t = stats.ttest_1samp(records.tested, 0, nan_policy="omit").statistic
    for i in range(2):
        fit = sm.OLS(returns[:, i], sm.add_constant(factors), missing="drop").fit(cov_type="HC1")
        assert (records.mean[i], t[i]) == pytest.approx((fit.params[0], fit.tvalues[0]))


@pytest.mark.parametrize(("spread", "lead", "most"), [(0, 0, 0.5), (1, 0, 0.5), (0, 5.6, 1.5)])
def test_the_corrected_sharpe_ratio_beats_the_winners_own(spread, lead, most):
    rng, errors = np.random.default_rng(3), []
    for _ in range(200):
        truth = spread * rng.normal(size=200) + np.r_[lead, np.zeros(199)]
        seen = truth + rng.normal(size=200)
        best = seen.argmax()
        corrected = expected_sharpe(seen, np.ones(200), np.full(200, 1260), 200, best)[0]
        errors.append([corrected - truth[best], seen[best] - truth[best]])
    corrected, own = np.mean(np.square(errors), axis=0)
    assert corrected <= most * own


def passes(returns, seed):
    test = step_down(returns, seed, 199)
    return with_blends_judged(returns, directions(returns), test.t, test.p, 0.05)[0].min() <= 0.05


def put_sellers(random):
    return 0.03 * random.standard_normal((200, 30)) + 0.02 - (random.random((200, 30)) < 0.02)


def best_blended(random):
    returns = random.standard_normal((200, 60))
    best = np.argsort(-returns.mean(axis=0))
    return np.column_stack([returns, *(returns[:, best[:size]].mean(axis=1) for size in (4, 10))])


def best_blended_inexactly(random):
    returns = best_blended(random)
    returns[:, -2:] += 0.3 * returns[:, -2:].std(axis=0) * random.standard_normal((200, 2))
    return returns


def test_a_trial_that_the_others_merely_follow_is_no_blend():
    for seed in range(10):
        random = np.random.default_rng(seed)
        edge = random.standard_normal((200, 1))
        edge += 4.5 / 200**0.5 - edge.mean()
        followers = edge * random.uniform(0, 0.7, 60) + random.standard_normal((200, 60))
        returns = np.hstack([edge, followers])
        test = step_down(returns, seed, 199)
        p, failed = with_blends_judged(returns, directions(returns), test.t, test.p, 0.05)
        assert p[0] <= 0.05 and not failed.any()


def worst_sold_inexactly(random):
    returns = random.standard_normal((200, 60))
    blend = -returns[:, np.argsort(returns.mean(axis=0))[:8]].mean(axis=1)
    return np.column_stack([returns, blend + 0.3 * blend.std() * random.standard_normal(200)])


def best_blended_with_an_edge_of_its_own(random):
    returns = best_blended(random)[:, :-1]
    returns[:, -1] += 0.3 * returns[:, -1].std() * random.normal(0.6, 1, 200)
    return returns


def five_of_six_real_ideas_among_their_variants(random):
    ideas = random.standard_normal((200, 6))
    ideas += 2.3 / 200**0.5 - ideas.mean(axis=0)
    variants = ideas.repeat(10, axis=1) + 0.1 * random.standard_normal((200, 60))
    return np.column_stack([variants, variants[:, :50:10].mean(axis=1)])


@pytest.mark.parametrize(
    ("search", "is_real"),
    [
        (worst_sold_inexactly, False),
        (best_blended_with_an_edge_of_its_own, True),
        (five_of_six_real_ideas_among_their_variants, True),
    ],
)
def test_a_blend_that_beats_single_trials_mostly_stands_only_if_it_is_real(search, is_real):
    before = after = 0
    for seed in range(20):
        returns = search(np.random.default_rng(seed))
        test = step_down(returns, seed, 199)
        p, _ = with_blends_judged(returns, directions(returns), test.t, test.p, 0.05)
        before, after = before + (test.p[-1] <= 0.05), after + (p[-1] <= 0.05)
    assert before >= 15 and (after >= 18 if is_real else after <= 6)


@pytest.mark.parametrize("search", [put_sellers, best_blended, best_blended_inexactly])
def test_put_sellers_and_blends_of_the_best_rarely_pass(search):
    assert (
        np.mean([passes(search(np.random.default_rng(seed)), seed) for seed in range(100)]) <= 0.1
    )


def test_trials_that_were_not_given_count_as_independent_ones():
    returns = np.random.default_rng(0).standard_normal((2000, 40))
    given, unseen = step_down(returns, 0, 4000), step_down(returns[:, :1], 0, 4000, unseen=39)
    assert unseen.critical(0.05) == pytest.approx(given.critical(0.05), rel=0.04)


def test_a_holdout_keeps_its_level_and_has_the_power_that_it_states():
    noise = np.random.default_rng(0).standard_normal((1000, 120, 1))
    lift = findable_sharpe(10, 0.05) / 12**0.5
    size, power = (
        np.mean([HoldoutTest.of(x + mean, None, 0.0).p[0] <= 0.05 for x in noise])
        for mean in (0, lift)
    )
    assert size == pytest.approx(0.05, abs=0.015)
    assert power == pytest.approx(0.8, abs=0.04)
