"""Run a signal's code on the panel as it stood at several dates, and see whether it looks ahead."""

import io
import threading
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from typing import Any

import numpy as np
import polars as pl

from factorzoo.commands.search.signals import SignalReader, Values
from factorzoo.data.panels.columns import Columns
from factorzoo.data.panels.keys import gather
from factorzoo.data.panels.panel import Panel
from factorzoo.data.panels.variables import is_future_return, is_named_as_return, text_columns
from factorzoo.errors import InputError, require
from factorzoo.numerics.arrays import Bools, Floats, Ints

# Rounding, as a share of a value or of the usual one: in double precision, and in single.
_ROUNDING, _SINGLE_ROUNDING = 1e-10, 1e-5
# A larger change is not rounding even in a long sum of single-precision numbers.
_MOST_ROUNDING = 1e-3
# All threads share the output streams, so they take turns to redirect them.
_STREAMS = threading.RLock()


class CodeRunner:
    """`last_row` is a row of the last date from which a period before the holdout is traded."""

    def __init__(self, panel: Panel, reader: SignalReader, last_row: int) -> None:
        self._panel, self._reader, keys = panel, reader, panel.keys
        self._rows = keys.by_period(~np.logical_or.reduce([*panel.unusable_rows().values()]))
        self._periods = keys.period.take(self._rows)
        self._last = int(keys.period[last_row])
        self._columns: dict[str, pl.Series] = {}
        self._names = list(
            dict.fromkeys([str(panel.spec.id), str(panel.spec.month), *reader.table.columns])
        )
        if panel.spec.returns_file is not None and panel.spec.returns not in self._names:
            self._names.append(str(panel.spec.returns))

    def before_holdout(self, code: Any) -> Values:
        """The values from the panel cut at the seal."""
        return self._run(code, self._cut(code, self._last))

    def leak(self, code: Any, values: Values, luckiest_row: int) -> str | None:
        """A message, if earlier cuts give other values than these from `before_holdout`."""
        keys = self._panel.keys
        for cut in self._cuts(values, int(keys.period[luckiest_row])):
            if len(changed := self._changed_rows(code, values, cut)):
                return (
                    f"Its value for {keys.row_name(changed[-1])} changes when the panel is cut at "
                    f"{keys.calendar.labels(np.array([cut]))[0]}, so it looks ahead or is random. "
                    "Look for a negative shift, a centred window, or a statistic of the whole "
                    "sample."
                )
        return None

    def whole(self, code: Any) -> Values | None:
        """None if it fails. What it prints or raises might tell of the holdout, and is dropped."""
        with _silenced(), suppress(InputError):
            return self._run(code, self._frame(code))
        return None

    def rehearsal(self, code: Any) -> Values:
        """The values from the whole panel, with earlier returns in place of the holdout's."""
        frame, returns = self._frame(code), self._panel.spec.returns
        names = [name for name in frame.columns[2:] if name == returns or is_named_as_return(name)]
        with _silenced():
            return self._run(code, self._with_stand_ins(frame, names, self._last))

    def _cuts(self, values: Values, luckiest: int) -> list[int]:
        """Dates on which it has values.

        The months of three differ, so that no mean by year or quarter ends at them all. The fourth
        is where it predicts best, which finds code that looks ahead only on some dates.
        """
        end = self._end(self._last)
        dates = np.unique(self._periods[:end][np.isfinite(values.on(self._rows[:end]))])
        third = len(dates) // 36 * 12
        back = [step for step in (2, third + 3, 2 * third + 4) if step <= len(dates)]
        cuts = [*(dates[-step] for step in back), *dates[dates <= luckiest][-1:]]
        return [int(cut) for cut in dict.fromkeys(cuts)]

    def _changed_rows(self, code: Any, values: Values, cut: int) -> Ints:
        rows = self._rows[: self._end(cut)]
        now, then = values.on(rows), self._run(code, self._cut(code, cut)).on(rows)
        changed = _differ(then, now)
        if changed.any() and not _differ(then, now, _MOST_ROUNDING).any():
            # Matrix products round by their size. So keep the size, and change the later numbers.
            frame = self._cut(code, self._last)
            frame = self._with_stand_ins(frame, frame.columns[2:], cut)
            changed = _differ(self._run(code, frame).on(rows), now)
        return rows[changed]

    def _end(self, cut: int) -> int:
        return int(np.searchsorted(self._periods, cut, side="right"))

    def _run(self, code: Any, frame: pl.DataFrame) -> Values:
        try:
            made = code if isinstance(code, pl.Expr) else code(frame.clone())
            if isinstance(made, pl.Expr):
                made = frame.select(made)
            if isinstance(made, pl.LazyFrame):
                made = made.collect()
        except Exception as error:  # It is the user's code, which may raise anything.
            cause = str(error).strip().partition("\n")[0]
            if isinstance(error, AttributeError) and isinstance(
                error.obj, pl.DataFrame | pl.Series
            ):
                cause += ". It gets a Polars frame, whose to_pandas() gives a pandas one."
            raise InputError(f"Its code raised {type(error).__name__}: {cause}") from error
        if isinstance(made, pl.DataFrame) and made.width == 1:
            made = made.to_series()
        order = np.full(len(self._panel.keys.stock), -1)
        order[self._rows[: frame.height]] = np.arange(frame.height)
        signals = self._reader.values(made, order)
        # A function may hand back the panel with one more column.
        new = [values for name, values in signals if len(signals) == 1 or name not in self._names]
        require(
            len(new) == 1,
            f"Its code must give one signal, not {len(new)}. Return just that column.",
        )
        return new[0]

    def _frame(self, code: Any) -> pl.DataFrame:
        """The panel in order of date: the stocks, the dates, and the columns that it may need."""
        names = self._names
        if isinstance(code, pl.Expr) and not code.meta.has_multiple_outputs():
            names = [name for name in names if name in {*code.meta.root_names(), *names[:2]}]
        return pl.DataFrame([self._column(name) for name in names])

    def _cut(self, code: Any, cut: int) -> pl.DataFrame:
        """The panel up to a date, with the returns that were not yet known blank."""
        frame, known = self._frame(code), pl.int_range(pl.len()) < self._end(cut - 1)
        later = filter(self._comes_later, frame.columns[2:])
        return frame.head(self._end(cut)).with_columns(pl.when(known).then(x) for x in later)

    def _with_stand_ins(self, frame: pl.DataFrame, names: list[str], cut: int) -> pl.DataFrame:
        """In these columns, earlier cells take the place of those not yet known at the cut."""
        for name in names:
            known = self._end(cut - 1 if self._comes_later(name) else cut)
            frame = frame.with_columns(frame[name].gather(np.arange(frame.height) % max(known, 1)))
        return frame

    def _comes_later(self, column: str) -> bool:
        spec = self._panel.spec
        if column == spec.returns:
            return spec.timing != "same-month"
        return is_future_return(column) or (spec.timing == "lagged" and is_named_as_return(column))

    def _column(self, name: str) -> pl.Series:
        if name not in self._columns:
            column = self._read(name).gather(self._rows).alias(name)
            is_float = column.dtype.is_float()
            self._columns[name] = column.cast(pl.Float64).fill_nan(None) if is_float else column
        return self._columns[name]

    def _read(self, name: str) -> pl.Series:
        table, keys, spec = self._reader.table, self._panel.keys, self._panel.spec
        own_keys = dict(zip(self._names, (keys.columns.stocks, keys.columns.dates), strict=False))
        if name in own_keys and (table.separator or name not in table.columns):
            return own_keys[name]
        if name not in table.columns:
            return pl.Series(self._returns())
        with table.reading():
            cells = table.select([name]).collect().to_series()
        is_numbers = cells.dtype == pl.String and not text_columns(table, [name])
        if name in own_keys or not (cells.dtype.is_float() or is_numbers):
            return cells
        try:
            numbers = Columns(table, keys.columns.stocks, keys.columns.dates).numbers(name)
        except InputError:  # Such as CRSP's letters for a missing return.
            numbers = cells.cast(pl.Float64, strict=False)
        if name == spec.returns and spec.returns_file is None and spec.prices is None:
            # Codes for a missing return, such as −99, are blank here as they are in the sort.
            return numbers.cast(pl.Float64).set(pl.Series(np.isnan(self._returns())), None)
        return numbers

    def _returns(self) -> Floats:
        keys, returns = self._panel.keys, self._panel.returns
        return gather(returns.values, returns.keys.rows_of(keys.stock, keys.period))


@contextmanager
def _silenced() -> Iterator[None]:
    with _STREAMS, redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()):
        yield


def _differ(then: Floats, now: Floats, share: float | None = None) -> Bools:
    """Where two runs differ by more than rounding. A value that only one of them has differs."""
    known = now[np.isfinite(now)]
    some = known[:: len(known) // 10_000 + 1]
    with np.errstate(over="ignore"):
        is_single = (some.astype(np.float32) == some).all() and (some % 1 != 0).any()
    share = share or (_SINGLE_ROUNDING if is_single else _ROUNDING)
    usual = float(np.median(np.abs(some))) if len(some) else 0.0
    return ~np.isclose(then, now, rtol=share, atol=share * usual, equal_nan=True)
