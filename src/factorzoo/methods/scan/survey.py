"""Pass over all of a stage's groups, in pieces and as often as an exact selection needs.

Memory does not grow with the number of groups: each piece leaves only tallies and each
candidate's smallest lfdr.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from factorzoo.methods.scan.kernel import Lfdrs, lfdrs_in_ranges
from factorzoo.methods.scan.tally import Cut, Tally, Window, whole_window
from factorzoo.methods.scan.terms import Stage
from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.numerics.workers import Workers
from factorzoo.stats.efdr import TRILLION

# Groups × blocks of lanes in a piece: under half a second if nothing can be skipped.
PIECE_WORK = 8_000_000
_MAX_PIECE = 8_000_000
# Groups of this size and more are nearly all skipped, so their pieces are several times as long.
_LONG_PIECES_FROM, _TIMES_LONGER = 4, 4
_GOLDEN_RATIO = (1 + 5**0.5) / 2
# The histograms need every lfdr up to this.
HISTOGRAM_CEILING = 99 * TRILLION // 100

# Called with a remark on the current pass, and the groups done in it.
Advance = Callable[[str, int], None]


@dataclass
class Survey:
    groups: int
    tallies: list[Tally]
    smallest: Floats
    smallest_group: Ints

    def merge(self, later: "Survey") -> None:
        self.groups += later.groups
        for tally, other in zip(self.tallies, later.tallies, strict=True):
            tally.merge(other)
        better = later.smallest < self.smallest
        self.smallest[better] = later.smallest[better]
        self.smallest_group[better] = later.smallest_group[better]


class _Batch(NamedTuple):
    pieces: Sequence[range]
    windows: Sequence[Window]


def _survey_batch(stage: Stage, batch: _Batch) -> Survey:
    def summary(piece: range, found: Lfdrs) -> Survey:
        tallies = [Tally.of(found.values, window) for window in batch.windows]
        return Survey(len(piece), tallies, found.smallest, found.smallest_group)

    ceiling = max(window.top for window in batch.windows) / TRILLION
    parts = map(summary, batch.pieces, lfdrs_in_ranges(stage, batch.pieces, ceiling))
    survey = next(parts)
    for part in parts:
        survey.merge(part)
    return survey


def _spread_out(starts: range) -> list[int]:
    """The pieces in an order of which every beginning is an even sample of them all.

    The last pieces hold the weakest candidates and take far the longest. In their own order, the
    first would say nothing of the time that is left.
    """
    order = np.argsort(np.arange(1, len(starts) + 1) * _GOLDEN_RATIO % 1)
    shuffled = np.empty(len(starts), np.int64)
    shuffled[order] = starts
    return list(shuffled.tolist())


def _one_pass(
    stage: Stage,
    windows: Sequence[Window],
    workers: Workers,
    done: Callable[[int], None],
) -> Survey:
    groups = math.comb(stage.candidates, stage.size)
    # Pieces depend on the stage alone, so any number of threads or machines gives the same bits.
    work = PIECE_WORK * (_TIMES_LONGER if stage.size >= _LONG_PIECES_FROM else 1)
    piece = min(work // len(stage.terms.subsets), _MAX_PIECE, max(groups // 8, 50_000))
    starts = _spread_out(range(0, groups, piece))
    grain = workers.grain(len(starts))
    batches = (
        _Batch([range(at, min(at + piece, groups)) for at in starts[i : i + grain]], windows)
        for i in range(0, len(starts), grain)
    )
    done(0)
    parts = workers.map(_survey_batch, stage, batches)
    survey = next(parts)
    for part in parts:
        survey.merge(part)
        done(survey.groups)
    return survey


def _is_safe(cut: Cut, level: int, ceiling: int) -> bool:
    """Whether no lfdr above the ceiling could have joined this selection."""
    return cut.total + ceiling >= level * (cut.selected + 1)


def likely_windows(
    sample: Stage, scale: float, levels: Sequence[int], workers: Workers
) -> list[Window]:
    """Where each level's cut-off should lie in a stage like `sample`, `scale` times as large."""
    cuts, survey = select(sample, levels, workers, lambda remark, done: None, skip=True)
    seen = survey.tallies[0]
    return [seen.around(cut.selected, scale) for cut in cuts] if len(seen.slots) else []


def select(
    stage: Stage,
    levels: Sequence[int],
    workers: Workers,
    advance: Advance,
    *,
    skip: bool,
    ceiling: int = HISTOGRAM_CEILING,
    likely: Sequence[Window] = (),
) -> tuple[list[Cut], Survey]:
    """The exact EFDR selection at each level, and a survey whose first tally ends at `ceiling`.

    With `skip`, lfdrs above the ceiling are not computed, unless one could have been selected. A
    cut-off that falls in one of the `likely` windows needs no second pass.
    """

    def first_cut(level: int) -> Cut | Window:
        cut = survey.tallies[0 if skip else 1].cut(level)
        if isinstance(cut, Window):
            for tally in survey.tallies:
                if tally.holds(cut):
                    return tally.cut(level)
        return cut

    def tallied(windows: Sequence[Window], remark: str) -> Survey:
        return _one_pass(stage, windows, workers, lambda done: advance(remark, done))

    also = likely if skip else [whole_window(TRILLION)]
    survey = tallied([whole_window(ceiling), *also], "")
    cuts = list(map(first_cut, levels))
    while narrower := list({cut for cut in cuts if isinstance(cut, Window)}):
        tallies = dict(zip(narrower, tallied(narrower, ", second pass").tallies, strict=True))
        cuts = [
            tallies[cut].cut(level) if isinstance(cut, Window) else cut
            for cut, level in zip(cuts, levels, strict=True)
        ]
    settled = [cut for cut in cuts if isinstance(cut, Cut)]
    skipped = skip and survey.tallies[0].counts.sum() < survey.groups
    if skipped and not all(map(partial(_is_safe, ceiling=ceiling), settled, levels)):
        return select(stage, levels, workers, advance, skip=ceiling < HISTOGRAM_CEILING)
    return settled, survey
