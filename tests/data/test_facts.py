"""What is known about a series, and its costs, survive every way of reading it."""

import gc
from dataclasses import replace

import numpy as np
import pandas as pd
import polars as pl
import pytest

from factorzoo import Source, read_returns
from factorzoo.commands.common.inputs import catalog_of, read_both, zoo_against
from factorzoo.data.files.results import carrying
from factorzoo.data.known import Known
from factorzoo.data.series.periodic import read_periodic
from factorzoo.data.series.reading import read_benchmark, read_zoo
from tests.data.advice import noise
from tests.helpers import refused

FACTS = Known("measured", direction=-1, stock_level=True, tried=7, suspect=True, ours=True)
MODEL = noise(["MKT"], 0.04, 0.005, seed=1).assign(RF=0.004)


def made_by_us(decimals, facts=FACTS):
    """These returns as the table of a sort, at a cost of 0.01% a period."""
    index = decimals.index.astype(str).rename("date")
    rows = (100 * decimals).set_axis(index).melt(ignore_index=False).reset_index()
    table = pl.from_pandas(rows).rename({"variable": "signal", "value": "gross"})
    table = table.with_columns(turnover=10.0, cost=0.01, net=pl.col("gross") - 0.01)
    return carrying(table, dict.fromkeys(decimals, facts))


@pytest.mark.parametrize("step", ["B", "W-FRI", "MS"])
@pytest.mark.parametrize("options", [{}, {"shift": 1}, {"drop": "b"}, {"columns": "a:b,b:x"}])
def test_facts_and_costs_survive(step, options):
    dates = pd.date_range("1990-01-01", periods=240, freq=step)
    given = Source(made_by_us(noise("ab").set_axis(dates) / 4), **options)
    name = "x" if "columns" in options else "a"
    for read in (read_zoo([given, noise("z")]), read_periodic(given)):
        assert read.about(name) == FACTS and read.about("z") == Known()
        assert np.nanmin(read.costs.percent[:, read.costs.names.index(name)]) > 0.0099
    assert read_zoo(read_returns(given)).about(name) == FACTS


def test_hindsight_moves_with_the_dates():
    chosen = made_by_us(noise("a"), Known(chosen_until="2005-12", ours=True))
    assert read_zoo(Source(chosen, shift=2)).about("a").chosen_until == "2006-02"
    weeks = noise("a").set_axis(pd.date_range("2003-01-03", periods=240, freq="W-FRI")) / 4
    chosen = made_by_us(weeks, Known(chosen_until="2005-12", ours=True))
    # December's last week now lies in January.
    assert read_periodic(Source(chosen, shift=1)).about("a").chosen_until == "2006-01"


@pytest.mark.parametrize(
    "odd",
    [
        noise("abcdef", 0.01).add(MODEL.MKT + 0.004, axis=0),
        noise("a", 0.01).add(MODEL.MKT.shift(1), axis=0),
        noise("ab").mul(np.where(np.arange(240) < 60, 100, 1), axis=0),
        noise("abcdefghij", mean=-0.012),
    ],
    ids=["like the market", "a month late", "uneven", "unsigned"],
)
def test_what_we_made_is_not_judged_again(odd):
    catalog = pd.DataFrame({"name": odd.columns, "direction": -1, "sample_end": 2004})

    def read(given):
        zoo = read_both(given, MODEL, None)[0]
        catalog_of(zoo, catalog, given)
        return zoo.values, zoo_against(given, None).values, read_periodic(given, MODEL).values

    with refused("."):
        read(odd)
    for values in read(made_by_us(odd)):
        np.testing.assert_allclose(values, odd.dropna() if len(values) < 240 else odd)


def test_a_model_of_ours_may_hold_near_copies():
    twins = noise(["MKT", "b"], 0.002).add(MODEL.MKT, axis=0)
    assert read_benchmark(made_by_us(twins)).names == ("MKT", "b")
    with refused("two market factors"):
        read_benchmark(twins)


def test_a_copy_of_a_sorts_table_says_what_it_has_lost():
    uneven = noise("ab").mul(np.where(np.arange(240) < 60, 100, 1), axis=0)
    from_elsewhere = made_by_us(uneven).with_columns(turnover=20.0)
    read = read_zoo(from_elsewhere.filter(signal="a"))
    assert read.about("a") == Known(stock_level=True, ours=True)
    assert "::columns" in read.inputs[0].alerts[0]


def test_a_catalogs_direction_turns_only_a_sorts_signal_or_through_signs():
    returns, directions = noise("a"), {"a": -1}
    catalog = pd.DataFrame({"name": ["a"], "direction": [-1]})
    np.testing.assert_array_equal(read_zoo(returns).held(directions).values, returns)
    sort = made_by_us(returns, Known(stock_level=True, ours=True))
    for given in (sort, Source(sort, signs=catalog), Source(returns, signs=catalog)):
        np.testing.assert_allclose(read_zoo(given).held(directions).values, -returns)
    assert (read_zoo(Source(sort, signs=catalog)).costs.values > 0).all()


def test_a_net_series_is_never_reversed_and_a_gross_one_is_not_called_net():
    assert read_zoo(Source(noise("a"), costs="paid")).about("a").costs == "paid"
    net = made_by_us(noise("a"), Known(costs="paid", ours=True))
    for given in (Source(noise("a"), costs="paid", signs="unknown"), Source(net, signs="unknown")):
        with refused("cannot be reversed"):
            read_zoo(given)
    with refused("not paid yet"):
        read_zoo(Source(made_by_us(noise("a")), costs="paid"))


def test_filtered_rows_keep_every_doubt_after_their_tables_are_gone():
    decimals = noise("ab", seed=901)
    wide = Known("measured", tried=50, ours=True)
    made_by_us(decimals)
    made_by_us(noise("ab", seed=902), replace(wide, tried=999, only_survivors=True))
    rows = made_by_us(decimals, wide).filter(signal="a").tail(100)
    gc.collect()
    assert read_zoo(rows).about("a") == replace(wide, suspect=True)
    edited = rows.with_columns(cost=0.02)
    assert read_zoo(edited).about("a").tried == 1
    extended = pl.concat([rows.head(50), edited.tail(50)])
    assert read_zoo(extended).about("a").tried == 1


@pytest.mark.parametrize("searches", [(3, 50), (50, 3)])
def test_rows_that_two_runs_made_count_the_wider_search(searches):
    decimals = noise("ab", seed=900 + searches[0])
    tables = [made_by_us(decimals, Known(tried=tried, ours=True)) for tried in searches]
    assert read_zoo(tables[0].filter(signal="a")).about("a").tried == 50
