"""The price-based variables against a panel that was computed elsewhere, from real prices."""

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose

from factorzoo import build_panel
from factorzoo.wrds.readers.french_factors import read_french_factors


@pytest.fixture(scope="module")
def both(shared):
    theirs = pl.read_parquet(shared / "stocks" / "us_monthly_panel.parquet").with_columns(
        pl.col("month").dt.date(), permno=pl.col("ticker").rank("dense").cast(pl.Int64)
    )
    french_daily = shared / "macro" / "F-F_Research_Data_Factors_daily.csv"
    prices = pl.read_parquet(shared / "stocks" / "us_daily_prices_20.parquet")
    close = pl.col("close")
    # These prices skip some trading days, and a return across a skipped day is not a daily one.
    days = (
        read_french_factors(french_daily, daily=True)
        .frame.select("date")
        .join(prices.select("ticker").unique(), how="cross")
        .join(prices, on=["ticker", "date"], how="left")
        .join(theirs.select("ticker", "permno").unique(), on="ticker")
        .sort("permno", "date")
        .select("permno", "date", ret=close / close.shift().over("permno") - 1, prc="close")
        .with_columns(cfacpr=1)
    )
    ours = build_panel(
        theirs.select("permno", "ret", date="month", prc="adj_close"),
        french=shared / "french" / "F-F_Research_Data_5_Factors_2x3_CSV.zip",
        crsp_daily=days,
        french_daily=french_daily,
        min_price=0,
        min_history=0,
    ).panel
    following = pl.col("month").dt.offset_by("1mo").dt.strftime("%Y-%m")
    return ours.join(theirs.with_columns(following), on=["permno", "month"], suffix="_theirs")


def pair(both, name):
    ours, theirs = both.select(name, f"{name}_theirs").fill_nan(None).drop_nulls()
    return ours.to_numpy(), theirs.to_numpy()


@pytest.mark.parametrize(
    "name",
    [
        "ret_1_0",
        "ret_6_1",
        "ret_12_1",
        "ret_12_6",
        "ret_36_12",
        "max_ret_monthly",
        "tot_vol",
        "idiovol_ff3",
    ],
)
def test_the_same_definition_gives_the_same_values(name, both):
    ours, theirs = pair(both, name)
    assert len(ours) > 9_000
    assert_allclose(ours, theirs, rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("name", ["beta", "beta_sq", "idiovol_capm", "price_52wk_hi"])
def test_a_nearly_equal_definition_gives_nearly_equal_values(name, both):
    """Theirs use another release of the market return, the divisor n − 1, and 252 days."""
    ours, theirs = pair(both, name)
    assert np.corrcoef(ours, theirs)[0, 1] > 0.999
    assert np.median(ours / theirs) == pytest.approx(1, abs=0.01)
