"""The units of a whole file, and of single columns."""

import numpy as np

from factorzoo.data.checks.columns import SeriesColumns, typical_size
from factorzoo.data.checks.faults import Fault, in_columns, named
from factorzoo.data.files.sources import SCALES, Units
from factorzoo.numerics.arrays import Bools, Floats

# Robust standard deviations a month, in decimals. Long-short returns lie between 0.005 and 0.1.
LARGEST_SPREAD = 0.4
SMALLEST_SPREAD = 0.001
# What moves less than this is cash, whose median is over this many spreads above 0. Anomalies in
# decimals that are declared as percent move as little, but lose nearly half the time.
_CASH_SPREAD, _CASH_GAIN = 0.0004, 0.3
# Above this, calm returns in percent are as likely as wild ones in decimals: the user must say.
DOUBTFUL_SPREAD = 0.15
# A column that moves this many times less than the file's others may be in other units.
_CALMER = 20
_MONTHS_TO_JUDGE = 36
# A short position can lose more than everything, but not in this share of its periods. Less the
# risk-free rate, a total loss is a little below −100%.
_RUINOUS_SHARE, _RUIN = 0.01, -1.05
# Rounding is looked for up to this many decimals, among at least this many different numbers.
_MOST_DECIMALS, _FEWEST_ROUNDED = 6, 10

_UNITS: tuple[Units, ...] = ("decimal", "percent", "basis-points")
_WORDS = {"decimal": "decimals", "percent": "percent", "basis-points": "basis points"}
_SAME_UNITS = "Put all columns in the same units"


def typical(spreads: Floats) -> float:
    moving = spreads[spreads > 0]
    return float(np.median(moving)) if moving.size else np.nan


def is_ruinous(cells: Floats, units: Units) -> bool:
    """Whether these numbers lose more than 100% so often that they are not in these units."""
    cells = cells[np.isfinite(cells) & (cells != 0)]
    return bool((cells < _RUIN * SCALES[units]).sum() >= max(2, _RUINOUS_SHARE * cells.size))


def is_too_still(spreads: Floats, gains: Floats, units: Units) -> bool:
    """Whether series move as little as cash in these units, without earning as cash does.

    `spreads` are a month's, and `gains` are each series' median over its spread.
    """
    return bool(typical(spreads) / SCALES[units] < _CASH_SPREAD and np.median(gains) < _CASH_GAIN)


def is_rounded_finer(smaller: Floats, larger: Floats) -> bool:
    """Whether the larger numbers have a fixed number of decimals, and the smaller ones more.

    One export has one rounding, so the smaller numbers were divided by 100 at some time.
    """

    def share_within(cells: Floats, decimals: int) -> float:
        shifted = cells[np.isfinite(cells) & (cells != 0)] * 10.0**decimals
        return float(np.mean(np.abs(shifted - np.rint(shifted)) < 1e-5))

    if len(np.unique(larger)) < _FEWEST_ROUNDED:
        return False
    for decimals in range(_MOST_DECIMALS + 1):
        if share_within(larger, decimals) == 1:
            is_fixed = share_within(larger, decimals - 1) < 0.5
            return is_fixed and share_within(smaller, decimals + 1) < 0.5
    return False


def likeliest_units(spreads: Floats, units: Units, unstated_months: float | None = None) -> Units:
    """`units`, unless the spreads contradict them.

    If nobody stated them, it is enough that series of this length put them in doubt. Published
    factors reach a spread of 0.24 over 36 months, and 0.16 over 120.
    """
    spread, most = typical(spreads), LARGEST_SPREAD
    if unstated_months and units == "decimal":
        most = max(DOUBTFUL_SPREAD, 0.095 + 0.92 / np.sqrt(max(unstated_months, _MONTHS_TO_JUDGE)))
    least = 0 if units == "decimal" else SMALLEST_SPREAD
    if np.isnan(spread) or least <= spread / SCALES[units] <= most:
        return units
    return next((u for u in _UNITS if spread / SCALES[u] <= DOUBTFUL_SPREAD), _UNITS[-1])


def _in_percent(size: float, units: Units) -> str:
    percent = 100 * size / SCALES[units]
    return f"{percent:,.0f}%" if percent >= 100 else f"{percent:.3g}%"


def units_doubt(cells: Floats, units: Units, likely: Units) -> str:
    """The alert for a file that was declared to be in `units`, and looks otherwise."""
    size = typical_size(cells)
    return (
        f"Read in {_WORDS[units]}, as declared, so a typical return is {_in_percent(size, units)}. "
        f"In {_WORDS[likely]} it would be {_in_percent(size, likely)}."
    )


def wrong_units(cells: Floats, units: Units, likely: Units, *, stated: bool) -> Fault:
    """The fault of a file that is taken to be in `units`, and looks otherwise."""
    size = typical_size(cells)
    moves = [_in_percent(size, each) for each in (units, likely)]
    if stated or is_ruinous(cells, units):
        text = (
            f"It cannot be in {_WORDS[units]}: a typical return would be {moves[0]}. If it is in "
            f"{_WORDS[likely]}, which makes that {moves[1]}, say so"
        )
    else:
        text = (
            f"It could be in {_WORDS[units]} or in {_WORDS[likely]}: a typical return would be "
            f"{moves[0]} or {moves[1]}. Say which, with units={units} or"
        )
    return Fault(text, {"units": likely}, is_guess=stated)


def odd_columns(
    series: SeriesColumns, spreads: Floats, units: Units, *, stated: bool
) -> tuple[list[Fault], list[str]]:
    """Faults and alerts for the columns whose spread contradicts the units of the rest.

    If the units were `stated`, only what cannot be true is a fault.
    """
    decimals, count = spreads / SCALES[units], series.profile.count
    # A few months may all be wild.
    wild = decimals > LARGEST_SPREAD * np.sqrt(_MONTHS_TO_JUDGE / count.clip(4, _MONTHS_TO_JUDGE))
    usual = ~wild & (decimals > 0)
    calm = usual & (decimals < typical(decimals[usual]) / _CALMER) & (count >= 24)
    calm &= series.profile.repeats < count / 2  # Cash earns little, and the same each period.
    wrong = wild.copy()
    in_decimals = calm & (decimals < SMALLEST_SPREAD) & (units != "decimal")
    if stated:
        wrong[wild] = [is_ruinous(cells, units) for cells in series.values.T[wild]]
        for column in np.flatnonzero(in_decimals).tolist():
            neighbour = series.values[:, (usual & ~calm).argmax()]
            cells, profile = series.values[:, column], series.profile
            gain = profile.median[[column]] / profile.spread[column]
            # A currency that leaves its peg has a few moves of the usual size.
            never_moves = profile.largest[column] < _CALMER * profile.spread[column]
            is_still = never_moves and is_too_still(spreads[[column]], gain, units)
            in_decimals[column] = is_still or is_rounded_finer(cells, neighbour)

    def sizes(which: Bools) -> str:
        own = _in_percent(typical_size(series.values[:, which]), units)
        text = f"In {_WORDS[units]}, a typical return of {named(series.names, which)} is {own}"
        if not (others := usual & ~calm).any():
            return text
        rest = _in_percent(typical_size(series.values[:, others]), units)
        return f"{text}, against {rest} in the other columns"

    faults = [
        in_columns(f"{sizes(which)}. {_SAME_UNITS}", series.names, which)
        for which in (wrong, in_decimals)
        if which.any()
    ]
    doubted = (wild & ~wrong & usual.any(), calm & ~in_decimals)
    return faults, [f"{sizes(which)}. Check the units." for which in doubted if which.any()]
