"""Work out all the tables of a paper, from the signals that `sort` has sorted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import polars as pl

from factorzoo.commands.sort.paper import portfolios
from factorzoo.commands.sort.paper.description import described
from factorzoo.commands.sort.paper.estimates import Estimator
from factorzoo.commands.sort.paper.regressions import RegressionOptions, Regressions
from factorzoo.errors import require
from factorzoo.methods.sorts import labels
from factorzoo.methods.sorts.fama_macbeth import as_traded
from factorzoo.methods.sorts.overview import Overview
from factorzoo.methods.sorts.ranking import Ranking
from factorzoo.methods.sorts.sorting import RankedSignal, form_portfolios
from factorzoo.options.rules import all_names

_MOST_TOGETHER = 10

# Does some work for each signal, on several threads, under the name of a step.
Each = Callable[[str, Callable[[Overview], Any], Sequence[Overview]], list[Any]]


@dataclass(frozen=True, eq=False)
class Paper:
    """`traits` are the columns whose means are given for each portfolio."""

    estimator: Estimator
    regressions: Regressions
    traits: list[str]
    regresses_all: bool

    @classmethod
    def of(cls, estimator: Estimator, options: RegressionOptions) -> "Paper":
        """Check the options and read the controls, so that a fault shows before the long work."""
        market, named = estimator.market, all_names(options.controls)
        within = market.formation.spec.within
        require(
            within or market.size_column or not market.design.independent,
            "--independent needs a first sort: --within COLUMN, or --size for size groups.",
        )
        numeric = within if within and market.formation.is_numeric(within) else None
        traits = list(dict.fromkeys(filter(None, (market.size_column, *named, numeric))))
        regressions = Regressions.of(market, estimator.inference, options)
        return cls(estimator, regressions, traits, regresses_all=bool(named))

    def tables(
        self, found: Sequence[Overview], signals: pl.DataFrame, leading: Sequence[str], each: Each
    ) -> dict[str, Any]:
        """By name. Only the `leading` signals get all of them."""
        estimator, outcome = self.estimator, pl.col("outcome")
        suspects = signals.filter(outcome == labels.SUSPECT)["signal"].to_list()
        plausible = signals.filter(outcome != labels.SUSPECT, pl.col("twin_of").is_null())
        together = [name for name in leading if name in plausible["signal"]][:_MOST_TOGETHER]
        regressed = (
            signals.filter(pl.col("periods") > 0)["signal"] if self.regresses_all else leading
        )
        terms: dict[str, Ranking] = {}

        def study(one: Overview) -> dict[str, pl.DataFrame]:
            market = estimator.market
            signal = one.signal or RankedSignal.read(market, one.name, one.design)
            term = as_traded(market, signal.ranking, one.design)
            if one.name in together and len(together) > 1:
                terms[one.name] = term
            own = self._of_a_leader(one, signal) if one.name in leading else {}
            return own | {"fama_macbeth": self.regressions.of_signal(one.name, term)}

        parts = each("Making tables", study, [one for one in found if one.name in regressed])
        if terms:
            joint = self.regressions.together({name: terms[name] for name in together})
            parts.append({"fama_macbeth": joint})
        leaders = [one for one in found if one.name in leading]
        names = dict.fromkeys(name for part in parts for name in part)
        return {
            **{name: pl.concat([part[name] for part in parts if name in part]) for name in names},
            "quantiles": portfolios.quantiles(found, estimator),
            "portfolio_returns": portfolios.by_period(estimator.market, found, suspects),
            "double_sorts": portfolios.double_sorts(found, estimator),
            "double_sort_table": portfolios.double_sort_table(leaders, estimator),
            "stock_returns": estimator.stock_returns,
        }

    def _of_a_leader(self, one: Overview, signal: RankedSignal) -> dict[str, pl.DataFrame]:
        market, controls = self.estimator.market, self.regressions.controls
        formed = form_portfolios(market, signal.ranking, one.design)
        first = described(market, one, signal, formed, controls, self.traits)
        return first | {
            "sort_table": portfolios.sort_table(one, signal.ranking, formed, self.estimator)
        }
