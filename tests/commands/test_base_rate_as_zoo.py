"""A base-rate run is a zoo for the other commands, with its dates and its prior."""

import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import factorzoo
from factorzoo.commands.common.inputs import catalog_of, zoo_against
from factorzoo.data.files.months import format_month
from factorzoo.data.known import MonthlyPrior
from factorzoo.simulation.panel import simulate_panel

SIMULATED = simulate_panel(stocks=50, variables=8, months=150, variance=2.0)
FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"


@pytest.fixture(scope="module")
def result():
    return factorzoo.base_rate(
        SIMULATED.panel, timing="same-month", catalog=SIMULATED.catalog, scale=4, threshold=0.5
    )


def assert_is_the_zoo(given, result):
    zoo, variables = zoo_against(given, None), result.variables.sort("name")
    slopes = result.slopes.pivot("name", index="month", values="slope").select(zoo.names)
    expected = result.settings["scale"] * slopes.to_numpy() * variables["direction"].to_numpy()
    np.testing.assert_allclose(zoo.percent, expected)
    dates = catalog_of(zoo, None, given).of(zoo.names)["published"]
    assert list(map(format_month, dates)) == variables["published"].to_list()
    assert zoo.about(zoo.names[0]).prior == MonthlyPrior(
        result.outlook["month"],
        result.outlook["variance"],
        result.settings["scale"],
        result.settings["threshold"],
        upper_bound=False,
    )


def test_a_result_its_table_and_its_folder_are_one_zoo(result, tmp_path):
    result.save(tmp_path)
    assert -1 in result.variables["direction"]
    for given in (result, result.returns, tmp_path, tmp_path / "returns.csv"):
        assert_is_the_zoo(given, result)


@pytest.mark.parametrize("number", [1, 2])
def test_so_is_a_run_of_an_older_format(number, tmp_path):
    shutil.unpack_archive(FIXTURES / f"format-{number}.tar.xz", tmp_path, filter="data")
    folder = tmp_path / "demo" / "base-rate"
    result = factorzoo.load(folder)
    assert_is_the_zoo(folder, result)
    assert all(result.to_latex(name) for name in ("performance", "robustness", "selection"))
    assert ("0.04% without it; its Sharpe ratio is significantly higher" in result.finding) == (
        number == 1
    )


def test_a_catalog_overrules_the_dates_and_a_new_name_keeps_them(result):
    given = factorzoo.Source(result, columns="signal_1,signal_2:other")
    zoo = zoo_against(given, None)
    catalog = pl.DataFrame({"name": ["Signal 1"], "published": ["2001-05"]})
    dates = catalog_of(zoo, catalog, given).of(["signal_1", "other"])["published"]
    own = result.variables.filter(name="signal_2")["published"].item()
    assert list(map(format_month, dates)) == ["2001-05", own]


def test_the_prior_from_returns_alone_is_an_upper_bound(result):
    again = factorzoo.base_rate(result)
    assert again.variables["published"].equals(result.variables["published"])
    assert again.handover().known["signal_1"].prior.upper_bound
