"""Monthly slopes with their publication dates and directions, from either kind of input."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import polars as pl

from factorzoo.commands.base_rate.settings import BaseRateOptions
from factorzoo.data.catalog import Catalog
from factorzoo.data.files.months import format_months, format_span
from factorzoo.data.files.sources import Provenance
from factorzoo.data.panels.panel import Panel
from factorzoo.data.series.returns import Returns
from factorzoo.errors import listed, require
from factorzoo.methods.baserate import variance
from factorzoo.methods.baserate.model import Forecasts
from factorzoo.methods.baserate.panel_slopes import estimate_slopes
from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.numerics.workers import Workers
from factorzoo.options.base_rate import Estimator

LeftOut = list[tuple[str, int, str]]

_LARGEST_ERROR = 3


@dataclass(frozen=True, eq=False)
class Estimates:
    """Arrays are months × variables from the month `first` on, in % a month.

    Attributes:
        se: None if only long-short returns are known.
        published: Each variable's month of publication; all NaN if none is known.
        given: Each variable's direction, or NaN if it has to be learnt.
        stocks, shrinkage: For a panel, the size of each regression and its cross-validated factor.
        extremes: How many extreme stock returns went into them.
    """

    names: tuple[str, ...]
    first: int
    slope: Floats
    se: Floats | None
    published: Floats
    given: Floats
    left_out: LeftOut
    notes: list[str]
    inputs: tuple[Provenance, ...] = ()
    stocks: Ints | None = None
    shrinkage: Floats | None = None
    extremes: int = 0

    @property
    def last(self) -> int:
        return self.first + len(self.slope) - 1

    @cached_property
    def labels(self) -> pl.Series:
        """Each row's month as text, and the month after the last."""
        return format_months(np.arange(self.first, self.last + 2))

    @property
    def entry(self) -> Ints:
        """Each variable's first row in the zoo: after publication, or else its first slope."""
        first_slope = np.isfinite(self.slope).argmax(axis=0)
        entry = np.where(np.isnan(self.published), first_slope, self.published + 1 - self.first)
        return entry.astype(np.int64)

    def variance(self, estimator: Estimator, cap: float = np.inf) -> Floats:
        """Each month's estimate of the prior variance, in %²."""
        se = np.zeros(1) if self.se is None else self.se
        if estimator == "cv" and self.shrinkage is not None:
            return np.minimum(variance.cv_variance(self.shrinkage, se), cap)
        if estimator == "constrained":
            return np.minimum(variance.constrained_variance(self.slope, se), cap)
        return np.minimum(variance.moment_variance(self.slope, se), cap)

    def fit(self, settings: BaseRateOptions) -> Forecasts:
        monthly = self.variance(settings.estimator, settings.cap)
        return Forecasts.fit(self.slope, monthly, self.entry, self.given, settings.autoregression)


def _named(what: str, names: Sequence[str], why: str) -> tuple[str, int, str]:
    return what, len(names), f"{why}: {', '.join(names)}"


def _dated(names: Sequence[str], catalog: Catalog) -> tuple[list[str], LeftOut]:
    """The names with a publication date, or all of them if none has one."""
    undated = np.isnan(catalog.numbers("published", names))
    if undated.all():
        return list(names), []
    kept, dropped = np.array(names)[~undated].tolist(), np.array(names)[undated].tolist()
    return kept, [_named("variables", dropped, "no publication date")]


def _directions(names: Sequence[str], catalog: Catalog, signed: bool) -> tuple[Floats, list[str]]:
    given = catalog.numbers("direction", names)
    if signed:
        note = (
            "The data were taken as already signed, so that high means a high expected return; "
            "the catalog's directions were not applied again. If they are not, give --no-signed."
        )
        return np.ones(len(names)), [note] if (given < 0).any() else []
    learnt = np.array(names)[np.isnan(given)]
    note = f"No direction is given for {listed(learnt, 5)}; each is the sign of its early slopes."
    return given, [note] if len(learnt) else []


def from_panel(
    panel: Panel,
    settings: BaseRateOptions,
    signed: bool,
    workers: Workers,
    on_variable: Callable[[int, int], None],
) -> Estimates:
    """Regress or sort the panel's returns on each of its dated characteristics."""
    names, undated = _dated(list(panel.variables), panel.catalog)
    sample = panel.sample(
        settings.min_price,
        settings.weight,
        settings.last_month,
        keep_extremes=settings.keep_extremes,
    )
    found = estimate_slopes(
        replace(panel, variables={name: panel.variables[name] for name in names}),
        sample,
        settings.recipe,
        workers,
        min_stocks=settings.min_stocks,
        fold_seed=settings.seed if settings.estimator == "cv" else None,
        on_variable=on_variable,
    )
    cells = np.count_nonzero(sample.month < sample.months) * len(names)
    infinite, thin = int(found.infinite.sum()), found.stocks < settings.min_stocks
    left_out = [
        *(_named("columns", group, why) for why, group in panel.columns_left_out.items()),
        *undated,
        *(("panel rows", count, why) for why, count in sample.left_out.items()),
        ("returns", panel.unpredicted_returns(), "no row of characteristics comes before them"),
        ("values of characteristics", int(cells - found.stocks.sum()) - infinite, "missing"),
        ("values of characteristics", infinite, "infinite"),
        ("variable-months", int(thin.sum()), f"fewer than {settings.min_stocks} stocks"),
        ("variable-months", int((np.isnan(found.slope) & ~thin).sum()), "no variation"),
    ]
    given, notes = _directions(names, panel.catalog, signed)
    if not panel.catalog:
        notes.insert(0, f"With no catalog, these columns were taken: {listed(names, 250)}.")
    # A sort's spread is already a return, so scale × slope must give it back.
    unit = 1.0 if settings.portfolio == "slope" else settings.scale
    return Estimates(
        names=found.names,
        first=found.first,
        slope=found.slope / unit,
        se=found.se / unit,
        published=panel.catalog.numbers("published", names),
        given=given,
        left_out=left_out,
        notes=[*panel.notes, *notes],
        extremes=sample.extremes.height,
        stocks=found.stocks,
        shrinkage=found.shrinkage,
    )


def _check_errors(slope: Floats, se: Floats, label: str) -> None:
    require(not (se < 0).any(), f"{label} has negative standard errors.")
    both = np.isfinite(slope) & np.isfinite(se)
    require(both.any(), f"{label} has no standard error for any of the returns. Check its months.")
    # A return's mean square is σ² + se², so its error cannot be much larger than it is.
    require(
        np.median(se[both]) <= _LARGEST_ERROR * np.sqrt(np.mean(slope[both] ** 2)),
        f"{label} has standard errors over {_LARGEST_ERROR} times the size of the returns. They "
        "do not take the returns' units: if they are in percent, give them units=percent too.",
    )


def from_zoo(
    zoo: Returns, errors: Returns | None, catalog: Catalog, settings: BaseRateOptions
) -> Estimates:
    """Take each long-short return, over `scale`, as a slope."""
    names, left_out = _dated(zoo.names, catalog)
    zoo = zoo.select(names)
    months = zoo.months[np.isfinite(zoo.values).any(axis=1)]
    require(len(months), f"{zoo.label} has no returns for the series that the catalog dates.")
    first, last = int(months[0]), int(months[-1])
    if (end := settings.last_month) is not None:
        require(
            end >= first,
            f"--end {settings.end} is before the data, which run from {format_span(first, last)}.",
        )
        left_out.append(("months", max(last - end, 0), "after the end"))
        last = min(last, end)
    slope = zoo.window(first, last).percent / settings.scale
    known = np.isfinite(slope)
    alive = (known.cumsum(axis=0) > 0) & (known[::-1].cumsum(axis=0)[::-1] > 0)
    left_out.append(("variable-months", int((alive & ~known).sum()), "a gap in the series"))
    se = None
    if errors is not None:
        absent = [name for name in names if name not in errors.names]
        require(not absent, f"{errors.label} has no standard errors for {listed(absent)}.")
        se = errors.select(names).window(first, last).percent / settings.scale
        _check_errors(slope, se, errors.label)
        lacking = int((known & np.isnan(se)).sum())
        left_out.append(("variable-months", lacking, "no standard error, so no variance"))
    signed = settings.signed is not False
    given, notes = _directions(names, catalog, signed)
    if all(record.layout in ("JKP", "OSAP") for record in zoo.inputs):
        require(signed, f"{zoo.label} is already signed by its publisher. Leave out --no-signed.")
        notes = []
    return Estimates(
        names=tuple(names),
        first=first,
        slope=slope,
        se=se,
        published=catalog.numbers("published", names),
        given=given,
        left_out=left_out,
        notes=notes,
        inputs=(*zoo.inputs, *(errors.inputs if errors else ()), *catalog.inputs),
    )
