import numpy as np
import polars as pl
import pytest

from factorzoo import Source
from factorzoo.data.catalog import read_catalog
from factorzoo.data.files.months import format_month
from factorzoo.data.files.tables import open_table
from factorzoo.data.panels import columns as panel_columns
from factorzoo.data.panels.layout import PanelSpec
from factorzoo.data.panels.panel import open_panel
from factorzoo.methods.baserate.panel_slopes import estimate_slopes
from factorzoo.methods.baserate.portfolios import Recipe
from factorzoo.numerics.workers import Threads
from tests.helpers import refused
from tests.reference import base_rate as reference

STOCKS, MONTHS = 90, 8
NEXT_MONTH = pl.col("month").dt.offset_by("1mo")
LAST_MONTH = pl.col("month").dt.offset_by("-1mo")


@pytest.fixture
def frame():
    """Same-month timing, shuffled, with gaps and missing values."""
    rng = np.random.default_rng(0)
    rows = STOCKS * MONTHS
    returns = rng.normal(0, 0.1, (STOCKS, MONTHS))
    full = pl.DataFrame(
        {
            "id": np.repeat(np.arange(STOCKS) + 5, MONTHS),
            "month": np.tile(np.datetime64("1999-10") + np.arange(MONTHS), STOCKS).astype("M8[D]"),
            "ret": np.where(rng.random(rows) < 0.05, np.nan, returns.ravel()),
            "prc": (rng.uniform(0.5, 20, (STOCKS, 1)) * (1 + returns).cumprod(axis=1)).ravel(),
            "a": np.where(rng.random(rows) < 0.1, np.nan, rng.normal(size=rows)),
            "b": rng.integers(0, 3, rows),
        }
    )
    return full.fill_nan(None).sample(fraction=0.93, shuffle=True, seed=1)


def opened(data, catalog=None, timing="same-month", **spec):
    return open_panel(open_table(data), PanelSpec(timing=timing, **spec), read_catalog(catalog))


def slopes(data, name="a", min_price=None, recipe=None, fold_seed=None, **spec):
    panel = opened(data, **spec)
    sample = panel.sample(min_price, spec.get("weight"))
    found = estimate_slopes(panel, sample, recipe or Recipe(), Threads(2), fold_seed=fold_seed)
    i = found.names.index(name)
    return {
        format_month(found.first + t): (found.slope[t, i], found.se[t, i], found.stocks[t, i])
        for t in np.flatnonzero(np.isfinite(found.slope[:, i]))
    }


def assert_same(found, expected, rtol=1e-9):
    assert found.keys() == expected.keys()
    assert len(found) >= 4
    np.testing.assert_allclose(list(found.values()), [expected[m] for m in found], rtol=rtol)


def as_lagged(frame, *columns):
    earlier = frame.select("id", NEXT_MONTH, *columns)
    return frame.drop(columns).join(earlier, on=["id", "month"], how="left")


@pytest.mark.parametrize("name", ["a", "b"])
def test_slopes_match_statsmodels_across_gaps(frame, name):
    assert_same(slopes(frame, name), reference.panel_slopes(frame.to_pandas(), name))


def test_a_missing_month_is_not_bridged(frame):
    found = slopes(frame.filter(pl.col("month").dt.month() != 1))
    assert list(found) == ["1999-11", "1999-12", "2000-03", "2000-04", "2000-05"]


@pytest.mark.parametrize("second_file", [False, True])
@pytest.mark.parametrize("timing", ["same-month", "lagged", "lead"])
def test_every_timing_gives_the_same_slopes(frame, timing, second_file):
    later = frame.select("id", LAST_MONTH, "ret")
    data = {
        "same-month": frame,
        "lagged": as_lagged(frame, "a", "b"),
        "lead": frame.drop("ret").join(later, on=["id", "month"], how="left"),
    }[timing]
    spec = {}
    if second_file:
        keys = (
            pl.col("id").cast(pl.String).str.zfill(6),
            pl.col("month").dt.month_end().alias("date"),
        )
        spec["returns_file"], data = data.select(*keys, "ret").reverse(), data.drop("ret")
    assert_same(slopes(data, timing=timing, returns="ret", **spec), slopes(frame))


@pytest.mark.parametrize("kind", ["parquet", "csv", "large csv", "european", "pandas", "sliced"])
def test_every_container_gives_the_same_slopes(frame, kind, tmp_path, monkeypatch):
    data = tmp_path / ("p.parquet" if kind == "parquet" else "p.csv")
    if kind == "parquet":
        frame.write_parquet(data, row_group_size=101)
    elif kind == "pandas":
        data = frame.to_pandas().assign(month=lambda d: d["month"].dt.to_period("M"))
        data = data.set_index(["id", "month"])
    elif kind == "sliced":
        data = pl.concat([frame[203:], frame[:203]], rechunk=False)
    else:
        tickers = pl.col("id").cast(pl.String).replace({"5": "NA", "6": "nan"})
        marks = {"separator": ";", "decimal_comma": True} if kind == "european" else {}
        text = frame.with_columns(tickers, pl.col("month").dt.strftime("%Y%m")).write_csv(
            null_value="NA", **marks
        )
        data.write_text(text + "Source: our own simulation\n")
        if kind == "large csv":
            monkeypatch.setattr(panel_columns, "_TEXT_BYTES_IN_MEMORY", 0)
    assert_same(slopes(data), slopes(frame))


def test_an_offset_and_percent_units_change_nothing(frame):
    changed = frame.with_columns(pl.col("a") + 1e8, pl.col("ret") * 100)
    assert_same(slopes(Source(changed, units="percent")), slopes(frame), rtol=1e-5)
    with refused("percent"):
        slopes(changed)


def test_every_row_is_used_or_counted(frame):
    no_key = frame.head(2).with_columns(id=None)
    sample = opened(pl.concat([frame, frame.head(3), no_key], how="vertical_relaxed")).sample()
    pairs = frame.select("id", NEXT_MONTH).join(frame, on=["id", "month"])
    assert sample.left_out == {
        "no identifier or no month": 2,
        "repeats an earlier row": 3,
        "the stock has no row in the month of the return": frame.height - pairs.height,
        "the return is missing, or a code for missing": pairs["ret"].null_count(),
    }
    assert (sample.month < sample.months).sum() == pairs["ret"].count()
    assert opened(frame).unpredicted_returns() == frame["ret"].count() - pairs["ret"].count()


def test_an_unknown_code_among_the_returns_is_refused_with_its_row(frame):
    stock = frame["id"][0]
    coded = frame.with_columns(ret=pl.when(id=stock).then(-99.99).otherwise("ret"))
    with refused(f"ret, id {stock} in "):
        slopes(coded)


def test_repeats_that_agree_collapse(frame):
    assert_same(slopes(pl.concat([frame, frame.head(200)])), slopes(frame))


@pytest.mark.parametrize("column", ["ret", "a"])
def test_repeats_that_disagree_are_refused(frame, column):
    other = frame.drop_nulls().head(1).with_columns(pl.col(column) + 0.01)
    with refused(f"two rows for id {other['id'][0]} in .* on {column} "):
        slopes(pl.concat([frame, other]))


@pytest.mark.parametrize("bytes_in_memory", [0, 10**9])
def test_crsp_codes_and_infinities_are_missing(frame, tmp_path, monkeypatch, bytes_in_memory):
    monkeypatch.setattr(panel_columns, "_TEXT_BYTES_IN_MEMORY", bytes_in_memory)
    row = pl.int_range(pl.len())
    codes = pl.when(row < 9).then(pl.lit("C")).when(row < 18).then(pl.lit("-66.0"))
    frame.with_columns(
        ret=codes.otherwise(pl.col("ret").cast(pl.String)),
        a=pl.when(row.is_between(30, 40)).then(np.inf).otherwise("a"),
    ).write_csv(tmp_path / "p.csv")
    blanked = frame.with_columns(
        pl.when(row >= 18).then("ret"), pl.when(~row.is_between(30, 40)).then("a")
    )
    assert_same(slopes(tmp_path / "p.csv"), slopes(blanked))


def test_a_declared_code_is_missing_and_a_word_is_refused(frame):
    assert_same(slopes(Source(frame.fill_null(-999), missing=[-999])), slopes(frame))
    with refused(r"column a, id \d+ in .*'see note' is not a number"):
        slopes(frame.with_columns(pl.col("a").cast(pl.String).fill_null("see note")))


@pytest.mark.parametrize("layout", ["same-month", "lagged", "lagged but price", "second file"])
def test_the_price_filter_uses_last_months_price(frame, layout):
    expected = slopes(frame.with_columns(pl.when(pl.col("prc") >= 5).then("a")))
    quoted = frame.with_columns(pl.col("prc") * (1 - 2 * (pl.col("id") % 2)))
    data, spec = {
        "same-month": (quoted, {}),
        "lagged": (as_lagged(quoted, "a", "prc"), {"timing": "lagged"}),
        "lagged but price": (as_lagged(quoted, "a"), {"timing": "lagged"}),
        "second file": (quoted.drop("ret", "prc"), {"returns_file": quoted}),
    }[layout]
    assert_same(slopes(data, min_price=5, unadjusted_price="prc", **spec), expected)


def test_the_price_filter_is_one_by_default_and_needs_a_named_column(frame):
    assert "price below 1" in opened(frame, unadjusted_price="prc").sample().left_out
    assert "looks ahead" in opened(frame.rename({"prc": "adj"}), unadjusted_price="adj").notes[0]
    with refused("--unadjusted-price"):
        opened(frame).sample(min_price=1)


def test_jkp_flags_filter_rows_and_are_no_predictors(frame):
    jkp = frame.rename({"month": "eom", "ret": "ret_exc"}).with_columns(
        obs_main=pl.col("id") % 7 > 0, common=1, permno="id", ret_exc_lead1m="ret_exc", sic2="b"
    )
    assert list(opened(jkp).variables) == ["a", "b", "prc"]
    assert_same(slopes(jkp), slopes(frame.filter(pl.col("id") % 7 > 0)))
    catalog = pl.DataFrame({"name": ["A", "permno", "ret_exc_lead1m", "absent"]})
    panel = opened(jkp, catalog)
    assert list(panel.variables) == ["a"]
    assert panel.columns_left_out["in the catalog, but not in the panel"] == ["absent"]
    with refused("needs --timing lead"):
        opened(jkp, returns="ret_exc_lead1m")


def test_jkp_lead_returns_are_found_by_name(frame):
    later = frame.select("id", LAST_MONTH, ret_exc_lead1m="ret")
    jkp = frame.join(later, on=["id", "month"]).rename({"month": "eom", "ret": "ret_exc"})
    assert_same(slopes(jkp, timing="lead"), slopes(frame))


def test_lagged_layouts_leave_out_industry_codes_and_the_same_months_price(frame, tmp_path):
    day = pl.col("month").dt.month_end().dt.strftime("%Y%m%d")
    lagged = as_lagged(frame, "a").select("a", "prc", permno="id", DATE=day, sic2="b")
    lagged.write_csv(tmp_path / "datashare.csv")
    returns = frame.select(PERMNO="id", date="month", RET="ret")
    spec = {"timing": "lagged", "returns_file": returns}
    assert list(opened(tmp_path / "datashare.csv", **spec).variables) == ["a"]
    assert_same(slopes(tmp_path / "datashare.csv", **spec), slopes(frame))


def test_columns_can_be_picked_renamed_and_dropped(frame):
    labelled = frame.with_columns(company=pl.lit("Acme"), fwd_ret_3m="a")
    assert opened(Source(labelled, columns={"a": "value"})).variables == {"value": "a"}
    assert list(opened(Source(labelled, drop=["prc"])).variables) == ["a", "b"]


def test_the_return_in_disguise_is_refused(frame):
    leaky = frame.with_columns(reversal=-3 * pl.col("ret"))
    assert slopes(leaky, "reversal")
    with refused(r"reversal has a correlation of -1\.00"):
        slopes(leaky, timing="lagged")


def test_unusable_panels_say_why(frame):
    with refused("needs --timing.*For daily or weekly data"):
        opened(frame, timing=None)
    with refused("all stocks have the same a"):
        slopes(frame.select("id", "month", "ret", pl.col("a").mean().over("month")))
    with refused(r"No month .* has 30 stocks"):
        slopes(frame.filter(pl.col("id") < 20))
    with refused(r"No row .* can be used"):
        slopes(frame.filter(pl.col("month").dt.month() % 3 == 0))


def test_folds_depend_on_the_seed_but_not_on_the_order_of_rows(frame):
    def shrinkage(data, seed):
        panel = opened(data)
        return estimate_slopes(panel, panel.sample(), Recipe(), Threads(), fold_seed=seed).shrinkage

    np.testing.assert_allclose(shrinkage(frame, 0), shrinkage(frame.reverse(), 0))
    assert not np.allclose(shrinkage(frame, 0), shrinkage(frame, 1))
    assert_same(slopes(frame, fold_seed=0), slopes(frame))
