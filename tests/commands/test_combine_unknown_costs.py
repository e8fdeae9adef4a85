"""What `combine` charges a series whose cost is not known."""

import polars as pl
from polars.testing import assert_frame_equal

import factorzoo
from tests.methods.models import worlds


def test_a_series_with_no_known_cost_pays_the_highest_of_the_others():
    values = worlds.zoo([0.7, 0.7, 0.7])
    values[:, 2] = values[:, 1]
    costs = pl.DataFrame({"name": worlds.names(3), "cost": [0.1, 0.3, 0.3]})
    found, told = (factorzoo.combine(worlds.frame(values), catalog=x) for x in (costs[:2], costs))
    assert_frame_equal(found.weights, told.weights)
    assert_frame_equal(found.returns, told.returns)
    assert "after assumed costs" in found.finding and "No cost is known" not in told.summary()
    said = " ".join(found.page().caveats)
    assert "No cost is known for s02" in said and "is assumed: 0.30% on average" in said


def test_the_finding_says_so_if_an_assumed_cost_is_why_a_series_is_dropped():
    def finding(highest):
        costs = pl.DataFrame({"name": worlds.names(2), "cost": [0.1, highest]})
        zoo = worlds.frame(worlds.zoo([0.7, 0.7, 0.7, -0.7]))
        return factorzoo.combine(zoo, catalog=costs).finding

    assert "No cost is known for s02, and the one assumed takes all the gain" in finding(3.0)
    assert "No cost is known" not in finding(0.1)


def test_beside_net_series_only_there_is_no_cost_to_assume():
    zoo = worlds.frame(worlds.zoo([0.7, 0.7]))
    found = factorzoo.combine([factorzoo.Source(zoo.drop("s01"), costs="paid"), zoo.drop("s00")])
    assert "after costs, where they are known" in found.finding
    assert "No cost is known for s01, which favours" in " ".join(found.page().caveats)
