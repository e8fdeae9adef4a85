"""Units: of a whole file, of single columns, and of stretches pasted in from elsewhere."""

import numpy as np

from factorzoo.data.checks.columns import SeriesColumns
from factorzoo.data.checks.faults import Fault, named, or_dropped
from factorzoo.data.checks.profile import OFF_SCALE, without_ties
from factorzoo.data.files.sources import SCALES, Units
from factorzoo.errors import listed
from factorzoo.numerics.arrays import Bools, Floats, Ints

# Robust standard deviations a month, in decimals. Long-short returns lie between 0.005 and 0.1.
LARGEST_SPREAD = 0.4
SMALLEST_SPREAD = 0.001
# Above this, calm returns in percent are as likely as wild ones in decimals: the user must say.
DOUBTFUL_SPREAD = 0.15
_ABRUPT = 15

_UNITS: tuple[Units, ...] = ("decimal", "percent", "basis-points")
_WORDS = {"decimal": "decimals", "percent": "percent", "basis-points": "basis points"}
_SAME_UNITS = "Put all columns in the same units"


def typical(spreads: Floats) -> float:
    moving = spreads[spreads > 0]
    return float(np.median(moving)) if moving.size else np.nan


def likeliest_units(spreads: Floats, units: Units, unstated_months: float | None = None) -> Units:
    """`units`, unless the spreads contradict them.

    If nobody stated them, it is enough that series of this length put them in doubt. Published
    factors reach a spread of 0.24 over 36 months, and 0.16 over 120.
    """
    spread, most = typical(spreads), LARGEST_SPREAD
    if unstated_months and units == "decimal":
        most = max(DOUBTFUL_SPREAD, 0.095 + 0.92 / np.sqrt(max(unstated_months, 36)))
    least = 0 if units == "decimal" else SMALLEST_SPREAD
    if np.isnan(spread) or least <= spread / SCALES[units] <= most:
        return units
    return next((u for u in _UNITS if spread / SCALES[u] <= DOUBTFUL_SPREAD), _UNITS[-1])


def wrong_units(spreads: Floats, units: Units, likely: Units) -> Fault | None:
    if likely == units:
        return None
    spread = typical(spreads)
    moves = [f"{100 * spread / SCALES[u]:,.3g}%" for u in (units, likely)]
    if SMALLEST_SPREAD <= spread / SCALES[units] <= LARGEST_SPREAD:
        text = (
            f"It could be in {_WORDS[units]} or in {_WORDS[likely]}: its volatility would be "
            f"{moves[0]} or {moves[1]} a month. Say which, with units={units} or"
        )
    else:
        moves[0] = f"{spread / SCALES[units]:,.0%}" if spread > SCALES[units] else moves[0]
        text = (
            f"It cannot be in {_WORDS[units]}: its volatility would be {moves[0]} a month. If it "
            f"is in {_WORDS[likely]}, which makes that {moves[1]}, say so"
        )
    return Fault(text, {"units": likely})


def odd_columns(series: SeriesColumns, spreads: Floats, units: Units) -> list[Fault]:
    """Columns whose spread contradicts the units of the rest."""
    decimals, names, faults = spreads / SCALES[units], series.names, []
    # A few months may all be wild.
    wide = decimals > LARGEST_SPREAD * np.sqrt(36 / series.profile.count.clip(4, 36))
    if wide.any():
        text = (
            f"{named(names, wide)} cannot be returns in {_WORDS[units]}: the volatility would be "
            f"{decimals[wide][0]:,.0%} a month. {_SAME_UNITS}"
        )
        faults.append(or_dropped(text, names, wide))
    calm = (decimals > 0) & (decimals < min(SMALLEST_SPREAD, typical(decimals) / 20))
    calm &= series.profile.count >= 24
    if units != "decimal" and calm.any():
        text = (
            f"Most of it is in {_WORDS[units]}, but {named(names, calm)} seems to be in decimals: "
            f"the volatility would be {decimals[calm][0]:.3%} a month. {_SAME_UNITS}"
        )
        faults.append(or_dropped(text, names, calm))
    return faults


def pasted_stretches(series: SeriesColumns, judged: Bools) -> tuple[Bools, Fault | None]:
    """The columns with consecutive rows about 100 times larger or smaller than their others."""
    profile = series.profile
    # Days have wilder runs than months: three in March 2020 were 25 times the usual size.
    long_run, short_run = (6, 3) if series.per_month == 1 else (round(3 * series.per_month), 10)
    judged = judged & (profile.count >= 12) & (profile.spread > 0)
    large = judged & (profile.largest > OFF_SCALE * profile.usual_size)
    for column in np.flatnonzero(large).tolist():
        cells = series.values[:, column]
        large[column] = not _is_cash(cells[np.abs(cells) < 3 * profile.usual_size[column]])
    small = judged & (profile.tiny >= long_run)
    small[small] = _has_run(series, small, long_run)
    found: dict[str, list[int]] = {}
    for column in np.flatnonzero(large | small).tolist():
        sizes = np.abs(without_ties(series.values[None, :, column])[0])
        stretch = large[column] and _larger(series, column, sizes, short_run)
        if stretch := stretch or _smaller(series, column, sizes, long_run):
            found.setdefault(stretch, []).append(column)
    if not found and series.per_month == 1 and (rows := _large_rows(series, judged, large)):
        found[f"about 100 times larger in {listed(rows)}"] = np.flatnonzero(judged).tolist()
    which = np.isin(np.arange(len(judged)), [c for columns in found.values() for c in columns])
    if not found:
        return which, None
    parts = (f"{listed(series.names[c] for c in cs)} is {how}" for how, cs in found.items())
    text = (
        f"{listed(parts, 30)} than elsewhere, as if percent and decimals were pasted together. "
        "Put all rows in the same units"
    )
    return which, or_dropped(text, series.names, which)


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


def _larger(series: SeriesColumns, column: int, sizes: Floats, short: int) -> str:
    """Where a column is above its scale, or nothing."""
    larger = sizes / series.profile.usual_size[column]
    very, extremely = np.flatnonzero(larger > OFF_SCALE), np.flatnonzero(larger > 2 * OFF_SCALE)
    # A small return stays small in other units, so a stretch may have holes.
    tests = [(very, short, short), (very, short + 1, 2 * short + 2)]
    tests += [(extremely, short - 1, short - 1), (extremely, short, 4 * short)]
    if any(_crowded(*test) for test in tests):
        start, stop = _extent(larger)
        if _is_abrupt(larger, start, stop) and not _is_echo(series.values[start:stop, column]):
            return f"about 100 times larger {series.span(start, stop)}"
    return ""


def _smaller(series: SeriesColumns, column: int, sizes: Floats, long: int) -> str:
    """Where a column is below its scale, or nothing."""
    smaller = 0.6745 * series.profile.wide_spread[column] / sizes
    if _crowded(np.flatnonzero(smaller > OFF_SCALE), long, long):
        start, stop = _extent(smaller)
        tiny = series.values[start:stop, column][smaller[start:stop] > OFF_SCALE]
        if not _is_cash(tiny) and _is_abrupt(smaller, start, stop):
            return f"about 100 times smaller {series.span(start, stop)}"
    return ""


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


def _large_rows(series: SeriesColumns, judged: Bools, large: Bools) -> list[str]:
    """Single months in which most of several series are off their scale."""
    if large.sum() < 3:
        return []
    off = np.abs(series.values[:, large]) > OFF_SCALE * series.profile.usual_size[large]
    rows = np.flatnonzero(off.sum(axis=1) >= 3)
    most = 2 * off[rows].sum(axis=1) > np.isfinite(series.values[rows][:, judged]).sum(axis=1)
    return [series.row_name(row) for row in rows[most].tolist()]
