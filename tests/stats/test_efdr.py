import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from factorzoo import select_efdr
from factorzoo.methods.scan import tally
from factorzoo.methods.scan.histograms import distribution
from factorzoo.methods.scan.tally import Tally, Window, whole_window
from factorzoo.stats.efdr import TRILLION, in_trillionths
from tests.helpers import refused
from tests.reference.scan import select_by_sorting

coarse = st.integers(0, 20).map(lambda i: i / 20)
crowded = st.integers(0, 30).map(lambda i: 0.3 + i * 1e-10)
lfdr_lists = st.lists(coarse | crowded, min_size=1, max_size=60).map(np.array)
levels = st.sampled_from([0.05, 0.2, 0.25, 0.5])


@given(lfdr_lists, levels)
def test_the_selector_matches_a_full_sort(lfdrs, q):
    np.testing.assert_array_equal(select_efdr(lfdrs, q), select_by_sorting(lfdrs, q))


def test_ties_go_together_and_a_mean_of_exactly_q_is_kept():
    assert select_efdr([0.1, 0.3, 0.3], 0.2).tolist() == [True, False, False]
    assert select_efdr([0.2, 0.2, 0.2], 0.2).all()
    assert select_efdr([], 0.2).size == 0
    many = np.concatenate([np.full(100, 0.1), 0.995 + np.arange(1000) * 1e-9])
    assert select_efdr(many, 0.2).sum() == 112


@pytest.mark.parametrize(("lfdrs", "q"), [([0.1, np.nan], 0.2), ([1.5], 0.2), ([0.1], 20)])
def test_the_selector_refuses_what_is_no_probability(lfdrs, q):
    with refused("between 0 and 1|above 0 and below 1"):
        select_efdr(lfdrs, q)


def merged(lfdrs, window):
    whole = Tally(window)
    for part in np.array_split(lfdrs, 3):
        whole.merge(Tally.of(part, window))
    return whole


@pytest.mark.parametrize("room", [0, 1000])
@given(lfdr_lists, levels)
def test_tallies_find_the_same_cut_with_or_without_room_for_values(room, lfdrs, q):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tally, "MAX_VALUES", room)
        cut = whole_window(TRILLION)
        while isinstance(cut, Window):
            cut = merged(lfdrs, cut).cut(int(in_trillionths(q)))
    kept = in_trillionths(lfdrs[select_by_sorting(lfdrs, q)])
    assert cut == (len(kept), kept.sum(), kept.max(initial=-1))


def test_histograms_match_those_of_the_sorted_values():
    lfdrs = np.sort(np.random.default_rng(0).beta(0.9, 0.3, 20_000))
    spread = distribution(merged(lfdrs, whole_window(99 * TRILLION // 100)), len(lfdrs))
    running = np.cumsum(lfdrs) / np.arange(1, len(lfdrs) + 1)
    assert spread.lfdr_counts == np.histogram(lfdrs, 100, (0, 1))[0].tolist()
    np.testing.assert_allclose(
        spread.efdr_counts[:60], np.histogram(running, 100, (0, 1))[0][:60], atol=2
    )
    assert spread.mean_lfdr == pytest.approx(lfdrs.mean(), abs=0.005)
    assert spread.mean_efdr == pytest.approx(running.mean(), abs=0.005)
