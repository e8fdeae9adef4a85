"""Read a search's returns, and settle which rows and trials are tested."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from factorzoo.commands.audit.log import HOW_TO_GIVE_A_LOG, is_log
from factorzoo.commands.common.costs import Costs, costs_of
from factorzoo.commands.common.doubts import refuse_suspect_factors
from factorzoo.data.files.months import format_month, parse_month
from factorzoo.data.files.sources import Inputs
from factorzoo.data.series.periodic import Periodic, read_periodic
from factorzoo.data.series.rows import UndatedError
from factorzoo.errors import InputError, listed, require
from factorzoo.methods.audit.holdout import FEWEST_PERIODS
from factorzoo.numerics.arrays import Bools, Floats, Ints
from factorzoo.options.table import DEFAULTS
from factorzoo.stats.alphas import MIN_MONTHS
from factorzoo.stats.performance import mean_and_sd
from factorzoo.stats.stepdown import DRAWS

MOST_TRIALS, MOST_RETURNS, MOST_RESAMPLED_ROWS = 50_000, 100_000_000, 200_000_000
# So many draws should fall beyond the critical value.
_DRAWS_IN_TAIL = 50


@dataclass(frozen=True)
class AuditOptions:
    """See `audit` for their meanings."""

    start: str | None = None
    end: str | None = None
    holdout: str | None = None
    finalists: str | Sequence[str] | None = None
    tried: int | None = None
    periods_per_year: float | None = None
    significance: float = DEFAULTS["significance"]
    bootstraps: int | None = None
    seed: int = DEFAULTS["seed"]


def read_trials(
    trials: Inputs | Floats,
    benchmark: Inputs | None,
    factors: str | Sequence[str] | None,
    periods_per_year: float | None,
) -> Periodic:
    """The trials' returns. A log that came without its length is told what it lacks."""
    if isinstance(trials, np.ndarray):
        require(
            trials.ndim == 2, "An array of returns has a row per period and a column per trial."
        )
        names = [f"trial {i + 1}" for i in range(trials.shape[1])]
        trials = pl.DataFrame(trials, names, orient="row")
    try:
        returns = read_periodic(trials, benchmark, factors, periods_per_year)
    except InputError as error:
        if is_log(trials):
            raise InputError(f"{HOW_TO_GIVE_A_LOG} As returns: {error.with_flags}") from None
        if isinstance(error, UndatedError) and periods_per_year is None:
            raise InputError(
                f"{error.with_flags} Trials need no dates if you say how many rows make a year, "
                "as in --periods-per-year 252."
            ) from None
        raise
    require(
        returns.dated or not is_log(trials),
        f"{HOW_TO_GIVE_A_LOG} If these are returns, give them dates, or a table whose columns are "
        "named after the trials.",
    )
    if returns.benchmark:
        refuse_suspect_factors(returns.benchmark, label_of(returns.benchmark))
    return returns


def label_of(returns: Periodic) -> str:
    return listed(record.name for record in returns.inputs)


@dataclass(frozen=True, eq=False)
class HeldTrials:
    """The trials as they are tested: each in its direction, and net of its known costs.

    Attributes:
        earlier, holdout: The rows that choose the winner, and the later ones, which may be none.
        direction: 1, or −1 for a trial that is held in reverse.
        either_way: Whether the earlier rows chose that sign, so that the other was a try too.
    """

    given: Periodic
    earlier: slice
    holdout: slice
    costs: Costs | None
    direction: Ints
    either_way: Bools

    @classmethod
    def of(cls, given: Periodic, options: AuditOptions) -> "HeldTrials":
        earlier, holdout = _split(given, _window(given, options), options.holdout)
        facts = [given.about(name) for name in given.names]
        gross = np.array([known.costs != "paid" for known in facts])
        either_way = gross & [known.direction_chosen or known.sign_unknown for known in facts]
        direction = np.where(gross, [known.direction for known in facts], 1)
        means = mean_and_sd(given.values[earlier, either_way])[0]
        direction[either_way] = np.where(means < 0, -1, 1)
        costs = costs_of(given) if given.costs or any(known.costs for known in facts) else None
        return cls(given, earlier, holdout, costs, direction, either_way)

    @property
    def window(self) -> slice:
        return slice(self.earlier.start, self.holdout.stop)

    def net(self, rows: slice, sign: int = 1) -> Floats:
        """These rows' returns after costs, in %. A `sign` of −1 holds each trial the other way."""
        returns = self.given.values[rows] * (100 * sign * self.direction)
        if self.costs:
            # A period that lacks a cost pays the mean of these rows, and so knows no later ones.
            costs = self.costs.by_period[rows]
            returns -= np.nan_to_num(np.where(np.isnan(costs), mean_and_sd(costs)[0], costs))
        return returns

    def tries(self) -> Floats:
        """On the earlier rows: each trial, then the other side of each whose sign was chosen."""
        held = self.net(self.earlier)
        if not self.either_way.any():
            return held
        return np.hstack([held, self.net(self.earlier, -1)[:, self.either_way]])

    def factors(self, rows: slice) -> Floats | None:
        return self.given.benchmark.percent[rows] if self.given.benchmark else None

    @property
    def not_given(self) -> int:
        """How many more trials were in the searches that these series are known to come from."""
        sizes = Counter(self.given.about(name).tried for name in self.given.names)
        # Searches of one size cannot be told apart, so take the fewest that hold these series.
        return sum(math.ceil(given / size) * size - given for size, given in sizes.items())


def _window(given: Periodic, options: AuditOptions) -> slice:
    """The rows from the first to the last that is in the window and has every factor."""
    months = given.labels.str.head(7)
    inside = np.ones(len(months), bool)
    if options.start:
        inside &= (months >= options.start).to_numpy()
    if options.end:
        inside &= (months <= options.end).to_numpy()
    if given.benchmark:
        inside &= np.isfinite(given.benchmark.values).all(axis=1)
    rows = np.flatnonzero(inside)
    limited = options.start or options.end or given.benchmark
    require(
        len(rows) >= MIN_MONTHS,
        f"{label_of(given)} has {len(rows)} {given.frequency} returns to test, and an audit needs "
        f"{MIN_MONTHS}. "
        + ("Check --start, --end and any benchmark's dates." if limited else "Give a longer test."),
    )
    return slice(int(rows[0]), int(rows[-1]) + 1)


def first_of_holdout(holdout: object, *, by_day: bool = False) -> str:
    """The holdout's first month, as YYYY-MM. With `by_day`, a date keeps its day."""
    month = format_month(parse_month(holdout, "--holdout", year_means=1))
    day = re.match(r"\d{4}-\d\d-\d\d", str(holdout))
    return day[0] if day and by_day else month


def require_both_parts(label: str, holdout: str, before: int, after: int) -> None:
    require(
        before >= MIN_MONTHS and after >= FEWEST_PERIODS,
        f"{label} has {before:,} periods before the holdout ({holdout}) and {after:,} from then "
        f"on. It needs {MIN_MONTHS} before and {FEWEST_PERIODS} after. Change --holdout.",
    )


def _split(given: Periodic, window: slice, holdout: str | None) -> tuple[slice, slice]:
    first = window.stop
    if holdout:
        first = window.start + int((given.labels[window] < holdout).sum())
        require_both_parts(label_of(given), holdout, first - window.start, window.stop - first)
    return slice(window.start, first), slice(first, window.stop)


def bootstrap_draws(rows: int, trials: int, options: AuditOptions) -> int:
    """The number of bootstrap samples, for a search that is within the limits of size."""
    require(
        trials <= MOST_TRIALS and rows * trials <= MOST_RETURNS,
        f"An audit takes up to {MOST_TRIALS:,} trials and {MOST_RETURNS:,} returns, not {trials:,} "
        f"trials of {rows:,}. Give a log of their Sharpe ratios, which can be of any length.",
    )
    draws = options.bootstraps or max(DRAWS, math.ceil(_DRAWS_IN_TAIL / options.significance))
    require(
        (draws + 1) * options.significance >= 1,
        f"With --bootstraps {draws} no p-value can reach {options.significance:g}. Raise it.",
    )
    require(
        draws * rows <= MOST_RESAMPLED_ROWS,
        f"{draws:,} bootstrap samples of {rows:,} returns would take too much memory. Give "
        f"--bootstraps {MOST_RESAMPLED_ROWS // rows} or fewer.",
    )
    return draws
