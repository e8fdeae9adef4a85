"""The table `fama_macbeth`: which regressions are run, and their mean slopes."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl

from factorzoo.errors import require
from factorzoo.methods.sorts import labels
from factorzoo.methods.sorts.design import Design
from factorzoo.methods.sorts.fama_macbeth import Estimation, as_traded, cross_sections
from factorzoo.methods.sorts.inference import Inference, means_of
from factorzoo.methods.sorts.market import Market
from factorzoo.methods.sorts.ranking import Ranking, ranked
from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.options.rules import all_names, name_sets
from factorzoo.options.table import DEFAULTS

_SCHEMA = {
    **dict.fromkeys(("signal", "regression", "term"), pl.String),
    **dict.fromkeys(("slope", "t", "ordinary_slope", "ordinary_t", "r2", "stocks"), pl.Float64),
    "periods": pl.Int64,
}

Terms = Mapping[str, Ranking]


@dataclass(frozen=True)
class RegressionOptions:
    """These are the options of the same name."""

    controls: Any = None
    winsorize: float = DEFAULTS["winsorize"]
    rank: bool = DEFAULTS["rank"]
    raw_slopes: bool = DEFAULTS["raw_slopes"]
    size_weighted: bool = DEFAULTS["size_weighted"]
    effects: str | None = None


@dataclass(frozen=True, eq=False)
class Regressions:
    """The regressions of one run.

    Attributes:
        controls: Every control, by name.
        specifications: The names of the controls in each regression that has any.
    """

    market: Market
    inference: Inference
    how: Estimation
    controls: Terms
    specifications: list[list[str]]

    @classmethod
    def of(cls, market: Market, inference: Inference, options: RegressionOptions) -> Self:
        """Without named controls, the log of size is the one control, if there is a size."""
        size, specifications = market.size_column, name_sets(options.controls)
        require(
            size or not options.size_weighted,
            "--size-weighted needs --size or --weight, the column of market values.",
        )
        values = {name: _control(market, name) for name in all_names(specifications)}
        if size and not specifications:
            sizes = market.numbers(size)
            values = {f"log {size}": np.log(np.where(sizes > 0, sizes, np.nan))}
            specifications = [list(values)]
        how = Estimation(
            market.design.min_stocks,
            options.winsorize,
            options.rank,
            options.raw_slopes,
            market.numbers(size) if size and options.size_weighted else None,
            _groups(market, options.effects),
        )
        # A control that is given on some dates only is carried forward, as such a signal is.
        controls = {
            name: as_traded(market, ranked(x, market.bounds), Design())
            for name, x in values.items()
        }
        return cls(market, inference, how, controls, specifications)

    def of_signal(self, name: str, signal: Ranking) -> pl.DataFrame:
        """The signal alone, and then with each set of controls."""
        plans = {labels.ALONE: {name: signal}}
        for number, names in enumerate(self.specifications, 1):
            label = labels.CONTROLLED + (f" {number}" if len(self.specifications) > 1 else "")
            if others := {other: self.controls[other] for other in names if other != name}:
                plans[label] = {name: signal} | others
        return pl.concat([self._fitted(name, label, terms) for label, terms in plans.items()])

    def together(self, signals: Terms) -> pl.DataFrame:
        """Several signals in one regression, with all the controls."""
        others = {name: x for name, x in self.controls.items() if name not in signals}
        return self._fitted(None, labels.TOGETHER, {**signals, **others})

    def _fitted(self, signal: str | None, regression: str, terms: Terms) -> pl.DataFrame:
        panels = filter(None, (self.market.formation, self.market.ordinary))
        fits = [cross_sections(panel.returns, list(terms.values()), self.how) for panel in panels]
        estimates = []
        for fit in fits[0], fits[-1]:
            estimates += [100 * means_of(fit.slopes), self.inference.t(fit.slopes)]
        used = np.isfinite(fits[0].r2)
        means = [
            float(x[used].mean()) if used.any() else None for x in (fits[0].r2, fits[0].stocks)
        ]
        rows = [
            (signal, regression, term, *numbers, *means, int(used.sum()))
            for term, numbers in zip(terms, np.transpose(estimates).tolist(), strict=True)
        ]
        return pl.DataFrame(rows, _SCHEMA, orient="row").fill_nan(None)


def _control(market: Market, name: str) -> Floats:
    require(
        market.formation.is_numeric(name),
        f"{market.formation.label}: {name} holds text, and --controls takes numbers. If it holds "
        f"labels such as industries, give it as --effects {name}.",
    )
    return market.numbers(name)


def _groups(market: Market, effects: str | None) -> Ints | None:
    """Each row's group among those with an intercept. Countries sorted apart have their own."""
    codes = None
    for column in filter(None, (market.design.country, effects)):
        groups = market.groups(column)
        finer = groups.codes if codes is None else codes * len(groups.labels) + groups.codes
        codes = np.where(groups.codes >= 0, np.maximum(finer, -1), -1)
    return codes
