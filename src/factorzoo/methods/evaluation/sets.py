"""Sets of anomalies to evaluate: all of a size, or a seeded sample of them."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.numerics.workers import Workers

Members = NDArray[np.int32]

_LARGEST_RANK = 2**62
_CELLS_AT_ONCE = 2**19


@dataclass(frozen=True)
class Sets:
    """Distinct sets of one size, a row of column numbers each, out of `possible` such sets."""

    members: Members
    possible: int

    def __len__(self) -> int:
        return len(self.members)

    @property
    def sampled(self) -> bool:
        return len(self) < self.possible


def choose_sets(count: int, size: int, limit: int, seed: int) -> Sets:
    """Every set of `size` among `count` columns, or `limit` of them drawn evenly if there are more.

    The same arguments give the same sets, so all exhibits describe one sample.
    """
    possible = math.comb(count, size)
    if possible <= limit:
        return Sets(_unrank(np.arange(possible), count, size), possible)
    random = np.random.default_rng([seed, count, size])
    if possible < _LARGEST_RANK:
        ranks = np.sort(random.choice(possible, limit, replace=False))
        return Sets(_unrank(ranks, count, size), possible)
    return Sets(_draw(random, count, size, limit), possible)


def choose_columns(count: int, limit: int, seed: int) -> Ints:
    """All `count` columns, or `limit` of them drawn evenly, in their order."""
    return np.sort(np.random.default_rng(seed).permutation(count)[:limit])


def chunks(members: Members, cells: int) -> list[Members]:
    """Runs of sets short enough to stay in the cache, if one set needs `cells` numbers."""
    step = max(64, _CELLS_AT_ONCE // cells)
    return [members[first : first + step] for first in range(0, len(members), step)]


def over_chunks(
    measure: Callable[[Members], Floats], members: Members, cells: int, workers: Workers
) -> Floats:
    """`measure` of all the sets, which run along the last axis of its outcome."""
    parts = workers.map(lambda function, chunk: function(chunk), measure, chunks(members, cells))
    return np.concatenate(list(parts), axis=-1)


def _unrank(ranks: Ints, count: int, size: int) -> Members:
    """The sets with these ranks in the combinatorial number system, largest member first.

    Neighbouring ranks then share their leading members, and so the leading rows of a factor.
    """
    members = np.empty((len(ranks), size), dtype=np.int32)
    for place in range(size, 0, -1):
        earlier = np.array([min(math.comb(top, place), _LARGEST_RANK) for top in range(count)])
        largest = np.searchsorted(earlier, ranks, side="right") - 1
        members[:, size - place] = largest
        ranks = ranks - earlier[largest]
    return members


def _draw(random: np.random.Generator, count: int, size: int, draws: int) -> Members:
    """Independent draws: with more than 2⁶² sets to choose from, none repeats in practice."""
    members = np.empty((draws, size), dtype=np.int32)
    step = max(1, _CELLS_AT_ONCE // count)
    for first in range(0, draws, step):
        block = members[first : first + step]
        keys = random.random((len(block), count))
        block[:] = np.argpartition(keys, size - 1, axis=1)[:, :size]
    members.sort(axis=1)
    return members
