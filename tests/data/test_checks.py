"""Numbers that are not what they were given as are refused, and the advice gives the right ones."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter

from factorzoo import Source
from factorzoo.data.checks.profile import Profile
from factorzoo.data.series.periodic import read_periodic
from factorzoo.data.series.reading import read_benchmark, read_zoo
from tests.data.advice import MONTHS, advice, noise, saved
from tests.helpers import refused

TRUE = noise("abc", mean=0.004)
RATE = pd.Series(0.003 + 0.002 * np.sin(np.arange(240) / 20), MONTHS).round(4)


def changed(frame, rows, column, value):
    frame = frame.copy()
    frame.loc[frame.index[rows], column] = value
    return frame


def assert_reads(source, expected):
    read = read_zoo(source)
    assert read.names == tuple(expected.columns)
    assert read.first == 1990 * 12
    np.testing.assert_allclose(read.values, expected, atol=1e-12)


def test_the_profile_matches_plain_statistics():
    frame = changed(noise("abc", mean=0.01), slice(30), "b", np.nan).assign(
        c=lambda x: x.c.cumsum()
    )
    found = Profile.of(frame.to_numpy())
    quartiles = frame.quantile([0.25, 0.75], interpolation="nearest")
    np.testing.assert_allclose(found.spread, quartiles.diff().iloc[1] / 1.349, rtol=1e-5)
    plain = 1 - (frame.diff() ** 2).mean() / (2 * frame.var(ddof=0))
    np.testing.assert_allclose(found.persistence, plain, atol=1e-5)
    np.testing.assert_allclose([found.count, found.low], [frame.count(), frame.min()], rtol=1e-6)


@pytest.mark.parametrize(
    "level",
    [
        TRUE.a.cumsum(),
        (1 + TRUE.a).cumprod() - 1,
        100 * TRUE.a.cumsum(),
        TRUE.a.rolling(12).sum(),
        TRUE.a.rolling(4).sum(),
        20 * (1 + TRUE.a).cumprod(),
    ],
    ids=["sum", "compounded", "percent", "trailing year", "overlapping", "price"],
)
def test_levels(tmp_path, level):
    path = saved(tmp_path, TRUE.assign(x=level, y=level * 2))
    assert_reads(advice("x, y (stays close|never falls)", read_zoo, path)[0], TRUE)


def test_a_mean_that_reverses_is_no_level():
    reversing = noise("a", 0.01).add(np.where(np.arange(240) < 120, 0.02, -0.02), axis=0)
    assert_reads(reversing, reversing)


def many(values):
    return pd.DataFrame(values, MONTHS[: len(values)]).rename(columns="t{:03}".format)


@pytest.mark.parametrize("months", [60, 120, 240])
@pytest.mark.parametrize("autocorrelation", [0.5, 0.6])
def test_no_autocorrelated_trial_is_a_level_by_chance(months, autocorrelation):
    for seed in range(3):
        shocks = pd.DataFrame(np.random.default_rng(seed).normal(0, 0.05, (months + 20, 300)))
        trials = many(shocks.ewm(alpha=1 - autocorrelation).mean().to_numpy()[20:])
        assert_reads(trials, trials)


def test_one_level_among_many_trials_is_found():
    trials = many(np.random.default_rng(0).normal(0, 0.02, (120, 300)))
    with refused("t007 stays close"):
        read_zoo(trials.assign(t007=trials.t007.cumsum()))


def autoregressive(shocks, rho):
    return lfilter([(1 - rho**2) ** 0.5], [1, -rho], shocks, axis=0)


INNOCENT = {
    "paying costs out of the market": (60, lambda x, z: x * (autoregressive(z, 0.9) > 0) - 0.02),
    "slow timing rules": (120, lambda x, z: x * (autoregressive(z, 0.97) > 0.5)),
    "spells of volatility": (240, lambda x, z: x * np.exp(0.8 * autoregressive(z, 0.97) - 1)),
    "one huge return that echoes": (120, lambda x, z: autoregressive(x + 150 * (z > 4), 0.6)),
    "calm": (36, lambda x, z: x / 50),
}


@pytest.mark.parametrize("kind", INNOCENT)
def test_no_check_fires_by_chance_among_many_trials(kind):
    months, make = INNOCENT[kind]
    for seed in range(4):
        trials = many(0.03 * make(*np.random.default_rng(seed).normal(size=(2, months, 300))))
        assert len(read_zoo(trials).names) == 300


def test_a_whole_file_of_short_overlapping_returns_is_found():
    returns = pd.DataFrame(np.random.default_rng(0).normal(0, 0.02, (63, 30)))
    with refused("overlapping periods"):
        read_zoo(many(returns.rolling(4).sum().to_numpy()[3:]))


def test_smoothed_returns_can_be_declared():
    smooth = TRUE.ewm(alpha=0.14).mean()
    with refused("smoothed, say returns=excess"):
        read_zoo(smooth)
    assert_reads(Source(smooth, returns="excess"), smooth)


@pytest.mark.parametrize(("mean", "sd"), [(0.02, 0.01), (0.01, 0.002), (0.03, 0.005)])
def test_a_record_that_is_too_good_is_left_to_the_analysis(tmp_path, mean, sd):
    good = noise("a", sd, mean)
    assert_reads(good, good)
    assert_reads(advice("percent", read_zoo, saved(tmp_path, 100 * good))[0], good)


@pytest.mark.parametrize("scale", [100, 10_000])
@pytest.mark.parametrize("padding", [0, 150])
def test_other_units(tmp_path, scale, padding):
    path = saved(tmp_path, changed(TRUE * scale, slice(padding), list("abc"), 0))
    expected = changed(TRUE, slice(padding), list("abc"), np.nan)
    assert_reads(advice("cannot be in decimals", read_zoo, path)[0], expected)


@pytest.mark.parametrize("scale", [100, 10_000])
def test_a_loss_of_9_99_percent_is_no_code(tmp_path, scale):
    true = changed(TRUE, [7], "b", -0.0999)
    (remedy,) = advice("say so", read_zoo, saved(tmp_path, (scale * true).round(4)))
    assert "missing" not in remedy
    assert_reads(remedy, true)


@pytest.mark.parametrize("code", [-999.99, -99, -9, 9999, -8888, -1, -0.9999, -12345, 1e30])
@pytest.mark.parametrize("rows", [slice(5, 9), slice(150)], ids=["few", "most"])
def test_codes(tmp_path, code, rows):
    path = saved(tmp_path, changed(changed(TRUE, rows, "a", code), rows, "c", code))
    remedy = advice("column a, 1990-0.; c, 1990-0.: .* is a code", read_zoo, path)[0]
    assert_reads(remedy, changed(TRUE, rows, ["a", "c"], np.nan))


def test_one_remedy_mends_several_faults_and_keeps_the_options_given(tmp_path):
    frame = changed(100 * TRUE, [3], "a", -99.99).assign(index_level=100 + TRUE.a.cumsum(), z=1)
    path = saved(tmp_path, frame) + "::drop=z"
    (remedy,) = advice("percent.*index_level.*-99.99.*All together", read_zoo, path)
    assert_reads(remedy, changed(TRUE, [3], "a", np.nan))


def test_every_column_with_a_bad_cell_is_named():
    with refused("column a, .*'oops' is not a number.*The same goes for c"):
        read_zoo(changed(TRUE.astype(str), [4], ["a", "c"], "oops"))


@pytest.mark.parametrize("rows", [slice(100), slice(-30, None), slice(3)])
def test_zeros_before_the_start_or_after_the_end_are_missing(rows):
    padded = changed(TRUE, rows, "b", 0)
    assert_reads(padded, changed(TRUE, rows, "b", np.nan))
    assert "zeros as padding" in read_zoo(padded).inputs[0].alerts[0]
    assert_reads(Source(padded, zeros="returns"), padded)


def test_a_long_run_of_zeros_inside_a_series_must_be_explained(tmp_path):
    path = saved(tmp_path, changed(TRUE, slice(60, 96), "b", 0))
    remedy = advice("b is exactly 0 from 1995-01 to 1997-12.*zeros=returns", read_zoo, path)[0]
    assert_reads(remedy, changed(TRUE, slice(60, 96), "b", np.nan))
    timing = TRUE.where(pd.Series(np.arange(240) // 5 % 2 == 1, MONTHS), 0, axis=0)
    assert_reads(timing, timing)


def test_a_value_that_was_carried_on(tmp_path):
    path = saved(tmp_path, changed(TRUE, slice(-24, None), "c", 0.0123))
    assert_reads(advice("c is 0.0123 from 2008-01 to 2009-12", read_zoo, path)[0], TRUE[["a", "b"]])


@given(st.integers(0, 60), st.integers(8, 170), st.booleans(), st.integers(0, 9))
def test_stretches_in_other_units(start, length, in_percent, seed):
    frame = noise("ab", seed=seed) * (100 if in_percent else 1)
    frame.iloc[start : start + length, 1] *= 0.01 if in_percent else 100
    with refused(r": b is about \d+ times (larger|smaller) from"):
        read_zoo(Source(frame, units="percent" if in_percent else None))


def test_pasted_months_are_named():
    with refused(r"a is about \d+ times larger from 2009-01 to 2009-12"):
        read_zoo(changed(TRUE, slice(-12, None), "a", 100 * TRUE.a[-12:]))
    wide = noise("abcdefgh")
    wide.iloc[-1] *= 100
    with refused("larger in 2009-12"):
        read_zoo(wide)


def test_a_rate_under_another_name(tmp_path):
    path = saved(tmp_path, TRUE.assign(t30ret=RATE))
    model = read_benchmark(advice("t30ret .* interest rate", read_benchmark, path)[0])
    assert model.names == ("a", "b", "c")
    np.testing.assert_allclose(model.risk_free.values[:, 0], RATE)


@pytest.mark.parametrize("monthly", [RATE, RATE * 0 + 0.001])
def test_a_yearly_rate(tmp_path, monthly):
    path = saved(tmp_path, TRUE.assign(RF=12 * monthly))
    model = read_benchmark(advice("rate=per-period.*yearly", read_benchmark, path)[0])
    np.testing.assert_allclose(model.risk_free.values[:, 0], monthly)
    high = read_benchmark(f"{path}::rate=per-period")
    np.testing.assert_allclose(high.risk_free.values[:, 0], 12 * monthly)


def test_columns_that_are_not_used_are_not_judged():
    model = read_benchmark([TRUE.assign(level=100 + TRUE.a.cumsum()), 100 * noise("z")], "b")
    np.testing.assert_array_equal(model.values, TRUE[["b"]])
    with refused("no series 'q'. It has a, b, c"):
        read_benchmark(TRUE, "q")


def test_daily_series_get_the_same_checks(tmp_path):
    days = pd.bdate_range("2015-01-01", periods=600, name="date")
    daily = pd.DataFrame(np.random.default_rng(0).normal(0, 0.006, (600, 2)), days, ["a", "b"])
    remedy = advice("percent", read_periodic, saved(tmp_path, 100 * daily))[0]
    np.testing.assert_allclose(read_periodic(remedy).values, daily)
    with refused("a, b stays close"):
        read_periodic(daily.cumsum())


@pytest.mark.parametrize("zone", ["Asia/Tokyo", "Europe/Berlin", "Europe/London", "Asia/Kolkata"])
def test_local_month_starts_stored_in_utc(tmp_path, zone):
    local = TRUE.set_axis(MONTHS.to_timestamp().tz_localize(zone))
    assert_reads(saved(tmp_path, local), TRUE)
    assert_reads(advice("UTC", read_zoo, saved(tmp_path, local.tz_convert("UTC")))[0], TRUE)
    with refused("utc_offset="):
        read_zoo(local.tz_convert("UTC"))


def test_stamps_at_the_end_of_a_month(tmp_path):
    ends = MONTHS.to_timestamp(how="end").floor("s").tz_localize("America/New_York")
    path = saved(tmp_path, TRUE.set_axis(ends.tz_convert("UTC")))
    assert_reads(advice("UTC", read_zoo, path)[0], TRUE)
    closes = pd.date_range("1990-01-31 21:00", periods=240, freq="BME", tz="UTC")
    assert_reads(TRUE.set_axis(closes), TRUE)


@pytest.mark.parametrize("frequency", ["MS", "BMS", "B"])
def test_day_and_month_swapped_by_a_spreadsheet(tmp_path, frequency):
    dates = pd.date_range("1990-01-01", periods=240, freq=frequency)
    swapped = [d.replace(month=d.day, day=d.month) if d.day <= 12 else d for d in dates]
    true = TRUE.set_axis(dates) / 3
    remedy = advice("day and the month swapped", read_zoo, saved(tmp_path, true.set_axis(swapped)))
    np.testing.assert_allclose(read_zoo(remedy[0]).values, read_zoo(true).values)


@pytest.mark.parametrize("code", [-1, -0.999])
def test_a_total_loss_twice_is_a_code(tmp_path, code):
    remedy = advice("is a code", read_zoo, saved(tmp_path, changed(TRUE, [9, 80], "a", code)))[0]
    assert_reads(remedy, changed(TRUE, [9, 80], "a", np.nan))


@pytest.mark.parametrize("cash", [0, 0.003, -0.001, 1e-4, RATE / 20], ids=list("abcde"))
@pytest.mark.parametrize("months_out", [14, 32])
def test_rules_that_are_often_out_of_the_market_pass(cash, months_out):
    invested = pd.Series((np.arange(240) - 4) % 40 >= months_out, MONTHS)
    timing = (2 * TRUE).where(invested, cash + 0 * RATE, axis=0)
    assert_reads(timing, timing)


def test_rounded_or_capped_returns_are_no_filled_gaps():
    many = noise([f"s{i:02}" for i in range(40)], 0.01, 0.005)
    for frame in (many.round(2), (3 * many).clip(-0.015, 0.015)):
        assert_reads(Source(frame, zeros="returns"), frame)
