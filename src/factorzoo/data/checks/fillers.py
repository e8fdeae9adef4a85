"""What stands in for a missing return: codes, zeros, and the last value carried on."""

import re

import numpy as np

from factorzoo.data.checks.columns import SeriesColumns, runs
from factorzoo.data.checks.faults import Fault, or_dropped
from factorzoo.data.files.sources import Zeros
from factorzoo.errors import listed
from factorzoo.numerics.arrays import Bools

# CRSP's codes for a missing return.
RETURN_CODES = [-44.0, -55.0, -66.0, -77.0, -88.0, -99.0]

_NINES = re.compile(r"-0\.999+|-?9+(\.9+)?|-([4-8])\2+")
# In months. No published series is exactly 0 for more than two in a row.
_PADDING, _LONG_GAP, _STALE = 3, 12, 6
_MANY_SPELLS = 5


def missing_codes(
    series: SeriesColumns, scale: int, judged: Bools, *, repeats: bool = True
) -> Fault | None:
    """Gains and losses of 100% or so that are written like a code, or that keep coming back."""
    codes: dict[str, None] = {}
    places = []
    whole = 0.989 * scale
    least = min(whole, 998)  # A loss of 999 basis points is a code only if it keeps coming back.
    for column in np.flatnonzero(judged & (series.profile.largest >= least)).tolist():
        cells = series.values[:, column]
        rows = np.flatnonzero(np.abs(cells) >= least)
        values, firsts, counts = np.unique(cells[rows], return_index=True, return_counts=True)
        found = {
            text: rows[first]
            for value, first, count in zip(values, firsts, counts, strict=True)
            if (_NINES.fullmatch(text := f"{value:.7g}") and (count >= 3 or abs(value) >= whole))
            or (repeats and count >= 2 and abs(value) >= whole)
            or abs(value) >= 1e6 * scale
        }
        if found:
            codes |= dict.fromkeys(found)
            place = series.names[column], series.row_name(int(min(found.values())))
            places.append(", ".join(filter(None, place)))
    if not codes:
        return None
    text = (
        f"In column {'; '.join(places[:30])}: {listed(codes)} is a code for a missing value, not a "
        "return. Empty those cells, or declare the code"
    )
    return Fault(text, {"missing": ",".join(codes)})


def blank_padding(series: SeriesColumns, zeros: Zeros | None) -> tuple[list[str], Fault | None]:
    """Make missing, in place, the zeros before a series starts and after it ends, and say so.

    A series that is often out of the market has such runs inside it too, and keeps them all. A
    year of zeros in any other monthly series could be either, so `zeros` must say.
    """
    profile, least = series.profile, round(_PADDING * series.per_month)
    padded = (profile.zeros >= least) & (profile.zeros < profile.count) & (zeros != "returns")
    blanked, doubtful, switching = [], [], 0
    exits: list[list[int]] = []
    for column in np.flatnonzero(padded).tolist():
        cells = series.values[:, column]
        rows = np.flatnonzero(np.isfinite(cells))
        starts, stops = runs(cells[rows] == 0)
        lengths, edge = stops - starts, (starts == 0) | (stops == len(rows))
        inner = lengths[~edge].max(initial=0)
        blank = (lengths >= least) & ((edge & (lengths > 2 * inner)) | (zeros == "missing"))
        for start, stop in zip(starts[blank], stops[blank], strict=True):
            cells[rows[start:stop]] = np.nan
            blanked.append(f"{series.names[column]} {series.span(rows[start], rows[stop - 1] + 1)}")
        exits.append(rows[starts[~edge & (lengths >= 2)]].tolist())
        gaps = ~blank & (lengths >= _LONG_GAP)
        if (lengths >= 2).sum() >= _MANY_SPELLS:
            switching += 1
        elif series.per_month == 1 and gaps.any():
            span = series.span(rows[starts[gaps][0]], rows[stops[gaps][0] - 1] + 1)
            doubtful.append(f"{series.names[column]} is exactly 0 {span}")
    # A slow rule among timing rules is one too. Slow rules alone leave the market on many dates.
    if len({row for own in exits for row in own}) >= 2 * _MANY_SPELLS:
        switching = max(switching, sum(map(bool, exits)))
    if 2 * switching > len(series.names):
        doubtful = []
    alert = f"Left out runs of zeros as padding, which zeros=returns keeps: {listed(blanked, 4)}."
    text = (
        f"{listed(doubtful, 30)}. If it was out of the market, say zeros=returns; if its returns "
        "are unknown"
    )
    return [alert] * bool(blanked), Fault(text, {"zeros": "missing"}) if doubtful else None


def carried_values(series: SeriesColumns, scale: int, judged: Bools) -> Fault | None:
    """A return that stays the same for months, in a series that moves otherwise."""
    profile, least = series.profile, round(_STALE * series.per_month)
    stale = judged & (profile.repeats >= least - 1) & (profile.repeats < profile.count - least)
    places = []
    for column in np.flatnonzero(stale).tolist():
        cells = series.values[:, column]
        # Cash earns much the same every month, and a code has a message of its own.
        size = np.abs(cells[1:]) * series.per_month / scale
        same = (cells[1:] == cells[:-1]) & (size > 0.002) & (np.abs(cells[1:]) < 0.989 * scale)
        starts, stops = runs(same)
        # A value that also occurs elsewhere comes from rounding, a cap or a fixed rate on cash.
        long = stops - starts >= least - 1
        filled = [
            f"{series.names[column]} is {cells[start]:g} {series.span(start, stop)}"
            for start, stop in zip(starts[long], stops[long] + 1, strict=True)
            if (cells == cells[start]).sum() < stop - start + 3
        ]
        stale[column] = bool(filled)
        places += filled[:1]
    text = f"{listed(places, 30)}, as if a gap had been filled with one value. Empty those cells"
    return or_dropped(text, series.names, stale) if places else None
