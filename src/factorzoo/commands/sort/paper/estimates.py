"""A portfolio's excess return and its alphas, as a paper reports them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from factorzoo.commands.common.models import label_of
from factorzoo.commands.sort.tables import frame, monthly, monthly_lags
from factorzoo.data.panels.layout import EXCESS, TOTAL
from factorzoo.data.series.returns import Returns
from factorzoo.methods.sorts import labels
from factorzoo.methods.sorts.inference import Inference, means_of
from factorzoo.methods.sorts.market import Market
from factorzoo.numerics.arrays import Bools, Floats, Ints
from factorzoo.stats.alphas import Alphas

# By series: the estimate, its t-statistic and the number of periods behind it.
Estimates = tuple[Floats, Floats, Ints]


@dataclass(frozen=True, eq=False)
class Estimator:
    """Takes (periods, series) of returns in decimals, and gives estimates in %.

    `held` marks the series that are portfolios. The others are differences of two portfolios, in
    which the risk-free rate cancels.

    Attributes:
        benchmark: The name, among the `models`, of the one that outcomes are judged against.
    """

    market: Market
    inference: Inference
    models: Mapping[str, Returns]
    benchmark: str | None

    @classmethod
    def of(
        cls,
        market: Market,
        inference: Inference,
        models: Mapping[str, Returns],
        main: Returns | None,
    ) -> Self:
        """A benchmark that is also one of the named models is shown once, under that name."""
        if main is None:
            return cls(market, inference, {}, None)
        named = {name: model for name, model in models.items() if model is not main}
        if len(named) < len(models) and label_of(main, named) in named:
            return cls(market, inference, named, label_of(main, named))
        return cls(market, inference, models, label_of(main, models))

    @property
    def stock_returns(self) -> str:
        return self.market.formation.panel.return_kind

    @cached_property
    def rate(self) -> Returns | None:
        """The monthly risk-free rate that has yet to be taken off, if a model came with one."""
        if self.stock_returns == EXCESS or self.benchmark is None:
            return None
        models = self.models[self.benchmark], *self.models.values()
        return next((model.risk_free for model in models if model.risk_free), None)

    def mean(self, series: Floats, held: Bools) -> Estimates:
        """Means over the rate, t-statistics and periods. Days share their month's rate evenly."""
        if self.rate:
            formation = self.market.formation
            months = formation.months[: len(series)]
            rates = self.rate.window(int(months[0]), int(months[-1])).values[months - months[0]]
            rates = rates * 12 / formation.periods_per_year
            # A difference is blank too where there is no rate, so that the columns add up.
            series = np.where(np.isnan(rates), np.nan, np.where(held, series - rates, series))
        return 100 * means_of(series), self.inference.t(series), np.isfinite(series).sum(axis=0)

    def alpha(self, series: Floats, held: Bools, model: str | None) -> Estimates:
        """Alphas in % a month, whatever the panel's frequency; their t-statistics and months."""
        if model is None:
            blank = np.full(series.shape[1], np.nan)
            return blank, blank, np.zeros(len(blank), np.int64)
        months = monthly(self.market, series)
        span = months.first, months.last
        if self.rate or self.stock_returns == TOTAL:
            rates = self.rate.window(*span).values if self.rate else np.nan
            months = replace(months, values=np.where(held, months.values - rates, months.values))
        lags = monthly_lags(self.market, self.inference)
        fit = Alphas.of(months.percent, self.models[model].window(*span).percent, lags)
        return fit.alpha, fit.t, fit.months

    def table(self, keys: pl.DataFrame, returns: Floats, held: Bools) -> pl.DataFrame:
        """A row for each of the `keys` and measure: the mean, then the alpha under each model.

        `returns` are (2, periods, keys): as given, and without the extreme stock returns.
        """
        over_rate = self.rate or self.stock_returns == EXCESS
        first = labels.EXCESS_RETURN if over_rate else labels.RETURN
        versions, parts = returns if self.market.ordinary else returns[:1], []
        for model in None, *self.models:
            fits = [self.alpha(x, held, model) if model else self.mean(x, held) for x in versions]
            columns = {
                "measure": [labels.ALPHA if model else first] * keys.height,
                "model": pl.Series([model] * keys.height, dtype=pl.String),
                "estimate": fits[0][0],
                "t": fits[0][1],
                "periods": fits[0][2],
                "ordinary_estimate": fits[-1][0],
                "ordinary_t": fits[-1][1],
            }
            parts.append(keys.hstack(frame(columns)).filter(np.isfinite(returns[0]).any(axis=0)))
        return pl.concat(parts)
