"""Run a signal's code on the panel as it stood at several dates, and see whether it looks ahead."""

from typing import Any

import numpy as np
import polars as pl

from factorzoo.commands.search.signals import SignalReader, Values
from factorzoo.data.panels.columns import Columns
from factorzoo.data.panels.keys import gather
from factorzoo.data.panels.panel import Panel
from factorzoo.data.panels.variables import is_future_return, is_named_as_return, text_columns
from factorzoo.errors import InputError, require
from factorzoo.numerics.arrays import Bools, Floats

# Rounding, as a share of a value or of the usual one: in double precision, and in single.
_ROUNDING, _SINGLE_ROUNDING = 1e-10, 1e-5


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

    def before_holdout(self, code: Any) -> tuple[Values, str | None]:
        """The values from the panel cut at the seal, and a message if earlier cuts give others."""
        values = self._run(code, self._last)
        for cut in self._cuts():
            rows = self._rows[: self._end(cut)]
            changed = np.flatnonzero(_differ(self._run(code, cut).on(rows), values.on(rows)))
            if len(changed):
                keys = self._panel.keys
                return values, (
                    f"Its value for {keys.row_name(rows[changed[-1]])} changes when the panel is "
                    f"cut at {keys.calendar.labels(np.array([cut]))[0]}, so it looks ahead or is "
                    "random. Look for a negative shift, a centred window, or a statistic of the "
                    "whole sample."
                )
        return values, None

    def whole(self, code: Any) -> Values:
        try:
            return self._run(code, None)
        except InputError:
            pass  # Its words might tell of the holdout.
        raise InputError("It runs on the periods before the holdout, but fails on the whole panel.")

    def _cuts(self) -> list[int]:
        """Three dates whose months differ, so that no mean by year or quarter ends at them all."""
        dates = np.unique(self._periods[: self._end(self._last)])
        third = len(dates) // 36 * 12
        back = [2, third + 3, 2 * third + 4]
        return [int(dates[-step]) for step in back if step <= len(dates)]

    def _end(self, cut: int) -> int:
        return int(np.searchsorted(self._periods, cut, side="right"))

    def _run(self, code: Any, cut: int | None) -> Values:
        frame = self._frame(code, cut)
        try:
            made = code if isinstance(code, pl.Expr) else code(frame.clone())
            if isinstance(made, pl.Expr):
                made = frame.select(made)
            if isinstance(made, pl.LazyFrame):
                made = made.collect()
        except Exception as error:  # It is the user's code, which may raise anything.
            cause = str(error).strip().partition("\n")[0]
            raise InputError(f"Its code raised {type(error).__name__}: {cause}") from error
        if isinstance(made, list):
            made = np.array(made)
        if isinstance(made, pl.DataFrame) and made.width == 1:
            made = made.to_series()
        order = np.full(len(self._panel.held), -1)
        order[self._rows[: frame.height]] = np.arange(frame.height)
        signals = self._reader.values(made, order)
        # A function may hand back the panel with one more column.
        new = [values for name, values in signals if len(signals) == 1 or name not in self._names]
        require(len(new) == 1, f"Its code must give one signal, not {len(new)}.")
        return new[0]

    def _frame(self, code: Any, cut: int | None) -> pl.DataFrame:
        """The panel in order of date. At a cut, the returns that were not yet known are blank."""
        names = self._names
        if isinstance(code, pl.Expr) and not code.meta.has_multiple_outputs():
            names = [name for name in names if name in {*code.meta.root_names(), *names[:2]}]
        frame = pl.DataFrame([self._column(name) for name in names])
        if cut is None:
            return frame
        known = pl.int_range(pl.len()) < self._end(cut - 1)
        blanked = (pl.when(known).then(name) for name in names[2:] if self._comes_later(name))
        return frame.head(self._end(cut)).with_columns(blanked)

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
        table, keys, returns = self._reader.table, self._panel.keys, self._panel.returns
        own_keys = dict(zip(self._names, (keys.columns.stocks, keys.columns.dates), strict=False))
        if name in own_keys and (table.separator or name not in table.columns):
            return own_keys[name]
        if name not in table.columns:
            return pl.Series(gather(returns.values, returns.keys.rows_of(keys.stock, keys.period)))
        with table.reading():
            cells = table.select([name]).collect().to_series()
        is_numbers = cells.dtype == pl.String and not text_columns(table, [name])
        if name in own_keys or not (cells.dtype.is_float() or is_numbers):
            return cells
        try:
            return Columns(table, keys.columns.stocks, keys.columns.dates).numbers(name)
        except InputError:  # Such as CRSP's letters for a missing return.
            return cells.cast(pl.Float64, strict=False)


def _differ(then: Floats, now: Floats) -> Bools:
    """Where two runs differ by more than rounding. A value that only one of them has differs."""
    known = now[np.isfinite(now)]
    some = known[:: len(known) // 10_000 + 1]
    with np.errstate(over="ignore"):
        is_single = (some.astype(np.float32) == some).all() and (some % 1 != 0).any()
    share = _SINGLE_ROUNDING if is_single else _ROUNDING
    usual = float(np.median(np.abs(some))) if len(some) else 0.0
    return ~np.isclose(then, now, rtol=share, atol=share * usual, equal_nan=True)
