"""The checks raise no alarm on published series, and find faults that are put into them."""

from dataclasses import replace

import numpy as np
import pytest

from factorzoo import Source, read_returns
from factorzoo.commands.common.inputs import catalog_of, read_both, zoo_against
from factorzoo.data.catalog import read_catalog
from factorzoo.data.checks.columns import SeriesColumns
from factorzoo.data.checks.returns import examine
from factorzoo.data.series.comparisons import check_against
from factorzoo.data.series.reading import read_benchmark, read_zoo
from factorzoo.data.series.totals import check_alone
from tests.helpers import refused


@pytest.fixture(scope="module")
def osap(shared):
    return read_zoo(shared / "osap" / "PredictorLSretWide.csv")


@pytest.mark.parametrize("months", [36, 120, 1200])
def test_no_false_alarm_in_any_window(osap, jkp, ff6, months):
    model, source = read_benchmark(ff6), Source("own.csv")
    for zoo in (osap, read_zoo(jkp)):
        for first in range(zoo.first, zoo.last - 35, months // 2):
            part = zoo.window(first, first + months - 1)
            found = examine(SeriesColumns(part.values, part.names, str), source, "decimal")
            assert not found.alerts and not any(found.faults)
            own = replace(part, undeclared=frozenset(part.names))
            check_against(own, model)
            check_alone(own)


def test_portfolios_without_their_publishers_layout(shared, ff6):
    industries = read_returns(shared / "french" / "49_Industry_Portfolios_CSV.zip")
    ptree = f"{shared}/ptree/test_asset_ptree_1.csv::first-month=1981-01"
    for zoo in (industries, ptree):
        with refused("long-only"):
            read_both(zoo, ff6, None)
        with refused("long-only"):
            zoo_against(zoo, None)
    assert len(read_both(f"{ptree}::returns=excess", ff6, None)[0].names) == 10


def test_a_benchmark_that_is_misdated_or_has_the_market_twice(shared, jkp, ff6):
    with refused("dates of one are off"):
        read_both(jkp, [ff6[0], Source(ff6[1], shift=1)], None)
    with refused("Mkt-RF and MKT are two market factors"):
        read_benchmark([*ff6, shared / "q" / "q5_factors_monthly_2023.csv"])


def test_osap_without_its_signs_and_in_snake_case(shared, osap):
    path = shared / "osap" / "SignalDoc.csv"
    assert not catalog_of(osap, path, None).inputs[0].alerts
    catalog = read_catalog(path)
    directions = np.nan_to_num(catalog.numbers("direction", osap.names), nan=1)
    with refused("seems to be unsigned"):
        catalog_of(osap.on(osap.first, osap.values * directions), path, None)
    snake = ["".join(f"_{c.lower()}" if c.isupper() else c for c in name) for name in osap.names]
    assert catalog.of(snake).drop("name").equals(catalog.of(osap.names).drop("name"))
