"""Refuse characteristics whose values are not what they seem: missing codes, or forward returns."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from threading import Lock
from typing import NamedTuple

import numpy as np
import polars as pl

from factorzoo.data.files.sources import Source
from factorzoo.data.panels.layout import PanelSpec
from factorzoo.data.panels.missing_codes import coded_message, codes_in, ends_of
from factorzoo.data.panels.probe import Probe
from factorzoo.errors import InputError, listed, require
from factorzoo.numerics.arrays import Floats

# A signal under review that leaks this much is called suspect later on, with room for error here.
_PLAIN_LEAK = 0.35
# A column that agrees this closely with the return is the return: raw or excess, or in logs.
_SAME_AS_RETURN = 0.95


class _Fault(NamedTuple):
    codes: list[float]
    horizon: int | None


@dataclass(frozen=True, eq=False)
class ValueScreen:
    """Judges each column as it is read. After one fails, all are read, to name them at once."""

    probe: Probe
    variables: Mapping[str, str]
    spec: PanelSpec
    _refusals: dict[bool, str] = field(default_factory=dict)
    _lock: Lock = field(default_factory=Lock)

    @property
    def _source(self) -> Source:
        return self.probe.keys.columns.table.source

    def check(self, column: pl.Series, ends: Floats, *, under_review: bool = False) -> None:
        """Refuse a bad characteristic. Callers, who pass over it anyway, know its two `ends`.

        One `under_review` may leak plainly, since its verdict will say so.
        """
        self._check_timing(column)
        if not self._source.values and any(fault := self._fault(column, ends, under_review)):
            with self._lock:
                if under_review not in self._refusals:
                    self._refusals[under_review] = self._refusal({column.name: fault}, under_review)
            raise InputError(self._refusals[under_review])

    @property
    def _may_hold_the_return(self) -> bool:
        """Whether the rows hold several characteristics, and the return that those predict."""
        in_own_row = self.spec.timing != "same-month" and self.spec.prices is None
        return in_own_row and len(self.variables) > 1 and not self._source.values

    def check_timing_of_all(self) -> None:
        """For a panel whose columns are left to the user's own code, and so are never read here."""
        if self._may_hold_the_return:
            for name in self.variables.values():
                self._check_timing(self.probe.keys.read(name))

    def _check_timing(self, column: pl.Series) -> None:
        """A row that holds its own return as a characteristic has the others too late as well."""
        if not self._may_hold_the_return:
            return
        agreement = self.probe.with_return(self.probe.values(column))
        require(
            abs(agreement) < _SAME_AS_RETURN,
            f"{self._source.label}: under --timing {self.spec.timing}, {column.name} has a "
            f"correlation of {agreement:.2f} with the return that it should predict, so it is that "
            "return. The row's other characteristics then come too late as well. Name the row's "
            "own return with --returns, and give --timing same-month. Only if you know that the "
            f"others were all known before the return, leave {column.name} out instead.",
        )

    def _fault(self, column: pl.Series, ends: Floats, under_review: bool) -> _Fault:
        values = self.probe.values(column)
        forward = self.probe.forward_return(column, values)
        if forward and under_review and forward.with_next_return >= _PLAIN_LEAK:
            forward = None
        codes = codes_in(column, np.append(values, ends))
        return _Fault(codes, forward.horizon if forward else None)

    def _refusal(self, known: dict[str, _Fault], under_review: bool) -> str:
        keys, source = self.probe.keys, self._source
        faults = {
            column.name: self._fault(column, ends_of(column.to_numpy()), under_review)
            for column in map(keys.read, self.variables.values())
        } | known
        ahead = {column: fault.horizon for column, fault in faults.items() if fault.horizon}
        coded = {column: fault.codes for column, fault in faults.items() if fault.codes}
        parts = [coded_message(source, coded)] if coded else []
        if ahead:
            spans = (f"{c} (about {h} {keys.calendar.noun}s)" for c, h in ahead.items())
            parts.append(
                f"{source.label}: by their values, these columns are returns still to come, not "
                f"predictors: {listed(spans, 20)}. Leave them out: "
                f"{source.spelled('drop', ','.join(ahead))}. "
                + source.if_real("they were known in time")
            )
        return " ".join(parts)
