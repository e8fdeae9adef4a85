"""Whether OSAP's stock-level signals have been multiplied by their directions already."""

import numpy as np
import polars as pl

from factorzoo.data.files.headers import OSAP_NAMES
from factorzoo.data.files.tables import Table
from factorzoo.data.panels.panel import Panel
from factorzoo.errors import listed, require

# Mostly positive as they are measured, and so mostly negative once OSAP has signed them.
_MOSTLY_POSITIVE = (
    "IdioVol3F", "RealizedVol", "MaxRet", "VolSD", "Herf", "FirmAge", "ShortInterest", "Size",
    "Price", "BookLeverage", "NOA", "AssetGrowth",
)  # fmt: skip
_ROWS_TO_JUDGE = 100_000
# One sign must outnumber the other by this share of the values, and by this many.
_CLEAR_SHARE, _CLEAR_COUNT = 0.15, 100
_MOST_COLUMNS_READ = 10


def is_signed(panel: Panel) -> bool:
    """Whether high values of every signal mean high returns, as in OSAP's signed files.

    OSAP's client gives any subset of the signals, signed or not, under any file name. So the values
    decide; failing that, the names of OSAP's own two files; and failing that, the user must.
    """
    table, names = panel.keys.columns.table, list(panel.variables)
    stem = table.label.lower().partition(".")[0]
    if stem.startswith("signed_predictors"):
        return True
    has_names = stem == "predictors" or not {*OSAP_NAMES}.isdisjoint(table.columns)
    has_catalog = len({*OSAP_NAMES} & {*panel.catalog.names}) >= 3
    if not (table.find("permno") and table.find("yyyymm") and (has_names or has_catalog)):
        return False
    counts = [_signs(table, column) for column in filter(None, map(table.find, _MOSTLY_POSITIVE))]
    for above, below in counts:
        if abs(above - below) > max(_CLEAR_SHARE * (above + below), _CLEAR_COUNT):
            return below > above
    if stem != "predictors" and any(sum(count) > _CLEAR_COUNT for count in counts):
        return True  # As measured, they would have been clearly positive.
    directions = panel.catalog.numbers("direction", names)
    reversed_names = [name for name, sign in zip(names, directions, strict=True) if sign < 0]
    for name in reversed_names[:_MOST_COLUMNS_READ]:
        above, below = _signs(table, panel.variables[name])
        if min(above, below) == 0 and above + below > _CLEAR_COUNT:
            return below > above
    require(
        stem == "predictors" or not reversed_names,
        f"{table.label} holds OSAP's signals, but its values do not show whether "
        f"{listed(reversed_names, 3)} has been multiplied by its direction of −1. Set --signed: on "
        "if it has (dl_all_signals does so), and off if not (dl_signal by default does not).",
    )
    return False


def _signs(table: Table, column: str) -> tuple[int, int]:
    """How many of a column's first values are above zero, and how many below."""
    with table.reading():
        top = table.select([column]).head(_ROWS_TO_JUDGE).collect().to_series()
    values = top.cast(pl.Float64, strict=False).to_numpy()
    return int(np.count_nonzero(values > 0)), int(np.count_nonzero(values < 0))
