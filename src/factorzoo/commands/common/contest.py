"""Factor models against each other on the months that they share, for `compare` and `select`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations, compress, permutations

import numpy as np
import polars as pl

from factorzoo.commands.common.backtest import BacktestInput, chosen_until
from factorzoo.data.checks.portfolios import market_among
from factorzoo.data.files.months import format_month, format_span
from factorzoo.data.series.returns import Returns
from factorzoo.errors import require
from factorzoo.methods.backtest.holding import Universe
from factorzoo.methods.backtest.record import LEVEL, Sharpe
from factorzoo.methods.backtest.schedule import Schedule
from factorzoo.methods.pricing import comparison
from factorzoo.methods.pricing.comparison import PairTest
from factorzoo.methods.pricing.overlap import Factors
from factorzoo.numerics.arrays import Bools, Floats, Ints
from factorzoo.stats.alphas import MIN_MONTHS, Alphas
from factorzoo.stats.grs import span

# How a pair of models is tested: the column `test`.
SAME, NESTED, NON_NESTED = "same factors", "nested", "non-nested"


def shared_months(models: Mapping[str, Returns]) -> Ints:
    """The months in which every factor of every model has a return. Refuses too few."""
    complete = {k: own.months_with_all for k, own in models.items()}
    months, counts = np.unique(np.concatenate(list(complete.values())), return_counts=True)
    shared = months[counts == len(models)]
    needed = max(MIN_MONTHS, 2 * max(len(own.names) for own in models.values()) + 2)
    spans = (
        f"{label}: {format_span(own[0], own[-1]) if own.size else 'no complete month'}"
        for label, own in complete.items()
    )
    require(
        len(shared) >= needed,
        f"The models share {len(shared)} months ({'; '.join(spans)}), and comparing them needs "
        f"{needed}. Leave out the shortest, or widen --start and --end.",
    )
    return np.asarray(shared)


def factors_on(model: Returns, months: Ints) -> Factors:
    """A model's returns in these months, in %."""
    market = market_among(model.names, beside_a_rate=model.risk_free is not None)
    return Factors(model.percent[months - model.first], np.arange(len(model.names)) == market)


def universe_on(model: Returns, months: Ints) -> Universe:
    """A model's factors in these months, with their costs and the rules for holding them."""
    return BacktestInput.of(model).universe.on(months - model.first)


def tangency_returns(model: Universe, months: Ints, min_months: int) -> Floats:
    """What the model's best portfolio earned after any costs, when refitted each December."""
    return comparison.tangency_record(model, Schedule.each_december(months).after(min_months)).net


def table(rows: list[tuple[object, ...]], **types: type) -> pl.DataFrame:
    """These rows under columns of these types, with null for NaN."""
    return pl.DataFrame(rows, types, orient="row").fill_nan(None)


@dataclass(frozen=True)
class Contest:
    """Models on the same months. With no model, its tables are empty.

    Attributes:
        models: Each model's series, for their names and for what is known about them.
        factors: Their returns in the `months`, in %.
        records: What each one's tangency portfolio earned in the `months`, or NaN.
        held: Which of the months the records are compared in.
        idle: For each model that has any, the factors that are not worth holding after costs.
    """

    models: Mapping[str, Returns]
    factors: Mapping[str, Factors]
    months: Ints
    records: Mapping[str, Floats]
    held: Bools
    nw_lags: int | None
    idle: Mapping[str, tuple[str, ...]] = field(default_factory=dict)

    @cached_property
    def own(self) -> dict[tuple[str, str], Bools]:
        """For each ordered pair, which of the first model's factors the second lacks."""
        pairs = permutations(self.factors.items(), 2)
        return {(label, other): one.beyond(two) for (label, one), (other, two) in pairs}

    @cached_property
    def unbiased(self) -> dict[str, float]:
        return {k: comparison.unbiased_squared_sharpe(self._in_use(k)) for k in self.models}

    def _in_use(self, label: str) -> Floats:
        """A model's returns without its idle factors, which add no luck to correct for."""
        idle = np.isin(self.models[label].names, self.idle.get(label, ()))
        return self.factors[label].returns[:, ~idle]

    @cached_property
    def distinct(self) -> list[str]:
        """The models, less any that has the same factors as an earlier one."""
        repeats = {two for one, two in combinations(self.models, 2) if self._are_same(one, two)}
        return [label for label in self.models if label not in repeats]

    def _are_same(self, one: str, two: str) -> bool:
        return not (self.own[one, two].any() or self.own[two, one].any())

    def record(self, label: str) -> Floats:
        """Its returns in the months `held`. One that lacks some cannot stand beside the others."""
        record = self.records[label][self.held]
        return record if np.isfinite(record).all() else np.full(len(record), np.nan)

    def hindsight(self, label: str) -> dict[str, str]:
        """The factors that were chosen on some of these months, each with the last month used."""
        first = format_month(self.months[0])
        return {k: month for k, month in chosen_until(self.models[label]).items() if month >= first}

    def comparison(self) -> pl.DataFrame:
        rows: list[tuple[object, ...]] = []
        for label, (returns, _) in self.factors.items():
            in_sample = returns.shape[1], span(returns).squared_sharpe, self.unbiased[label]
            ends = *_ends(self.months), *_ends(self.months[self.held])
            rows.append((label, *in_sample, *Sharpe.of(self.record(label)), *ends))
        figures = dict.fromkeys(("squared_sharpe", "unbiased", "test_sharpe", "test_se"), float)
        dates = dict.fromkeys(("start", "end", "test_start", "test_end"), str)
        return table(rows, model=str, factors=int, **figures, **dates)

    def differences(self, rivals: int | None = None) -> pl.DataFrame:
        """A row for each pair. `rivals` is how many models compete, if not all distinct ones do."""
        count = len(self.distinct) if rivals is None else rivals
        pairs = max(count * (count - 1) // 2, 1)
        rows: list[tuple[object, ...]] = []
        for first, second in combinations(self.models, 2):
            difference = self.unbiased[first] - self.unbiased[second]
            kind, test = self._test(first, second)
            ahead, behind = (first, second) if difference > 0 else (second, first)
            own = list(compress(self.models[ahead].names, self.own[ahead, behind]))
            picks = BacktestInput.of(self.models[ahead].select(own)).possible_picks if own else 1
            adjusted = min(test.p_robust * pairs * picks, 1.0)
            # No p-value applies to factors that were chosen to win in these months.
            fair = bool(own) and not self.hindsight(ahead).keys() & own
            better = ahead if fair and adjusted < LEVEL else None
            later = Sharpe.of(self.record(first), self.record(second))
            rows.append((first, second, difference, *test, adjusted, kind, picks, better, *later))
        figures = dict.fromkeys(("difference", "p", "p_robust", "p_adjusted"), float)
        verdict = {"test": str, "tried": int, "better": str}
        backtest = {"test_difference": float, "test_se": float}
        return table(rows, first=str, second=str, **figures, **verdict, **backtest)

    def _test(self, first: str, second: str) -> tuple[str, PairTest]:
        if self._are_same(first, second):
            return SAME, PairTest(1.0, 1.0)
        for smaller, larger in ((first, second), (second, first)):
            if not self.own[smaller, larger].any():
                extra = self.factors[larger].at(self.own[larger, smaller]).returns
                base = self.factors[smaller].returns
                return NESTED, comparison.nested_test(base, extra, self.nw_lags)
        unshared = int(self.own[first, second].sum() + self.own[second, first].sum())
        both = self._in_use(first), self._in_use(second)
        test = comparison.non_nested_test(*both, unshared, self.nw_lags)
        # Without their idle factors the two may be nested, where the published test fails.
        has_idle = first in self.idle or second in self.idle
        return NON_NESTED, test._replace(p=test.p_robust) if has_idle else test

    def spanning(self) -> pl.DataFrame:
        """The GRS test of each model's own factors under each other model."""
        rows: list[tuple[object, ...]] = []
        for (label, other), own in self.own.items():
            extra, base = self.factors[label].at(own).returns, self.factors[other].returns
            rows.append((label, other, int(own.sum()), *comparison.priced_by(extra, base)))
        return table(rows, model=str, priced_by=str, factors=int, grs=float, p=float)

    def factor_alphas(self) -> pl.DataFrame:
        rows: list[tuple[object, ...]] = []
        for (label, other), own in self.own.items():
            fit = Alphas.of(self.factors[label].returns, self.factors[other].returns, self.nw_lags)
            figures = np.where(own, [fit.alpha, fit.t], np.nan).T.tolist()
            names = self.models[label].names
            rows += [(label, name, other, *x) for name, x in zip(names, figures, strict=True)]
        return table(rows, model=str, factor=str, priced_by=str, alpha=float, t=float)


def _ends(months: Ints) -> tuple[str | None, str | None]:
    return (format_month(months[0]), format_month(months[-1])) if len(months) else (None, None)
