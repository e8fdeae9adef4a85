"""The order of precedence of costs, and the doubts that a series carries."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from factorzoo import InputError
from factorzoo.commands.common import doubts
from factorzoo.commands.common.costs import cost_basis, costs_of
from factorzoo.data.catalog import read_catalog
from factorzoo.data.known import Known
from factorzoo.data.series.periodic import Periodic
from factorzoo.data.series.returns import Returns

NAMES = ("net", "listed", "carried", "bare")
CARRIED = Returns(NAMES[:3], 24001, np.array([[0.001] * 3, [0.003] * 3]))
SERIES = Returns(NAMES, 24000, np.full((3, 4), 0.01), costs=CARRIED, known={"net": Known("paid")})


def test_paid_comes_before_the_option_the_catalog_and_the_carried_costs():
    catalog = read_catalog(pl.DataFrame({"name": ["net", "listed"], "cost": [0.5, 0.4]}))
    costs = costs_of(SERIES, None, catalog)
    assert costs.kinds == ("paid", "assumed", "measured", None)
    np.testing.assert_allclose(costs.mean, [0, 0.4, 0.2, np.nan])
    np.testing.assert_allclose(costs.by_period[:, 2], [np.nan, 0.1, 0.3])
    np.testing.assert_allclose(costs.net(SERIES.percent)[:2], [[1, 0.6, 0.8, 1], [1, 0.6, 0.9, 1]])
    assert cost_basis(costs.kinds) == "after costs, where they are known"
    np.testing.assert_allclose(costs_of(SERIES, 0.7, catalog).mean, [0, 0.7, 0.7, 0.7])


@pytest.mark.parametrize(("frequency", "periods"), [("daily", 252), ("weekly", 52)])
def test_a_monthly_cost_comes_to_the_same_in_a_year_at_any_frequency(frequency, periods):
    dates = pl.Series(range(periods)).cast(pl.Date)
    year = Periodic(("a",), dates, np.zeros((periods, 1)), frequency, periods)
    assert costs_of(year, 0.5).net(year.percent).sum() == pytest.approx(-6)


def test_suspects_are_left_out_and_refused_if_nothing_else_is_left():
    series = replace(SERIES, known={"bare": Known(suspect=True)})
    kept, [(_, count, reason)] = doubts.without_suspects(series)
    assert (kept.names, count) == (NAMES[:3], 1) and reason.endswith(": bare")
    with pytest.raises(InputError, match="no series is left"):
        doubts.without_suspects(series.select(["bare"]))


def test_a_derived_series_inherits_every_doubt_and_the_latest_choice():
    parts = {
        "a": Known(only_survivors=True, chosen_until="2001-12", direction=-1),
        "b": Known(extreme_returns=2, chosen_until="2010-01"),
    }
    book = doubts.inherited(parts.values())
    assert book == Known(only_survivors=True, extreme_returns=2, chosen_until="2010-01", ours=True)
    assert doubts.restored(doubts.stored(parts)) == parts
    survivors, extreme = doubts.doubt_sentences(parts)
    assert "behind a," in survivors and "for b:" in extreme


def test_the_month_that_chose_a_series_is_itself_hindsight():
    known = {"pick": Known(chosen_until="2004-12")}
    firsts = "2004-11", "2004-12", "2004-12-31", "2005-01"
    assert [doubts.last_choice(known, first) for first in firsts] == ["2004-12"] * 3 + [None]
