from itertools import combinations

import numpy as np
import pytest

from factorzoo.methods.evaluation.sets import choose_sets
from factorzoo.methods.scan.overlap import overlap


def as_tuples(sets):
    return [tuple(sorted(row)) for row in sets.members.tolist()]


@pytest.mark.parametrize(("count", "size"), [(9, 4), (5, 5), (7, 1), (4, 0), (0, 0), (70, 69)])
def test_every_set_comes_once_up_to_the_limit(count, size):
    sets = choose_sets(count, size, 126, seed=0)
    assert sorted(as_tuples(sets)) == list(combinations(range(count), size))
    assert not sets.sampled


@pytest.mark.parametrize(("count", "size"), [(30, 5), (101, 52)])
def test_samples_are_distinct_even_and_seeded(count, size):
    sets = choose_sets(count, size, 20_000, seed=1)
    assert sets.sampled
    assert len(set(as_tuples(sets))) == 20_000
    assert all(len(set(row)) == size for row in as_tuples(sets))
    expected = 20_000 * size / count
    assert np.abs(np.bincount(sets.members.ravel()) - expected).max() < 4.5 * np.sqrt(expected)
    assert np.array_equal(sets.members, choose_sets(count, size, 20_000, seed=1).members)
    assert not np.array_equal(sets.members, choose_sets(count, size, 20_000, seed=2).members)


def test_overlap_gives_the_total_row_of_the_papers_table_5():
    index = np.arange(153)
    found = overlap(index < 126, (index >= 10) & (index < 132))
    assert found[:5] == (153, 126, 122, 116, 132)
    assert found[5:] == pytest.approx((0.88, 0.92, 0.95, 0.94), abs=0.005)


def test_overlap_of_nothing_is_undefined():
    nothing = np.zeros(3, dtype=bool)
    assert overlap(nothing, nothing)[5:] == (None,) * 4
