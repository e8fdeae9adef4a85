import numpy as np

from factorzoo.data.series.reading import read_benchmark, read_zoo
from factorzoo.methods.verdicts.plausibility import leaks, too_good, too_good_hedged


def test_no_real_series_is_too_good_in_any_stretch(shared, jkp, ff6):
    for file in (jkp, shared / "osap" / "PredictorLSretWide.csv"):
        zoo = read_zoo(file)
        returns, factors = zoo.values, read_benchmark(ff6).window(zoo.first, zoo.last).values
        for length in (120, 360, len(returns)):
            for first in range(0, len(returns) - length + 1, 24):
                part = returns[first : first + length]
                months = np.isfinite(part).sum(axis=0)
                suspect = too_good_hedged(part, factors[first : first + length])
                assert not (suspect & (months >= 36)).any()


def test_the_bar_falls_with_the_sample_and_holds_for_either_sign():
    assert too_good([4, -4, 4, 3, 50], [480, 480, 60, 480, 36]).tolist() == [1, 1, 0, 0, 1]


def test_a_few_periods_of_noise_are_no_leak():
    assert leaks(np.random.default_rng(1).normal(0, 0.2, (4, 5000))).mean() < 0.002


def test_a_rank_correlation_of_three_tenths_is_a_leak():
    noise = np.random.default_rng(0).normal(0, 0.15, (60, 1))
    assert leaks(noise + np.array([0.3, -0.3, 0.06])).tolist() == [True, True, False]
