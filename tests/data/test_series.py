import io
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pytest

from factorzoo import Source, read_returns
from factorzoo.data.series.reading import read_benchmark, read_zoo
from factorzoo.simulation.zoo import simulate_zoo
from tests.helpers import refused

ZOO = simulate_zoo(anomalies=3, months=60).zoo
RETURNS = pl.exclude("month")


def in_month(frame, month, name):
    return frame.filter(month=month)[name].item()


def test_french_files_match_pandas(shared):
    path = shared / "french" / "49_Industry_Portfolios_CSV.zip"
    with zipfile.ZipFile(path) as archive:
        text = archive.read(archive.namelist()[0]).decode()
    block = io.StringIO(text.split("-- Monthly")[1].split("\r\n\r\n")[0])
    expected = pd.read_csv(block, index_col=0).replace(-99.99, np.nan) / 100
    np.testing.assert_allclose(read_returns(path).drop("month").to_numpy(), expected.to_numpy())


def test_portfolios_become_excess_returns_or_are_refused(shared, ff6):
    path = shared / "french" / "49_Industry_Portfolios_CSV.zip"
    with refused("need a risk-free rate"):
        read_zoo(path)
    excess = read_zoo(path, read_benchmark(ff6).risk_free).to_frame()
    raw, rate = (
        in_month(read_returns(path), "2000-01", "Food"),
        in_month(read_returns(ff6), "2000-01", "RF"),
    )
    assert rate > 0 and in_month(excess, "2000-01", "Food") == pytest.approx(raw - rate)


def test_jkp_is_not_signed_again_and_osap_is_percent(shared, jkp):
    raw = pl.read_parquet(jkp).filter(name="age", direction=-1).row(-1, named=True)
    assert in_month(read_returns(jkp), f"{raw['date']:%Y-%m}", "age") == raw["ret"]
    path = shared / "osap" / "PredictorLSretWide.csv"
    frame = pd.read_csv(path, index_col=0)
    for given in (path, frame, frame / 100):
        np.testing.assert_allclose(read_returns(given).drop("month").to_numpy(), frame / 100)
    assert read_returns(shared / "jkp" / "[usa]_[all_themes]_[monthly]_[vw_cap].csv").width == 14


def test_newb6_from_the_publishers_files(shared, ff6):
    aqr = sorted((shared / "aqr").iterdir())
    files = [
        f"{ff6[0]}::columns=mkt-rf",
        f"{shared}/q/q5_factors_monthly_2023.csv::columns=R_ROE:ROE,ia",
        shared / "liquidity" / "liq_data_1962_2023.txt",
        f"{aqr[0]}::columns=USA:BAB",
        Source(aqr[1], columns={"USA": "HMLD"}),
    ]
    benchmark = read_benchmark(files)
    assert benchmark.names == ("Mkt-RF", "ROE", "IA", "LIQ", "BAB", "HMLD")
    sds = benchmark.window(1985 * 12, 2023 * 12 + 11).values.std(axis=0)
    assert ((sds > 0.015) & (sds < 0.05)).all()
    assert in_month(benchmark.to_frame(), "1967-12", "LIQ") is None
    with refused("occurs in more than one"):
        read_benchmark(aqr, "USA")


def test_undated_files_need_a_first_month(shared):
    for path in (shared / "ptree").iterdir():
        with refused("first-month=YYYY-MM"):
            read_returns(path)
        frame = read_returns(f"{path}::first-month=1981-01")
        assert (frame.shape, frame["month"][-1]) == ((480, 11), "2020-12")


def test_compounded_daily_factors_match_the_monthly_ones(shared, ff6):
    path = shared / "macro" / "F-F_Research_Data_Factors_daily.csv"
    both = read_returns(path).join(read_returns(ff6[0]), on="month")
    assert (both["Mkt-RF"] - both["Mkt-RF_right"]).abs().mean() < 5e-4


def test_compounding_leaves_out_partial_months():
    days = pd.bdate_range("2020-01-15", "2020-05-29")
    daily = pd.Series(np.random.default_rng(0).normal(0, 0.01, len(days)), days, name="x")
    daily["2020-04-08"] = np.nan
    monthly = read_returns(
        Source(pd.concat([daily, daily.fillna(0).rename("y")], axis=1), compound=True)
    )
    assert monthly["x"].is_null().to_list() == [True, False, False, False, False]
    assert monthly["x"][1] == pytest.approx((1 + daily["2020-02"]).prod() - 1)


def test_a_jkp_file_with_several_locations():
    long = ZOO.unpivot(index="month", variable_name="name", value_name="ret")
    usa = long.with_columns(location=pl.lit("usa"), weighting=pl.lit("ew"))
    both = pl.concat([usa, usa.with_columns(-pl.col("ret"), location=pl.lit("jpn"))])
    with refused("jpn, usa"):
        read_returns(both)
    assert read_returns(Source(both, location="USA")).equals(ZOO)


def with_cell(value):
    return ZOO.with_columns(sim_2=pl.when(month="2022-03").then(value).otherwise("sim_2"))


def test_one_huge_return_is_no_reason_to_refuse():
    assert in_month(read_returns(with_cell(27.6)), "2022-03", "sim_2") == 27.6


def test_stated_units_settle_a_doubtful_spread():
    wild = ZOO.with_columns(RETURNS / RETURNS.std() / 4)
    assert read_returns(Source(wild, units="decimal")).equals(wild)


def test_a_declared_code_is_missing():
    assert (
        in_month(read_returns(Source(with_cell(-99.99), missing=[-99.99])), "2022-03", "sim_2")
        is None
    )


def test_a_missing_row_is_a_gap():
    assert (
        in_month(read_returns(ZOO.filter(pl.col("month") != "2022-03")), "2022-03", "sim_1") is None
    )


@pytest.mark.parametrize(
    ("given", "message"),
    [
        (ZOO.with_columns(RETURNS * 100), 'units="percent"'),
        (ZOO.with_columns(pl.col("sim_2") * 100), "a typical return of sim_2 is 206%.*same units"),
        (Source(ZOO.with_columns(RETURNS * 100), units="decimal"), "cannot be in decimals"),
        (with_cell(-99.99), "column sim_2, 2022-03: -99.99 is a code"),
        (with_cell(-0.9999), "is a code for a missing value"),
        (with_cell(float("inf")), "'inf' is not a number"),
        (ZOO.with_columns(RETURNS.add(1).cum_prod()), "looks like prices"),
        (ZOO.with_columns(RETURNS.add(1)), "1 \\+ return"),
        (ZOO.head(12).with_columns(RETURNS.add(1).cum_prod()), "looks like prices"),
        (ZOO.with_columns(recession=pl.col("sim_1") < -0.03), "recession never falls below 0"),
        (ZOO.with_columns(RETURNS / RETURNS.std() / 4), "could be in decimals or in percent"),
        (
            Source(ZOO.with_columns(pl.col("sim_1", "sim_3").round(4) * 100), units="percent"),
            "a typical return of sim_2 is 0.0206%.*same units",
        ),
        (ZOO.with_columns(RF=0.3), "RF is named like the risk-free rate"),
        (ZOO.rename({"sim_1": "RF"}), "rename it if it is a factor"),
        (ZOO.rename({"month": "date", "sim_1": "month"}), "no series can have that name"),
        (pl.DataFrame(), "has no columns"),
        ([], "No returns were given"),
        (ZOO.gather_every(3), "quarterly or annual"),
        (pl.concat([ZOO, with_cell(0.5)]), "two returns for sim_2 in 2022-03"),
        (Source(ZOO, compound=True), "nothing to compound"),
        (Source(ZOO, location="usa"), "location does not apply"),
        (Source(ZOO, first_month="1990-01"), "has its own dates"),
        (ZOO.with_columns(permno=1), "panel of stocks"),
        ("missing.csv", "missing.csv does not exist"),
        ("zoo.csv::unit=percent", "'unit' is no option"),
        ("zoo.csv::units=bp", "units must be decimal or percent"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_monthly_returns_is_refused(given, message):
    with refused(message):
        read_returns(given)


def test_a_benchmark_has_no_risk_free_factor_and_may_be_limited():
    assert read_benchmark(ZOO.with_columns(rf=0.001)).names == ("sim_1", "sim_2", "sim_3")
    with refused("1 to 10 factors"):
        read_benchmark(simulate_zoo(anomalies=11).zoo, most=10)
    assert len(read_benchmark(simulate_zoo(anomalies=11).zoo).names) == 11
