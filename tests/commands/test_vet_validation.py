"""The forecast's record on real anomalies, through the script that the docs quote."""

import polars as pl
import pytest

import factorzoo
from examples.validate_vet import ZOOS, forecasts
from factorzoo.data.catalog import read_catalog
from factorzoo.data.series.reading import read_zoo


@pytest.fixture(scope="module")
def osap(shared):
    return [shared / name for name in ZOOS["OSAP"]]


@pytest.fixture(scope="module")
def table(osap):
    return forecasts(read_zoo(osap[0]), read_catalog(osap[1]))


def test_vet_beats_the_simple_rules_and_its_intervals_cover(table):
    scores = table.group_by("rule").agg(pl.mean("loss", "log_score", "covered"), count=pl.len())
    ours = scores.filter(rule="vet").row(0, named=True)
    noise = (table["noise"] * table["weight"]).mean()
    assert ours["count"] == 188
    assert ours["loss"] - noise <= (scores.filter(rule="in-sample mean")["loss"].item() - noise) / 2
    assert (ours["loss"], ours["log_score"]) == (scores["loss"].min(), scores["log_score"].max())
    assert 0.85 <= ours["covered"] <= 0.97  # The allowance for drift widens the interval.


def test_the_script_scores_the_forecast_of_a_new_signal(osap, table):
    zoo, catalog = osap
    dates = {"start": "1963", "end": "2010", "as_of": "2013"}
    result = factorzoo.vet(f"{zoo}::columns=GP", zoo=f"{zoo}::drop=GP", catalog=catalog, **dates)
    row = table.filter(rule="vet", name="GP").row(0, named=True)
    assert result.expected_return == pytest.approx(row["outcome"] - row["error"])
