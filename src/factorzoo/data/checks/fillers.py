"""What stands in for a missing return: codes, zeros, and the last value carried on."""

import re

import numpy as np

from factorzoo.data.checks.columns import SeriesColumns, runs
from factorzoo.data.checks.faults import MOST_NAMED, Fault, in_columns
from factorzoo.data.files.sources import Zeros
from factorzoo.errors import listed
from factorzoo.numerics.arrays import Bools, Floats

# CRSP's codes for a missing return.
RETURN_CODES = [-44.0, -55.0, -66.0, -77.0, -88.0, -99.0]

_NINES = re.compile(r"-0\.999+|-?9+(\.9+)?|-([4-8])\2+")
# In months. No published series is exactly 0 for more than two in a row.
_PADDING, _LONG_GAP, _STALE = 3, 12, 6
_MANY_SPELLS = 5
# A rule that is out of the market for this share of its life may be so at its start or end too.
_SELDOM_IN = 0.8
# Cash earns less than this a month, and its rate moves by less than this from month to month.
_CASH_RATE, _CASH_STEP = 0.016, 0.0005
_OFTEN_IN_CASH = 0.1
# Options and coins do gain or lose 100% again and again. A code is this many spreads from 0.
_CODE_SPREADS = 5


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
        if repeats:
            usual = _CODE_SPREADS * series.profile.wide_spread[column]
            rows = rows[~(np.abs(cells[rows]) < usual) | (cells[rows] < -scale)]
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
        f"In column {'; '.join(places[:MOST_NAMED])}: {listed(codes)} is a code for a "
        "missing value, not a return. Empty those cells, or declare the code"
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
        seldom_in = lengths[~edge].sum() > _SELDOM_IN * (len(rows) - lengths[edge].sum())
        padding = edge & (lengths > 2 * inner) & ~seldom_in
        blank = (lengths >= least) & (padding | (zeros == "missing"))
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
        f"{listed(doubtful, MOST_NAMED)}. If it was out of the market, say zeros=returns; if its "
        "returns are unknown"
    )
    fault = Fault(text, {"zeros": "missing"}, is_guess=False) if doubtful else None
    return [alert] if blanked else [], fault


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
            and not _is_cash_spell(cells * series.per_month / scale, start, stop)
        ]
        stale[column] = bool(filled)
        places += filled[:1]
    where = listed(places, MOST_NAMED)
    text = f"{where}, as if a gap had been filled with one value. Empty those cells"
    return in_columns(text, series.names, stale) if places else None


def _is_cash_spell(monthly: Floats, start: int, stop: int) -> bool:
    """Whether a run of one value is a rate on cash, which is small and drifts only slowly."""
    others = np.delete(monthly, slice(start + 1, stop))
    steady = (np.abs(np.diff(others)) < _CASH_STEP) & (others[1:] > 0) & (others[1:] < _CASH_RATE)
    drifts = steady[max(start - 1, 0) : start + 1].any() or steady.mean() > _OFTEN_IN_CASH
    return bool(0 < monthly[start] < _CASH_RATE and drifts)
