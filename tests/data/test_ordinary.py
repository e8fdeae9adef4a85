"""Ordinary series are read, declarations are believed, and what a refusal says is true."""

import re

import numpy as np
import pandas as pd
import pytest

from factorzoo import Source
from factorzoo.data.checks.columns import SeriesColumns
from factorzoo.data.checks.returns import examine
from factorzoo.data.series.periodic import read_periodic
from factorzoo.data.series.reading import read_zoo
from tests.data.advice import advice, noise, saved
from tests.data.ordinary import KINDS, drawn, ordinary
from tests.helpers import refused

TRUE = noise("abcd", mean=0.004).round(4)
EARLY = pd.Series(np.arange(240) < 60, TRUE.index)


@pytest.mark.parametrize("kind", KINDS)
def test_at_most_one_ordinary_file_in_a_hundred_is_refused(kind):
    refusals = 0
    for seed in range(100):
        draw, values = drawn(kind, seed)
        source = Source("own.csv", **KINDS[kind][2])
        names = [f"s{i}" for i in range(draw.columns)]
        series = SeriesColumns(values, names, str, round(12 * draw.per_month))
        found = examine(series, source, source.units or "decimal", stated=bool(source.units))
        refusals += any(found.faults)
    assert refusals <= 1
    for seed in range(4):  # The checks of dates and against a benchmark too.
        assert read_periodic(*ordinary(kind, seed)).names


WRONG = {
    "prices": 100 + TRUE.a.cumsum(),
    "running total": TRUE.a.cumsum(),
    "rate": 0.003 + 0.002 * np.sin(np.arange(240) / 20),
    "code": TRUE.a.mask(EARLY, -1),
    "filled": TRUE.a.mask(EARLY, 0.0123),
    "pasted": TRUE.a.mask(EARLY, 100 * TRUE.a),
    "in percent": 100 * TRUE.a,
}


@pytest.mark.parametrize("kind", WRONG)
def test_one_declaration_overrules_any_guess_and_no_remedy_drops_a_trial(tmp_path, kind):
    frame = TRUE.assign(x=WRONG[kind])
    path = saved(tmp_path, frame)
    with refused("values=as-given") as caught:
        read_periodic(path)
    assert "drop=" not in str(caught.value)
    np.testing.assert_allclose(read_periodic(f"{path}::values=as-given").values, frame)


def test_no_remedy_is_spelled_out_while_the_file_is_still_wrong(tmp_path):
    pasted = (100 * TRUE).assign(a=TRUE.a.mask(~EARLY, 100 * TRUE.a))
    assert not advice("pasted.*units=percent", read_periodic, saved(tmp_path, pasted))


def test_a_peg_is_read_and_named_but_rows_from_another_export_are_refused():
    peg = (100 * TRUE).assign(a=(100 * TRUE.a).mask(EARLY, TRUE.a)).round(4)
    unrounded = noise("abcd") * np.pi * 30
    with refused("pasted together"):  # Its early rows have two more decimals.
        read_zoo(Source(peg, units="percent"))
    with refused("pasted together"):  # Every series changes at once.
        read_zoo(Source(unrounded.mask(EARLY, unrounded / 100, axis=0), units="percent"))
    read = read_zoo(Source(unrounded.assign(a=peg.a * np.pi).round(4), units="percent"))
    assert "times smaller from 1990-01 to 1994-12" in read.inputs[0].alerts[0]


def test_units_that_are_declared_are_believed_and_doubts_are_reported():
    for calm in (3 * TRUE, TRUE + 0.02):  # The second earns steadily, as cash does.
        read = read_zoo(Source(calm, units="percent"))
        np.testing.assert_allclose(read.values, calm / 100)
        assert "In decimals it would be" in read.inputs[0].alerts[0]
    with refused('units="decimal".*as-given'):
        read_zoo(Source(TRUE, units="percent"))
    with refused("return of a is .* same units"):
        read_zoo(Source((100 * TRUE).assign(a=TRUE.a).round(4), units="percent"))
    read = read_zoo(Source(TRUE, units="percent", values="as-given"))
    np.testing.assert_allclose(read.values, TRUE / 100)
    assert "return of d is" in read_zoo(TRUE.assign(d=TRUE.d / 100)).inputs[0].alerts[0]


def quoted(pattern, frame):
    with refused(pattern) as caught:
        read_zoo(frame)
    return float(re.search(pattern, str(caught.value))[1])


def test_the_numbers_in_messages_are_the_files():
    level = TRUE.a.rolling(6).sum()
    found = quoted(r"autocorrelation ([\d.]+\d)", TRUE.assign(x=level))
    assert found == pytest.approx(level.autocorr(), abs=0.005)
    size = np.median(np.abs(TRUE.to_numpy()))
    assert quoted(r"would be (\d+)%", 100 * TRUE) == pytest.approx(1e4 * size, rel=0.01)
    pasted = TRUE.a.mask(EARLY, 300 * TRUE.a)
    ratio = pasted[EARLY].abs().median() / pasted[~EARLY].abs().median()
    assert quoted(r"about (\d+) times", TRUE.assign(a=pasted)) == pytest.approx(ratio, rel=0.05)


def test_a_refusal_names_a_few_columns_only(tmp_path):
    market = noise(["MKT"], 0.04, 0.005, seed=1)
    funds = noise([f"fund{i}" for i in range(300)], 0.01).add(market.MKT + 0.004, axis=0)
    with refused("300 series in a file of their own") as caught:
        read_periodic(saved(tmp_path, funds.join(TRUE)), market.assign(RF=0.004))
    assert len(str(caught.value)) < 700


def test_a_publishers_wild_early_month_is_read():
    calm = noise("abcd", 0.012)
    calm.iloc[2] = [-0.47, 0.44, -0.52, 0.47]
    long = calm.melt(ignore_index=False, var_name="name", value_name="ret").reset_index()
    for given in (calm, long.assign(location="world_ex_us", weighting="vw_cap")):
        np.testing.assert_allclose(read_zoo(given).values, calm)
