"""Rows in other units than the rest of their column, as when two exports are pasted together.

Real series change their scale too: a currency leaves its peg, and a thin market starts wild. So a
stretch is refused only with further evidence, and is otherwise read and reported.
"""

from typing import NamedTuple

import numpy as np

from factorzoo.data.checks.columns import SeriesColumns, typical_size
from factorzoo.data.checks.faults import MOST_NAMED, Fault, in_columns
from factorzoo.data.checks.profile import OFF_SCALE, without_ties
from factorzoo.data.checks.scale import DOUBTFUL_SPREAD, is_rounded_finer, is_ruinous
from factorzoo.data.files.sources import Units
from factorzoo.errors import listed
from factorzoo.numerics.arrays import Bools, Floats, Ints

# A stretch is this many times off the scale of the year beside it.
_ABRUPT = 15
_FEWEST_ROWS, _SEVERAL_SERIES = 12, 3
# Percent and decimals are 100 times apart. Over this many rows, chance leaves at least this ratio.
_LONG_STRETCH, _LEAST_RATIO = 6, 50
# Real series do not move by this much for several months in a row, nor most of a zoo in one month.
_WILDEST_MONTH = 0.6
# A change of scale is judged on this many rows at each side of it.
_EDGE = 6
_NEARLY_ALL, _SAMPLED_SERIES = 0.75, 100


class Stretch(NamedTuple):
    """Rows of these columns that are far larger, or far smaller, than their others."""

    columns: list[int]
    start: int
    stop: int

    def parts(self, series: SeriesColumns) -> tuple[Floats, Floats]:
        """The cells inside it, and the other cells of its columns."""
        cells = series.values[:, self.columns]
        return cells[self.start : self.stop], np.delete(cells, slice(self.start, self.stop), axis=0)

    def ratio(self, series: SeriesColumns) -> float:
        """The typical return inside it, over that outside."""
        inside, outside = map(typical_size, self.parts(series))
        return inside / outside

    def is_like_other_units(self, series: SeriesColumns) -> bool:
        ratio = self.ratio(series)
        return self.stop - self.start >= _LONG_STRETCH and max(ratio, 1 / ratio) >= _LEAST_RATIO

    def describe(self, series: SeriesColumns) -> str:
        ratio = self.ratio(series)
        times = float(f"{max(ratio, 1 / ratio):.2g}")
        return (
            f"{listed(series.names[column] for column in self.columns)} is about {times:,.0f} "
            f"times {'larger' if ratio > 1 else 'smaller'} {series.span(self.start, self.stop)}"
        )


def find_stretches(series: SeriesColumns, judged: Bools) -> list[Stretch]:
    """The runs of rows, in the `judged` columns, that are abruptly off their column's scale."""
    profile = series.profile
    # Days have wilder runs than months: three in March 2020 were 25 times the usual size.
    long_run, short_run = (6, 3) if series.per_month == 1 else (round(3 * series.per_month), 10)
    judged = judged & (profile.count >= _FEWEST_ROWS) & (profile.spread > 0)
    large = judged & (profile.largest > OFF_SCALE * profile.usual_size)
    for column in np.flatnonzero(large).tolist():
        cells = series.values[:, column]
        large[column] = not _is_cash(cells[np.abs(cells) < 3 * profile.usual_size[column]])
    small = judged & (profile.tiny >= long_run)
    small[small] = _has_run(series, small, long_run)
    found: dict[tuple[int, int], list[int]] = {}
    for column in np.flatnonzero(large | small).tolist():
        sizes = np.abs(without_ties(series.values[None, :, column])[0])
        rows = _larger(series, column, sizes, short_run) if large[column] else None
        if rows := rows or _smaller(series, column, sizes, long_run):
            found.setdefault(rows, []).append(column)
    if not found and series.per_month == 1:
        columns = np.flatnonzero(judged).tolist()
        return [Stretch(columns, row, row + 1) for row in _large_rows(series, judged, large)]
    return [Stretch(columns, *rows) for rows, columns in found.items()]


def columns_of(stretches: list[Stretch], series: SeriesColumns) -> Bools:
    return np.isin(np.arange(len(series.names)), [c for each in stretches for c in each.columns])


def judge_stretches(
    series: SeriesColumns, stretches: list[Stretch], units: Units, *, stated: bool
) -> tuple[Fault | None, list[str]]:
    """A fault if any stretch seems to be pasted in, or else an alert that names them."""
    if not stretches:
        return None, []
    where = listed((each.describe(series) for each in stretches[:MOST_NAMED]), MOST_NAMED)
    where += " than elsewhere" if len(stretches) <= MOST_NAMED else " than elsewhere, among others"
    proven = any(_is_proven(series, each, units) for each in stretches)
    proven = proven or _all_change_at_once(series, stretches)
    if not proven and (stated or not any(_is_likely(series, each, units) for each in stretches)):
        return None, [f"{where}. It was read as it stands: check that its units do not change."]
    text = f"{where}, as if percent and decimals were pasted together. "
    if not proven:
        text += f"If they were not, say units={units}. "
    return in_columns(
        f"{text}Put all rows in the same units", series.names, columns_of(stretches, series)
    ), []


def _is_proven(series: SeriesColumns, stretch: Stretch, units: Units) -> bool:
    """Whether the larger part cannot be returns, or the two parts were rounded differently."""
    smaller, larger = sorted(stretch.parts(series), key=typical_size)
    return is_ruinous(larger, units) or is_rounded_finer(smaller, larger)


def _is_likely(series: SeriesColumns, stretch: Stretch, units: Units) -> bool:
    """Whether the larger part is too wild for decimals, while the smaller part may be in them."""
    larger = max(stretch.parts(series), key=typical_size)
    if larger.size <= 2 and not (larger < -1).any():
        return units != "decimal"  # A thin market can double twice in a row.
    size = typical_size(larger) * np.sqrt(series.per_month)
    wildest = DOUBTFUL_SPREAD if stretch.is_like_other_units(series) else _WILDEST_MONTH
    return units != "decimal" or bool(size > wildest)


def _all_change_at_once(series: SeriesColumns, stretches: list[Stretch]) -> bool:
    """Whether nearly all of several series change their scale 100-fold on the same dates."""
    if len(series.names) < _SEVERAL_SERIES:
        return False
    longest = max(stretches, key=lambda each: each.stop - each.start)
    some = range(0, len(series.names), len(series.names) // _SAMPLED_SERIES + 1)
    changes = [_changes_with(series, longest._replace(columns=[column])) for column in some]
    return sum(changes) >= max(_SEVERAL_SERIES, _NEARLY_ALL * len(some))


def _changes_with(series: SeriesColumns, stretch: Stretch) -> bool:
    """Whether a column is 100-fold off its scale in these rows, right up to their ends."""
    cells, start, stop = series.values[:, stretch.columns], stretch.start, stretch.stop
    sizes = [
        sorted(map(typical_size, (cells[max(row - _EDGE, 0) : row], cells[row : row + _EDGE])))
        for row in (start, stop)
        if 0 < row < len(cells)
    ]
    return stretch.is_like_other_units(series) and all(b > _ABRUPT * a for a, b in sizes)


def _has_run(series: SeriesColumns, columns: Bools, length: int) -> Bools:
    """Whether each of these columns has `length` tiny cells in a row."""
    bounds, found = 0.6745 / OFF_SCALE * series.profile.wide_spread, []
    for block in np.array_split(np.flatnonzero(columns), columns.sum() // 64 + 1):
        rows, bound = series.values.T[block], bounds[block, None]
        flags, reach = (rows < bound) & (rows > -bound) & (rows != 0), 1
        while reach < length:
            shift = min(reach, length - reach)
            flags, reach = flags[:, shift:] & flags[:, :-shift], reach + shift
        found.append(flags.any(axis=1))
    return np.concatenate(found)


def _larger(
    series: SeriesColumns, column: int, sizes: Floats, short: int
) -> tuple[int, int] | None:
    """The rows in which a column is above its scale, if any."""
    larger = sizes / series.profile.usual_size[column]
    very, extremely = np.flatnonzero(larger > OFF_SCALE), np.flatnonzero(larger > 2 * OFF_SCALE)
    # A small return stays small in other units, so a stretch may have holes.
    tests = [(very, short, short), (very, short + 1, 2 * short + 2)]
    tests += [(extremely, short - 1, short - 1), (extremely, short, 4 * short)]
    if any(_crowded(*test) for test in tests):
        start, stop = _extent(larger)
        if _is_abrupt(larger, start, stop) and not _is_echo(series.values[start:stop, column]):
            return start, stop
    return None


def _smaller(
    series: SeriesColumns, column: int, sizes: Floats, long: int
) -> tuple[int, int] | None:
    """The rows in which a column is below its scale, if any."""
    smaller = 0.6745 * series.profile.wide_spread[column] / sizes
    if _crowded(np.flatnonzero(smaller > OFF_SCALE), long, long):
        start, stop = _extent(smaller)
        tiny = series.values[start:stop, column][smaller[start:stop] > OFF_SCALE]
        if not _is_cash(tiny) and _is_abrupt(smaller, start, stop):
            return start, stop
    return None


def _is_abrupt(ratios: Floats, start: int, stop: int) -> bool:
    """Units change from one row to the next, whereas volatility builds up and dies down."""
    before, inside, after = (part[np.isfinite(part)] for part in np.split(ratios, [start, stop]))
    sides = [np.median(side) for side in (before[-12:], after[:12]) if len(side)]
    return bool(np.median(inside) > _ABRUPT * min(sides, default=0))


def _is_echo(cells: Floats) -> bool:
    """One huge return in an autocorrelated series dies away over the next ones."""
    with np.errstate(all="ignore"):
        kept = cells[1:4] / cells[:-1][:3]
    return len(cells) >= 3 and bool(((kept > 0.2) & (kept < 0.9)).all())


def _is_cash(cells: Floats) -> bool:
    """Out of the market, a strategy earns much the same each period, as no risky return does."""
    cells = cells[np.isfinite(cells) & (cells != 0)]
    return len(cells) > 1 and bool(np.median(np.abs(np.diff(cells))) < 0.4 * abs(np.median(cells)))


def _crowded(rows: Ints, count: int, within: int) -> bool:
    """Whether `count` of these rows lie among `within` consecutive ones."""
    return len(rows) >= count and bool((rows[count - 1 :] - rows[: 1 - count] < within).any())


def _extent(ratios: Floats) -> tuple[int, int]:
    """The rows in which the evidence for the other scale adds up to most."""
    evidence = np.nan_to_num(np.log(ratios / 10)).clip(-2, 2)
    total = np.append(0, np.cumsum(evidence))
    stop = int((total - np.minimum.accumulate(total)).argmax())
    return stop - int(total[: stop + 1][::-1].argmin()), stop


def _large_rows(series: SeriesColumns, judged: Bools, large: Bools) -> list[int]:
    """Single months in which most of several series are off their scale."""
    if large.sum() < _SEVERAL_SERIES:
        return []
    off = np.abs(series.values[:, large]) > OFF_SCALE * series.profile.usual_size[large]
    rows = np.flatnonzero(off.sum(axis=1) >= _SEVERAL_SERIES)
    most = 2 * off[rows].sum(axis=1) > np.isfinite(series.values[rows][:, judged]).sum(axis=1)
    return [int(row) for row in rows[most]]
