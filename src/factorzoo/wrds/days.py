"""One pass over CRSP's daily file, which leaves a few sums for each stock-month."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import polars as pl

from factorzoo.errors import InputError, require
from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.numerics.jit import kernel
from factorzoo.wrds.readers.crsp import DailyExtract
from factorzoo.wrds.reductions import Reduction

NO_FACTORS = "no daily factors (for idiovol_ff3 and daily_beta only)"
_NOT_IN_GRID, _REPEATED = -1, -2
_NUMPY_MONTH_ZERO = 1970 * 12
_DAYS_A_MONTH = 21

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
    locate = _Locator(grid)
    calendar = _by_day_number(factors)
    states = {r: r.new_state(grid.height) for r in reductions}
    repeats = []
    days = not_in_monthly = without_factors = 0
    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        adding: list[Future[None]] = []
        for batch in daily.batches():
            rows, day_of_month = locate(batch)
            if (repeated := rows == _REPEATED).any():
                repeats.append(_fingerprints(batch.filter(repeated)))
            number = batch["date"].to_physical() - calendar["number"][0]
            batch = batch.hstack(calendar[number.clip(0, calendar.height - 1)])
            days += batch.height
            not_in_monthly += int(np.count_nonzero(rows == _NOT_IN_GRID))
            without_factors += int(np.sum(batch["rf"].is_null().to_numpy() & (rows >= 0)))
            # Reductions run beside each other and the next read, but one batch at a time.
            _finish(adding)
            adding = [pool.submit(r.add, states[r], rows, day_of_month, batch) for r in reductions]
            advance("Reading the daily file", days, max(days, _DAYS_A_MONTH * grid.height))
        _finish(adding)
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


def _finish(tasks: list[Future[None]]) -> None:
    for task in tasks:
        task.result()


class _Locator:
    """Finds each day's row in the month grid, and remembers which days it has met."""

    def __init__(self, grid: pl.DataFrame) -> None:
        starts = grid.with_row_index("row").filter(pl.col("permno").is_first_distinct())
        self._permnos, self._first_months = (_ints(starts[name]) for name in ("permno", "month"))
        self._bounds = np.append(_ints(starts["row"]), grid.height)
        self.met = np.zeros(grid.height, dtype=np.int64)

    def __call__(self, batch: pl.DataFrame) -> tuple[Ints, Ints]:
        """Each day's row, and its day of the month."""
        # Calendar arithmetic is slow, so it is done once for each date and not for each row.
        numbers = _ints(batch["date"])
        dates = np.arange(numbers.min(), numbers.max() + 1).astype("datetime64[D]")
        months = dates.astype("datetime64[M]")
        numbers -= numbers.min()
        days = ((dates - months).astype(np.int64) + 1)[numbers]
        rows = (months.astype(np.int64) + _NUMPY_MONTH_ZERO)[numbers]
        stocks = (self._permnos, self._first_months, self._bounds)
        _months_to_rows(_ints(batch["permno"]), rows, days, *stocks, self.met)
        return rows, days


def _ints(values: pl.Series) -> Ints:
    return values.cast(pl.Int64).to_numpy(writable=True)


@kernel
def _months_to_rows(
    permnos: Ints, rows: Ints, days: Ints, known: Ints, first_months: Ints, bounds: Ints, met: Ints
) -> None:
    """`rows` holds months on entry. `met` has a bit for each day of each stock-month."""
    stock = 0
    for n in range(len(rows)):
        if known[stock] != permnos[n]:
            stock = min(int(np.searchsorted(known, permnos[n])), len(known) - 1)
        row, bit = bounds[stock] + rows[n] - first_months[stock], 1 << days[n]
        if known[stock] != permnos[n] or not bounds[stock] <= row < bounds[stock + 1]:
            rows[n] = _NOT_IN_GRID
        else:
            rows[n] = _REPEATED if met[row] & bit else row
            met[row] |= bit


def _by_day_number(factors: pl.DataFrame) -> pl.DataFrame:
    """The factors with a row for every calendar day, and an empty row at either end."""
    trading = factors.sort("date").with_columns(
        number=pl.col("date").to_physical(),
        mkt_before=pl.col("mkt").shift(),
        trading_day=pl.int_range(pl.len()).over(pl.col("date").dt.month_end()),
    )
    first, last = trading["number"][0], trading["number"][-1]
    every = pl.select(number=pl.int_range(first - 1, last + 2, dtype=pl.Int32))
    return every.join(trading.drop("date"), on="number", how="left", maintain_order="left")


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
