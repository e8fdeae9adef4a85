"""One pass over CRSP's daily file, which leaves a few sums for each stock-month."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import polars as pl

from factorzoo.errors import InputError, require
from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.numerics.jit import kernel
from factorzoo.wrds.readers.crsp import DailyExtract
from factorzoo.wrds.reductions import Places, Reduction

NO_FACTORS = "no daily factors (for idiovol_ff3 and daily_beta only)"
_NOT_IN_GRID, _REPEATED = -1, -2
_NUMPY_MONTH_ZERO = 1970 * 12
_DAYS_A_MONTH = 21
_BATCHES_AT_ONCE = 3

# Is told the step, how much of it is done, and how much there is.
Advance = Callable[[str, int, int], None]


@dataclass(frozen=True)
class DailySums:
    """The state of each reduction, a row for each row of the month grid, and what was skipped."""

    states: dict[Reduction, Floats]
    left_out: dict[str, int]

    def columns(self, rows: slice) -> dict[str, pl.Series]:
        """The sums of some rows of the grid, by the names that the formulas use."""
        return {
            name: pl.Series(state[rows, position], dtype=pl.Float64)
            for reduction, state in self.states.items()
            for position, name in enumerate(reduction.columns)
        }


def reduce_days(
    grid: pl.DataFrame,
    daily: DailyExtract,
    factors: pl.DataFrame,
    reductions: Sequence[Reduction],
    advance: Advance,
) -> DailySums:
    """Stream the days, in whatever order they come. A stock-day given twice counts once."""
    calendar = _Calendar(grid, factors)
    locate = _Locator(grid, calendar)
    states = {r: r.new_state(grid.height) for r in reductions}
    # Several reductions share a term, which is worked out once.
    terms = {str(term): term.fill_null(np.nan) for r in reductions for term in r.terms}

    def add(batch: pl.DataFrame, places: Places, before: Future[None] | None) -> None:
        values = _as_arrays(batch.hstack(calendar.factors_on(places.days)).select(**terms))
        # Batches are prepared side by side, but added in turn, so that the sums never vary.
        if before:
            before.result()
        for reduction, state in states.items():
            reduction.add(state, places, tuple(values[str(term)] for term in reduction.terms))

    repeats = []
    days = not_in_monthly = without_factors = 0
    adding: deque[Future[None]] = deque()
    with ThreadPoolExecutor(_BATCHES_AT_ONCE) as pool:
        for batch in daily.batches():
            places = locate(batch)
            if places.rows.min() < 0:
                not_in_monthly += int(np.count_nonzero(places.rows == _NOT_IN_GRID))
                if (repeated := places.rows == _REPEATED).any():
                    repeats.append(_fingerprints(batch.filter(repeated)))
            lacking = calendar.lacks_factors.take(places.days) & (places.rows >= 0)
            without_factors += int(np.count_nonzero(lacking))
            if days:
                adding.append(pool.submit(add, batch, places, adding[-1] if adding else None))
            else:  # The kernels may have to compile, and Ctrl-C reaches this thread only.
                add(batch, places, None)
            if len(adding) > _BATCHES_AT_ONCE:
                adding.popleft().result()
            days += batch.height
            advance("Reading the daily file", days, max(days, _DAYS_A_MONTH * grid.height))
        for task in adding:
            task.result()
    if repeats:
        _require_agreement(daily, pl.concat(repeats))
    require(
        days > not_in_monthly,
        f"{daily.label} has no stock and month in common with the monthly file. Check its dates.",
    )
    require(
        days - not_in_monthly - sum(map(len, repeats)) > np.count_nonzero(locate.met),
        f"{daily.label} has one row a month for each stock. Give CRSP's daily file here.",
    )
    left_out = {
        "outside the stock's months in the monthly file": not_in_monthly,
        "repeats of another row": sum(map(len, repeats)),
        NO_FACTORS: without_factors,
    }
    return DailySums(states, left_out)


def _as_arrays(terms: pl.DataFrame) -> dict[str, Floats]:
    arrays = {column.name: column.to_numpy() for column in terms}
    for values in arrays.values():
        values.flags.writeable = False  # Numba needs the arrays of a tuple to be of one type.
    return arrays


class _Calendar:
    """A table of every day in the grid's months: looking a date up is quicker than arithmetic.

    Day 0 stands for all dates outside those months.
    """

    def __init__(self, grid: pl.DataFrame, factors: pl.DataFrame) -> None:
        span = grid["month"].to_numpy() - _NUMPY_MONTH_ZERO
        start, stop = np.array([span.min(), span.max() + 1], "datetime64[M]").astype(
            "datetime64[D]"
        )
        dates = np.arange(start - 1, stop)
        months = dates.astype("datetime64[M]")
        self.origin = int(dates[0].astype(np.int64))
        self.months = months.astype(np.int64) + _NUMPY_MONTH_ZERO
        self.bits = 1 << (dates - months).astype(np.int64)
        trading = factors.sort("date").with_columns(
            mkt_before=pl.col("mkt").shift(),
            turn=pl.int_range(pl.len()).over(pl.col("date").dt.month_end()),
        )
        every = pl.DataFrame({"date": dates}).join(trading, "date", "left", maintain_order="left")
        self.turns = _ints(every["turn"].fill_null(-1))
        self.lacks_factors = every["rf"].is_null().to_numpy()
        self._factors = {column.name: column.to_numpy() for column in every.drop("date", "turn")}

    def factors_on(self, days: Ints) -> list[pl.Series]:
        return [pl.Series(name, x.take(days, mode="clip")) for name, x in self._factors.items()]


class _Locator:
    """Finds each day's row in the month grid, and remembers which days it has met."""

    def __init__(self, grid: pl.DataFrame, calendar: _Calendar) -> None:
        starts = grid.with_row_index("row").filter(pl.col("permno").is_first_distinct())
        bounds = np.append(_ints(starts["row"]), grid.height)
        self._stocks = (_ints(starts["permno"]), _ints(starts["month"]), bounds)
        self._calendar = calendar
        self.met = np.zeros(grid.height, dtype=np.int64)

    def __call__(self, batch: pl.DataFrame) -> Places:
        calendar = self._calendar
        rows, days = _ints(batch["permno"]), _ints(batch["date"].to_physical())
        days -= calendar.origin
        _find_rows(rows, days, calendar.months, calendar.bits, *self._stocks, self.met)
        return Places(rows, days, calendar.turns)


def _ints(values: pl.Series) -> Ints:
    return values.to_numpy().astype(np.int64)


@kernel
def _find_rows(
    rows: Ints,
    days: Ints,
    months: Ints,
    bits: Ints,
    known: Ints,
    first_months: Ints,
    bounds: Ints,
    met: Ints,
) -> None:
    """`rows` holds permnos on entry. `met` has a bit for each day of each stock-month."""
    stock = 0
    for n in range(len(rows)):
        permno = rows[n]
        if known[stock] != permno:
            stock = min(int(np.searchsorted(known, permno)), len(known) - 1)
        if not 0 <= days[n] < len(months):
            days[n] = 0
        row, bit = bounds[stock] + months[days[n]] - first_months[stock], bits[days[n]]
        if known[stock] != permno or not bounds[stock] <= row < bounds[stock + 1]:
            rows[n] = _NOT_IN_GRID
        else:
            rows[n] = _REPEATED if met[row] & bit else row
            met[row] |= bit


def _fingerprints(batch: pl.DataFrame) -> pl.DataFrame:
    key = pl.col("permno") * 2**20 + pl.col("date").to_physical()
    return batch.select(key=key, fingerprint=batch.hash_rows())


def _require_agreement(daily: DailyExtract, repeats: pl.DataFrame) -> None:
    """A second pass, to compare each repeated stock-day with its other rows."""
    repeats = repeats.sort("key")
    keys, expected = (repeats[name].to_numpy() for name in ("key", "fingerprint"))
    for batch in daily.batches():
        key, found = (column.to_numpy() for column in _fingerprints(batch))
        at = np.minimum(np.searchsorted(keys, key), len(keys) - 1)
        if (differs := (keys[at] == key) & (expected[at] != found)).any():
            permno, date = batch.filter(differs).select("permno", "date").row(0)
            raise InputError(
                f"{daily.label}: permno {permno} has rows for {date} that disagree. "
                "Keep one row for each stock and day."
            )
