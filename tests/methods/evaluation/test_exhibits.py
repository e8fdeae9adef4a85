"""Tables 2 to 4, Figure 6, Table 7 and the search, against one-model-at-a-time versions."""

from itertools import combinations

import numpy as np
import pytest
from scipy import special, stats

from factorzoo.methods.evaluation.posterior import Posterior, risk_prices
from factorzoo.methods.evaluation.prediction import predict
from factorzoo.methods.evaluation.pricing import price, price_later
from factorzoo.methods.evaluation.renewal import recursive_sums
from factorzoo.methods.evaluation.search import find_pricing_sets
from factorzoo.methods.evaluation.sets import choose_sets
from factorzoo.methods.evaluation.systems import CollinearError
from factorzoo.methods.evaluation.tangency import recursive_sharpe, tangency_sharpe
from factorzoo.methods.scan.evidence import Sample, SplitMoments, log_evidences
from factorzoo.numerics.workers import Threads
from factorzoo.stats.grs import grs_degrees
from tests.reference import evaluation as reference

ONE = Threads(1)
PRIOR = Sample(30, 91)
BLOCKS = (6, 12, 18)


def market(seed, given, anomalies=7):
    returns = reference.correlated_returns(seed, 121, given + anomalies)
    return returns[:, :given], returns[:, given:]


def all_sets(count, size):
    return choose_sets(count, size, 10**6, seed=0).members


@pytest.mark.parametrize(("given", "size"), [(3, 3), (0, 2), (1, 1)])
def test_predictive_likelihoods_are_products_of_student_t_densities(given, size):
    benchmark, anomalies = market(1, given, anomalies=5)
    members = all_sets(5, size)
    found = np.column_stack(predict(benchmark, anomalies, members, PRIOR, BLOCKS, ONE))
    for row, chosen in zip(found, members, strict=True):
        both = np.column_stack([benchmark, anomalies[:, chosen]])
        free = reference.block_likelihoods(both, both[:, :0], 30, reference.kappa(30, 91), BLOCKS)
        tied = reference.block_likelihoods(
            benchmark, anomalies[:, chosen], 30, reference.kappa(30, 91, size), BLOCKS
        )
        average = special.logsumexp(free) - np.log(3)
        assert row == pytest.approx([np.mean(free - tied), np.mean(free / BLOCKS), average])


def test_halving_an_anomaly_raises_the_papers_measure_but_not_the_ratio():
    benchmark, anomalies = market(2, 2, anomalies=3)
    before, after = (
        predict(benchmark, anomalies * scale, all_sets(3, 3), PRIOR, BLOCKS, ONE)
        for scale in ([1, 1, 1], [0.5, 1, 1])
    )
    assert after.log_ratio == pytest.approx(before.log_ratio)
    gain = after.log_average_likelihood - before.log_average_likelihood
    assert gain == pytest.approx(18 * np.log(2), abs=1e-3)


@pytest.mark.parametrize(("given", "size"), [(3, 3), (0, 4), (2, 0), (1, 7), (0, 1)])
def test_tangency_sharpe_ratios_match_one_portfolio_at_a_time(given, size):
    benchmark, anomalies = market(3, given)
    members = all_sets(7, size)
    expected = [
        reference.tangency_sharpe(np.column_stack([benchmark, anomalies[:, chosen]]))
        for chosen in members
    ]
    found = tangency_sharpe(benchmark, anomalies, members, ONE)
    np.testing.assert_allclose(np.column_stack(found), expected, rtol=1e-9)


def test_recursive_sharpe_ratios_match_a_monthly_loop():
    benchmark, anomalies = market(4, 2, anomalies=4)
    collections = [all_sets(4, size) for size in range(4)]
    found = recursive_sharpe(benchmark, anomalies, collections, PRIOR, 20, ONE)
    for ratios, members in zip(found, collections, strict=True):
        for ratio, chosen in zip(ratios, members, strict=True):
            both = np.column_stack([benchmark, anomalies[:, chosen]])
            earned = reference.recursive_returns(both, 30, reference.kappa(30, 91), 20)
            assert ratio == pytest.approx(reference.sharpe(earned))


def test_recursive_weights_are_set_before_the_month_they_earn():
    benchmark, anomalies = market(5, 2)

    def last_month(scale):
        scales = np.where(np.arange(121) == 120, scale, 1.0)[:, None]
        sets = [all_sets(7, 2)]
        return recursive_sums(benchmark * scales, anomalies * scales, sets, PRIOR, 1, ONE)[0][0]

    np.testing.assert_allclose(last_month(-40.0), -40 * last_month(1.0))


def test_weights_with_a_negative_sum_are_not_reversed():
    losers = reference.correlated_returns(6, 121, 2) - 0.05
    assert Posterior.of(losers, PRIOR).tangency_weights().sum() == pytest.approx(-1)
    assert recursive_sharpe(losers[:, :1], losers[:, 1:], [all_sets(1, 1)], PRIOR, 24, ONE)[0] > 1


@pytest.mark.parametrize(("count", "size"), [(19, 3), (1, 5), (16, 0), (110, 2)])
def test_pricing_errors_and_grs_match_the_textbook(count, size):
    returns = reference.correlated_returns(7, 121, count + 10)
    assets, benchmark, anomalies = np.split(returns, [count, count + 3], axis=1)
    members = all_sets(7, size)
    expected = [
        reference.pricing_errors(assets, np.column_stack([benchmark, anomalies[:, chosen]]))
        for chosen in members
    ]
    found = price(assets, benchmark, anomalies, members, ONE)
    np.testing.assert_allclose(np.column_stack(found), expected, rtol=1e-8)


@pytest.mark.parametrize(("count", "size"), [(19, 3), (1, 5), (90, 0)])
def test_later_pricing_errors_use_only_earlier_betas(count, size):
    returns = reference.correlated_returns(18, 121, count + 10)
    assets, benchmark, anomalies = np.split(returns, [count, count + 3], axis=1)
    members = all_sets(7, size)
    expected = [
        reference.later_pricing_errors(assets, np.hstack([benchmark, anomalies[:, chosen]]), 50)
        for chosen in members
    ]
    found = price_later(assets, benchmark, anomalies, members, 50, ONE)
    np.testing.assert_allclose(np.column_stack(found[:4]), expected, rtol=1e-8)


def test_grs_has_its_f_distribution_under_the_null():
    random = np.random.default_rng(8)
    statistics = []
    for _ in range(2000):
        factors = random.normal(0.02, 0.03, (30, 4))
        assets = factors @ random.normal(size=(4, 12)) + random.normal(0, 0.02, (30, 12))
        statistics.append(price(assets, factors[:, :2], factors[:, 2:], all_sets(2, 2), ONE).grs[0])
    null = stats.f(*grs_degrees(30, 12, 4))
    assert np.mean(null.sf(statistics) < 0.05) == pytest.approx(0.05, abs=0.015)
    assert stats.kstest(statistics, null.cdf).pvalue > 0.01


@pytest.mark.parametrize("fault", ["too many", "repeated"])
def test_only_grs_is_lost_when_it_does_not_exist(fault):
    benchmark, anomalies = market(9, 2)
    assets = reference.correlated_returns(10, 121, 130)
    assets = assets if fault == "too many" else assets[:, [0, 1, 0]]
    found = price(assets, benchmark, anomalies, all_sets(7, 2), ONE)
    assert np.isnan(found.grs).all()
    assert np.isfinite(found[:4]).all()


def test_only_singular_sets_are_lost():
    benchmark, anomalies = market(11, 2, anomalies=5)
    anomalies[:, 4] = anomalies[:, 0] - 2 * benchmark[:, 1]
    members = all_sets(5, 3)
    singular = [{0, 4} <= set(chosen) for chosen in members]
    for values in (
        *predict(benchmark, anomalies, members, PRIOR, BLOCKS, ONE),
        *tangency_sharpe(benchmark, anomalies, members, ONE),
        *price(reference.correlated_returns(12, 121, 4), benchmark, anomalies, members, ONE),
        *recursive_sharpe(benchmark, anomalies, [members], PRIOR, 12, ONE),
    ):
        assert np.isnan(values).tolist() == singular
    with pytest.raises(CollinearError):
        risk_prices(Posterior.of(np.column_stack([benchmark, anomalies]), PRIOR))


def test_chunks_threads_and_order_change_nothing():
    benchmark, anomalies = market(13, 2, anomalies=22)
    members = all_sets(22, 5)
    order = np.random.default_rng(0).permutation(len(members))

    def everything(sets, workers):
        return np.stack(
            [
                *predict(benchmark, anomalies, sets, PRIOR, BLOCKS, workers),
                *tangency_sharpe(benchmark, anomalies, sets, workers),
                *recursive_sharpe(benchmark, anomalies, [sets], PRIOR, 12, workers),
            ]
        )

    plain = everything(members, ONE)
    np.testing.assert_array_equal(everything(members, Threads(2)), plain)
    shuffled = np.ascontiguousarray(members[order, ::-1])
    np.testing.assert_allclose(everything(shuffled, ONE), plain[:, order], atol=1e-8)


def test_prices_of_risk_match_draws_from_the_posterior():
    returns = reference.correlated_returns(14, 32, 4) + 0.01
    draws = reference.risk_price_draws(returns, 12, reference.kappa(12, 20), 200_000, seed=0)
    found = risk_prices(Posterior.of(returns, Sample(12, 20)))
    simulated = [draws.mean(axis=0), draws.std(axis=0), *np.quantile(draws, [0.5, 0.025, 0.975], 0)]
    assert np.abs((np.array(found[:5]) - simulated) / found.sd).max() < 0.03
    assert found.p_positive == pytest.approx((draws > 0).mean(axis=0), abs=0.004)


def test_the_search_finds_what_trying_every_regression_finds():
    import statsmodels.api as sm

    benchmark, pool = market(15, 2, anomalies=5)
    pool += 0.015
    noise = np.random.default_rng(16).normal(0, 0.006, (121, 4))
    noise -= noise.mean(axis=0)
    signals = [benchmark[:, 0], pool[:, 3], pool[:, 1] + pool[:, 4], np.full(121, 0.02)]
    targets = np.column_stack(signals) + noise
    collections = [all_sets(5, size) for size in range(3)]
    findings = find_pricing_sets(
        benchmark, pool, targets, collections, Sample.split(121, 0.25), ONE
    )
    assert [len(found.members) for found in findings] == [0, 1, 2, 2]
    assert [found.priced for found in findings] == [True, True, True, False]

    for target, found in zip(targets.T, findings, strict=True):
        passing = {}
        for chosen in combinations(range(5), len(found.members)):
            factors = np.column_stack([benchmark, pool[:, chosen]])
            fit = sm.OLS(target, sm.add_constant(factors)).fit()
            splits = np.ones((2, factors.shape[1] + 1), dtype=bool)
            splits[0, -1] = False
            evidence = log_evidences(
                SplitMoments.of(np.column_stack([factors, target]), 0.25), splits
            )
            chance = special.softmax(evidence)[0]
            if fit.pvalues[0] > 0.05 and chance > 0.5:
                passing[chosen] = abs(fit.tvalues[0])
            if chosen == found.members:
                expected = fit.params[0], fit.tvalues[0], chance
                assert (found.alpha, found.t, found.p_spanned) == pytest.approx(expected)
        assert found.pricing_sets == len(passing)
        assert not passing or found.members == min(passing, key=passing.get)


def test_a_set_that_passes_both_tests_beats_one_with_a_smaller_t_that_fails(monkeypatch):
    import statsmodels.api as sm

    benchmark, pool = market(15, 2, anomalies=5)
    noise = np.random.default_rng(16).normal(0, 0.03, 121)
    target = noise - noise.mean() + 0.002
    fits = [sm.OLS(target, sm.add_constant(np.column_stack([benchmark, x]))).fit() for x in pool.T]
    best, second = np.argsort([abs(fit.tvalues[0]) for fit in fits])[:2]

    def log_odds(self, members, targets, sets):
        return np.where(members[sets, 0] == best, -1.0, 1.0)

    monkeypatch.setattr("factorzoo.methods.evaluation.search._Tests.log_odds", log_odds)
    (found,) = find_pricing_sets(benchmark, pool, target[:, None], [all_sets(5, 1)], PRIOR, ONE)
    assert (found.members, found.pricing_sets) == ((second,), 4)


def test_an_anomaly_is_not_priced_by_itself():
    benchmark, pool = market(17, 1, anomalies=3)
    pool[:, 0] += 0.2
    collections = [all_sets(3, 1), all_sets(3, 3)]
    (found,) = find_pricing_sets(benchmark, pool, pool[:, :1], collections, PRIOR, ONE)
    assert (found.priced, found.tried_sets) == (False, 2)
