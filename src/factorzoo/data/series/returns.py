"""Monthly return series on one calendar."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from factorzoo.data.files.months import format_months, parse_month
from factorzoo.data.files.sources import Provenance, Source
from factorzoo.data.known import NOTHING, Known
from factorzoo.errors import InputError, listed, require
from factorzoo.numerics.arrays import Floats, Ints

# About what Treasury bills have paid since 1926. It stands in where no rate was given.
USUAL_YEARLY_RATE = 0.03


@dataclass(frozen=True, eq=False)
class Returns:
    """Returns in decimals: a row for each calendar month from `first` on, NaN where missing.

    `risk_free` is the rate that came in the same files, if any; it is never one of the series.
    `excess` is false for total returns, from which that rate has yet to be taken.
    `costs` are the monthly trading costs that came with some of the series, by name.
    `sources` has the input of each series that was read, for the checks that compare two inputs.
    `undeclared` are those of which neither the publisher nor the user said total or excess.
    `known` has what else is known about some of the series: ask `about`.
    """

    names: tuple[str, ...]
    first: int
    values: Floats
    inputs: tuple[Provenance, ...] = ()
    risk_free: "Returns | None" = None
    excess: bool = True
    costs: "Returns | None" = None
    sources: Mapping[str, Source] = field(default_factory=dict, repr=False)
    undeclared: frozenset[str] = frozenset()
    known: Mapping[str, Known] = field(default_factory=dict, repr=False)

    def about(self, name: str) -> Known:
        return self.known.get(name, NOTHING)

    def by_file(self) -> dict[Source, Ints]:
        """The columns that each input gave, for the checks. Series that we made are not judged."""
        files: dict[Source, list[int]] = {}
        for column, name in enumerate(self.names):
            if name in self.sources and not self.about(name).ours:
                files.setdefault(self.sources[name], []).append(column)
        return {source: np.array(columns) for source, columns in files.items()}

    def held(self, directions: Mapping[str, float] | None = None) -> "Returns":
        """Each series the way that it is held. Costs stay as they are: a short pays them too.

        `directions` are a catalog's. They concern stock-level signals only, since other series
        come signed, and they overrule a sign that the data chose.
        """
        known, signs = dict(self.known), np.ones(len(self.names))
        for at, name in enumerate(self.names):
            facts = self.about(name)
            stated = (directions or {}).get(name)
            if facts.stock_level and stated in (1, -1):
                facts = replace(facts, direction=1 if stated == 1 else -1, direction_chosen=False)
            if facts.direction == -1 and facts.costs != "paid":
                signs[at], facts = -1, replace(facts, direction=1, turned=not facts.turned)
            if name in known:
                known[name] = replace(facts, stock_level=False)
        values = self.values * signs if (signs < 0).any() else self.values
        return replace(self, values=values, known=known)

    @property
    def last(self) -> int:
        return self.first + len(self.values) - 1

    @property
    def months(self) -> Ints:
        return np.arange(self.first, self.last + 1)

    @property
    def months_with_all(self) -> Ints:
        """The months in which every series has a return."""
        return self.months[np.isfinite(self.values).all(axis=1)]

    @property
    def months_with_any(self) -> Ints:
        """The months in which at least one series has a return."""
        return self.months[np.isfinite(self.values).any(axis=1)]

    @property
    def percent(self) -> Floats:
        """The returns in %, as the mathematics takes them and results report them."""
        return 100 * self.values

    @property
    def label(self) -> str:
        """The files' names, for messages."""
        return listed(record.name for record in self.inputs) or "the returns"

    def on(self, first: int, values: Floats) -> "Returns":
        """The same series, with these rows."""
        return replace(self, first=first, values=values)

    def beside(self, risk_free: "Returns | None", costs: "Returns | None") -> "Returns":
        return replace(self, risk_free=risk_free, costs=costs)

    def saying(self, alerts: Sequence[str]) -> "Returns":
        """These returns, with more to say beside the finding."""
        return replace(self, inputs=tuple(record.adding(alerts=alerts) for record in self.inputs))

    def window(self, first: int, last: int) -> "Returns":
        """Exactly these months, with NaN for those outside the data."""
        values = np.full((max(last - first + 1, 0), len(self.names)), np.nan)
        start, stop = max(first, self.first), min(last, self.last) + 1
        if start < stop:
            own = self.values[start - self.first : stop - self.first]
            values[start - first : stop - first] = own
        return self.on(first, values)

    def select(self, names: Sequence[str]) -> "Returns":
        if tuple(names) == self.names:
            return self
        position = {name: i for i, name in enumerate(self.names)}
        columns = [position[name] for name in names]
        kept = set(names)
        costly = [name for name in self.costs.names if name in kept] if self.costs else []
        costs = self.costs.select(costly) if self.costs and costly else None
        values, undeclared = self.values[:, columns], self.undeclared & kept
        return replace(self, names=tuple(names), values=values, costs=costs, undeclared=undeclared)

    def less(self, risk_free: "Returns | None") -> "Returns":
        """Excess returns: these themselves, or portfolio returns less the risk-free rate."""
        if self.excess:
            return self
        rate = self.risk_free or risk_free
        if rate is None and self.undeclared:
            said = "No risk-free rate was given, so these were taken as excess returns."
            return replace(self, excess=True).saying([said])
        if rate is None:
            raise InputError(
                f"{self.label} holds total returns, which need a risk-free rate to become "
                "excess returns. Use a benchmark file that has one, such as French's factors, or "
                "give the rate in a column called RF."
            )
        values = self.values - rate.window(self.first, self.last).values
        inputs = [record.adding(notes=["Risk-free rate subtracted."]) for record in self.inputs]
        less = replace(self, values=values, excess=True, undeclared=frozenset())
        return replace(less, inputs=tuple(inputs))

    def to_frame(self) -> pl.DataFrame:
        """A wide table: `month` as YYYY-MM, then a column of decimals per series."""
        cells, height = pl.Series(self.values.T.ravel(), nan_to_null=True), len(self.values)
        series = [cells.slice(i * height, height).alias(name) for i, name in enumerate(self.names)]
        return pl.DataFrame([format_months(self.months), *series])

    @classmethod
    def from_frame(cls, frame: pl.DataFrame) -> "Returns":
        """The inverse of `to_frame`."""
        month, *series = frame.get_columns()
        values = np.array([column.to_numpy() for column in series], dtype=np.float64)
        names = tuple(column.name for column in series)
        return cls(names, parse_month(month[0], "month"), values.reshape(-1, len(month)).T)


def join_returns(parts: Sequence[Returns]) -> Returns:
    """Several sets of series side by side, over all their months. Names must differ."""
    require(parts, "No returns were given. Name a file or a frame.")
    if len(parts) == 1:
        return parts[0]
    names = tuple(name for part in parts for name in part.names)
    repeated = [name for name, count in Counter(names).items() if count > 1]
    if repeated:
        files = listed(part.label for part in parts if repeated[0] in part.names)
        raise InputError(
            f"{listed(repeated)} occurs in more than one of {files}. If they differ, rename "
            f"one (FILE::rename={repeated[0]}:NEW, or in a long table ::columns). If they are the "
            f"same series, take it from one file (FILE::drop={repeated[0]}).",
        )
    first, last = min(part.first for part in parts), max(part.last for part in parts)
    costs = [part.costs for part in parts if part.costs]
    return Returns(
        names,
        first,
        np.hstack([part.window(first, last).values for part in parts]),
        tuple(record for part in parts for record in part.inputs),
        next((part.risk_free for part in parts if part.risk_free), None),
        all(part.excess for part in parts),
        join_returns(costs) if costs else None,
        {name: part.sources[name] for part in parts for name in part.names if name in part.sources},
        frozenset().union(*(part.undeclared.intersection(part.names) for part in parts)),
        {name: part.known[name] for part in parts for name in part.names if name in part.known},
    )
