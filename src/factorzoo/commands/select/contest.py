"""The named models against each other and against the selected one, on the same months."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations, permutations
from typing import Self

import numpy as np
import polars as pl

from factorzoo.commands.common.backtest import BacktestInput
from factorzoo.commands.common.inputs import factors_for
from factorzoo.commands.select.inputs import Resampling
from factorzoo.data.files.months import format_month, format_span
from factorzoo.data.series.returns import Returns
from factorzoo.errors import listed, require
from factorzoo.methods.backtest.record import Record, Sharpe
from factorzoo.methods.backtest.schedule import Schedule
from factorzoo.methods.pricing import comparison
from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.stats.alphas import MIN_MONTHS, Alphas
from factorzoo.stats.grs import span

SELECTED = "Selected"
# The ends of a 95% interval need more draws than a share does.
INTERVAL_DRAWS = 2000


@dataclass(frozen=True)
class Contest:
    """Models on the months that all share. With no named model it is empty, as are its tables.

    Attributes:
        factors: Each model's returns, in %.
        names: Each model's factors.
        records: What each one's tangency portfolio earned after any costs, in the months `held`.
            It is NaN for a model whose factors were chosen with some of those months in view.
    """

    factors: dict[str, Floats]
    names: dict[str, tuple[str, ...]]
    months: Ints
    records: dict[str, Floats]
    held: Ints

    @classmethod
    def of(
        cls, named: Mapping[str, Returns], chosen: Returns, selected: Record, min_months: int
    ) -> Self:
        """`chosen` is the model in hindsight, and `selected` the record of the yearly ones."""
        if not named:
            return cls({}, {}, np.zeros(0, np.int64), {}, np.zeros(0, np.int64))
        require(
            SELECTED not in named,
            f"{SELECTED} names select's own model. Choose another name, as in --model Mine=FILE.",
        )
        models = {**named, SELECTED: chosen}
        factors = {label: factors_for(chosen, model) for label, model in models.items()}
        factors[SELECTED] = np.nan_to_num(chosen.percent)
        shared = np.isfinite(np.column_stack(list(factors.values()))).all(axis=1)
        needed = max(MIN_MONTHS, 2 * max(own.shape[1] for own in factors.values()))
        require(
            shared.sum() >= needed,
            f"The models {listed(named)} share {shared.sum()} months of "
            f"{format_span(chosen.first, chosen.last)}, and comparing them needs {needed}. "
            "Leave out the shortest.",
        )
        factors, months = {k: own[shared] for k, own in factors.items()}, chosen.months[shared]

        schedule = Schedule.each_december(months).after(min_months)
        records = {}
        for label, model in named.items():
            universe = BacktestInput.of(model.window(chosen.first, chosen.last)).universe
            own = universe.on(np.flatnonzero(shared))
            records[label] = comparison.tangency_record(own, schedule).net
        records[SELECTED] = selected.net[-len(chosen.values) :][shared]
        held = np.isfinite(records[SELECTED])
        held[: min(schedule.refits, default=len(held)) + 1] = False
        records = {label: _whole(record[held]) for label, record in records.items()}
        names = {label: models[label].names for label in factors}
        return cls(factors, names, months, records, months[held])

    def comparison(self) -> pl.DataFrame:
        rows = [
            (
                label,
                own.shape[1],
                span(own).squared_sharpe,
                # Luck in the choice of factors is beyond any such correction.
                np.nan if label == SELECTED else comparison.unbiased_squared_sharpe(own),
                *Sharpe.of(self.records[label]),
                *_ends(self.months),
                *_ends(self.held),
            )
            for label, own in self.factors.items()
        ]
        schema = {
            "model": pl.String,
            "factors": pl.Int64,
            **dict.fromkeys(("squared_sharpe", "unbiased", "test_sharpe", "test_se"), pl.Float64),
            **dict.fromkeys(("start", "end", "test_start", "test_end"), pl.String),
        }
        return pl.DataFrame(rows, schema, orient="row").fill_nan(None)

    def differences(self, resampling: Resampling) -> pl.DataFrame:
        fixed = {label: own for label, own in self.factors.items() if label != SELECTED}
        draws: dict[str, Floats] = {}
        if len(fixed) > 1:
            count = max(resampling.bootstraps, INTERVAL_DRAWS)
            drawn = comparison.squared_sharpe_draws(list(fixed.values()), count, *resampling[1:])
            draws = dict(zip(fixed, drawn.T, strict=True))
        rows = []
        for other, label in combinations(self.factors, 2):
            gap = draws[label] - draws[other] if label in draws else np.array([np.nan])
            later = Sharpe.of(self.records[label], self.records[other])
            rows.append((label, other, gap.mean(), *np.quantile(gap, [0.025, 0.975]), *later))
        figures = ("difference", "low", "high", "test_difference", "test_se")
        schema = {"model": pl.String, "other": pl.String, **dict.fromkeys(figures, pl.Float64)}
        return pl.DataFrame(rows, schema, orient="row").fill_nan(None)

    def pricing(self) -> pl.DataFrame:
        rows = []
        for (label, model), (other, factors) in permutations(self.factors.items(), 2):
            own = model[:, comparison.own_factors(model, factors)]
            grs, p = comparison.priced_by(own, factors)
            # The picks were chosen for their alphas, so no p-value applies to them.
            rows.append((label, other, own.shape[1], grs, np.nan if label == SELECTED else p))
        schema = {
            **dict.fromkeys(("model", "priced_by"), pl.String),
            "factors": pl.Int64,
            **dict.fromkeys(("grs", "p"), pl.Float64),
        }
        return pl.DataFrame(rows, schema, orient="row").fill_nan(None)

    def factor_alphas(self, nw_lags: int | None) -> pl.DataFrame:
        rows = []
        for (label, model), (other, factors) in permutations(self.factors.items(), 2):
            fit, own = Alphas.of(model, factors, nw_lags), comparison.own_factors(model, factors)
            figures = np.where(own, [fit.alpha, fit.t], np.nan).T.tolist()
            rows += [(label, n, other, *x) for n, x in zip(self.names[label], figures, strict=True)]
        schema = {
            **dict.fromkeys(("model", "factor", "priced_by"), pl.String),
            **dict.fromkeys(("alpha", "t"), pl.Float64),
        }
        return pl.DataFrame(rows, schema, orient="row").fill_nan(None)


def _whole(record: Floats) -> Floats:
    """A record that lacks some of the months cannot stand beside the others."""
    return record if np.isfinite(record).all() else np.full(len(record), np.nan)


def _ends(months: Ints) -> tuple[str | None, str | None]:
    return (format_month(months[0]), format_month(months[-1])) if len(months) else (None, None)
