"""The result of `base_rate`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
import polars as pl

from factorzoo.commands.common.costs import cost_basis
from factorzoo.commands.common.doubts import StoredFacts, restored
from factorzoo.data.files.results import Handover
from factorzoo.data.known import NOTHING, MonthlyPrior
from factorzoo.methods.baserate.variance import exceedance
from factorzoo.numerics.arrays import Floats
from factorzoo.runs.result import Result

# Items of `left_out` that the headline tells of.
COPIES, SUSPECTS = "copies of variables", "suspect variables"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class BaseRateResult(Result):
    """The anomaly base rate, and the strategies that trade on it.

    Slopes, returns and forecasts are in % a month, variances in %², and base rates are shares.
    A table is empty when the data are too short for it: a strategy needs 36 months.

    Attributes:
        outlook: Next month's prior: month, variance, base_rate, variables.
        long_run: The chance of a lasting premium beyond ±`min_premium`: base_rate, lower and upper
            (its plausible range), the mean squared premium as variance with its own range,
            variables, and how many independent ones they are worth (effective).
        gain: Whether the adjusted strategy, before costs, has a significantly higher Sharpe ratio
            than the benchmark and a mean significantly above 0, with and without any extreme stock
            returns. Where series have known costs, that mean is net. None if it was not judged.
        without_extremes: If the panel has such returns, these again without them: the monthly and
            long_run rates, the adjusted and benchmark strategies' gross means, and gain.
        net_long_run_rate: The long-run rate after the series' own costs, if any are known.
        negative_means: How many series lose money, if so many do that they look unsigned; else 0.
        notes: What was assumed about the input, and any warnings.
        slopes: month, name, slope, se, variance, stocks, in_zoo.
        returns: month, name, gross (scale × direction × slope), cost (if known), in_zoo. It starts
            with the data, not at publication, and is what other commands take the result for.
        known: For each variable, the facts that go on with its returns, where there are any.
        missing_slopes: month, name, stocks, reason.
        variables: A row per variable, over its months in the zoo: moments of its slopes and
            variances, its lasting premium, and the share of months that each strategy held it.
        prior: month, variance, base_rate, variables. Each row is a forecast from earlier months.
        prior_summary: The distribution of that variance over time.
        estimators: One variance for the whole sample by each estimator, with and without the cap.
        long_run_curve: premium, base_rate, lower, upper.
        long_run_history: month, variance, base_rate, variables, from data up to that month's end.
        strategies: month, strategy (benchmark, adjusted, discarded), gross, net, held.
        constant_prior: month, gross, net, held under the mean prior variance, which looks ahead.
        holdings: By month and variable: its forecast and adjusted_forecast as returns, whether
            the benchmark and adjusted strategies held it, what the shrinkage rested on (noise,
            own_variance and others_variance, in slope units), and the realised return.
        next_month: The same for the month after the data, with the adjusted strategy's weight.
        performance: Each strategy's moments at three thresholds, net of costs unless called gross;
            the share of months in which it traded, and the cost at which it breaks even. If the
            cost is the threshold, as it is by default for a panel, each threshold is its own cost.
        net_of_threshold: The paper's Tables 9 and C1 to C3, a row for each of their columns:
            table, threshold, column, the gross mean, the moments net of that threshold, and why
            they are missing if they are.
        sharpe_test: The adjusted strategy's Sharpe ratio less the benchmark's, net and gross.
        selection: Regressions of returns on being held, clustered by variable.
        selection_tests: Differences between their coefficients.
        alphas: Regressions of the strategies' net returns on the benchmark factors.
        factor_summary: Those factors' moments.
        new_variables: Regressions of a new variable's next decade on being held at its entry.
        macro_summary: The macroeconomic series' moments.
        macro_regressions: The prior variance on its lags and on those series.
        robustness: The adjusted strategy with one choice changed at a time.
    """

    command: ClassVar[str] = "base-rate"

    outlook: Mapping[str, Any]
    long_run: Mapping[str, Any]
    notes: tuple[str, ...]
    slopes: pl.DataFrame
    returns: pl.DataFrame
    known: StoredFacts
    missing_slopes: pl.DataFrame
    variables: pl.DataFrame
    prior: pl.DataFrame
    prior_summary: pl.DataFrame
    estimators: pl.DataFrame
    long_run_curve: pl.DataFrame
    long_run_history: pl.DataFrame
    strategies: pl.DataFrame
    constant_prior: pl.DataFrame
    holdings: pl.DataFrame
    next_month: pl.DataFrame
    performance: pl.DataFrame
    sharpe_test: pl.DataFrame
    selection: pl.DataFrame
    selection_tests: pl.DataFrame
    alphas: pl.DataFrame
    factor_summary: pl.DataFrame
    new_variables: pl.DataFrame
    macro_summary: pl.DataFrame
    macro_regressions: pl.DataFrame
    robustness: pl.DataFrame
    net_of_threshold: pl.DataFrame
    gain: bool | None
    without_extremes: Mapping[str, Any] | None
    net_long_run_rate: float | None
    negative_means: int

    @property
    def has_errors(self) -> bool:
        """Whether the slopes have standard errors. If not, the prior variance is an upper bound."""
        return bool(self.slopes["se"].count())

    def handover(self) -> Handover:
        """The run as a zoo: its variables' returns, with their dates and next month's prior."""
        prior = None
        if self.outlook["variance"] is not None:
            prior = MonthlyPrior(
                month=self.outlook["month"],
                variance=self.outlook["variance"],
                scale=self.settings["scale"],
                threshold=self.settings["threshold"],
                upper_bound=not self.has_errors,
            )
        facts = restored(self.known)
        known = {
            name: replace(facts.get(name, NOTHING), published=date, prior=prior, ours=True)
            for name, date in self.variables.select("name", "published").rows()
        }
        return Handover("returns", known)

    @property
    def cost(self) -> float:
        """What a month's trading cost, in %, apart from any costs of the series' own."""
        return float(self.settings["cost"])

    @property
    def own_costs(self) -> str | None:
        """If the series have costs of their own, the kind: such as "after measured costs"."""
        kinds = [facts.get("costs") for facts in self.known.values()]
        return cost_basis(kinds) if any(kinds) else None

    @property
    def earned(self) -> dict[str, dict[str, Any]]:
        """Each strategy's row of `performance` at the run's own threshold."""
        rows = self.performance.filter(threshold=self.settings["threshold"])
        return {row["strategy"]: row for row in rows.iter_rows(named=True)}

    @property
    def unscaled_base_rate(self) -> float | None:
        """Next month's base rate by the paper's equation 9 as it stands, without our scale."""
        if self.outlook["base_rate"] is None:
            return None
        return float(self.unscaled(pl.Series([self.outlook["variance"]]))[0])

    def unscaled(self, variances: pl.Series) -> Floats:
        """That rate for any prior variances, such as those of the table `prior`."""
        return exceedance(np.maximum(variances.to_numpy(), 0), self.settings["threshold"])
