import numpy as np
import pytest

from factorzoo.methods.verdicts.novelty import spanning_series


def by_refitting(signal, factors, zoo):
    def squares(columns):
        design = np.column_stack([np.ones(len(signal)), factors, zoo[:, columns]])
        return np.linalg.lstsq(design, signal)[1][0]

    (months, count), chosen = zoo.shape, []
    while len(chosen) < 10:
        least, best = min((squares([*chosen, i]), i) for i in range(count) if i not in chosen)
        if months * np.log(squares(chosen) / least) <= np.log(months * count**2):
            break
        chosen.append(best)
    return chosen


@pytest.mark.parametrize("parts", [0, 3, 11])
def test_agrees_with_refitting_each_series(parts):
    rng = np.random.default_rng(parts)
    factors = rng.standard_normal((400, 2))
    zoo = factors @ rng.standard_normal((2, 25)) + rng.standard_normal((400, 25))
    signal = zoo[:, :parts] @ rng.uniform(0.5, 1.5, parts) + rng.standard_normal(400)
    found = spanning_series(signal, factors, zoo)
    assert found == by_refitting(signal, factors, zoo) and len(found) == min(parts, 10)


def test_a_broad_mix_is_followed_past_ten_series():
    zoo = np.random.default_rng(0).standard_normal((400, 60))
    assert sorted(spanning_series(zoo[:, :30].sum(axis=1), zoo[:, :0], zoo)) == list(range(30))


def test_copies_and_factors_in_the_zoo_are_added_once_or_never():
    factor, own = np.random.default_rng(0).standard_normal((2, 200))
    assert spanning_series(3 * own, factor[:, None], np.column_stack([factor, own, own])) == [1]
