"""`compare`: which factor model is better?"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

from factorzoo.commands.common.contest import Contest
from factorzoo.commands.common.doubts import stored
from factorzoo.commands.common.models import NamedInputs
from factorzoo.commands.common.total_returns import excess_assumption
from factorzoo.commands.compare import tables
from factorzoo.commands.compare.inputs import CompareInputs, read_inputs
from factorzoo.commands.compare.result import CompareResult
from factorzoo.data.files.months import format_month
from factorzoo.data.series.returns import Returns
from factorzoo.errors import require
from factorzoo.numerics.threads import one_blas_thread
from factorzoo.options.table import DEFAULTS
from factorzoo.runs.result import Folder, left_out_table
from factorzoo.runs.running import analysis
from factorzoo.stats.alphas import MIN_MONTHS


@analysis
@one_blas_thread()
def compare(
    model: NamedInputs,
    *,
    test_assets: NamedInputs | None = None,
    start: str | None = None,
    end: str | None = None,
    train_share: float = DEFAULTS["train_share"],
    min_months: int = DEFAULTS["min_months"],
    nw_lags: int | None = None,
    out: Folder | None = None,
    export: str | Sequence[str] = "",
) -> CompareResult:
    """Tell which factor model is better, if the data can.

    The better model is the one whose factors, in their best mix, reach the higher Sharpe ratio.
    Each pair of models is tested on the months that all share, after any costs that came with
    the factors. The report also shows which factors each model fails to explain, and which
    subset of all the factors the data favour.

    With `test_assets`, it shows how well each model explains those portfolios' mean returns.

    Args:
        model: The models: a mapping from names to inputs, or a list of names like `"ff6"`, files
            and `"NAME=FILE"`. One is enough if there are test assets.
        test_assets: Returns to price. Each item of a list is one set. Total returns have the
            risk-free rate taken off, which the file of any model may supply.
        start: The first month, as `YYYY-MM`. The default is the first that all models have.
        end: The last month. The default is the last that all models have.
        train_share: The share of the months that sets the prior of the subsets' probabilities.
        min_months: The fewest months from which the backtest fits a model's weights.
        nw_lags: Newey-West lags.
        out: A folder for the report and the tables.
        export: Any of `"latex"`, `"xlsx"`, `"pdf"` and `"png"`, to write to `out` too.

    Raises:
        InputError: If the data or the settings cannot be used.

    Example:
        >>> import factorzoo
        >>> six = "demo/inputs/benchmark.csv"
        >>> result = factorzoo.compare({"Six": six, "One": f"{six}::columns=F1"})
        >>> result.differences["test"].to_list()
        ['nested']
    """
    require(min_months >= MIN_MONTHS, f"--min-months must be at least {MIN_MONTHS} for a backtest.")
    inputs = read_inputs(model, test_assets, start, end)
    contest = inputs.contest(min_months, nw_lags)
    factors, subsets, no_subsets = tables.which_factors(contest, train_share)
    pricing, risk_prices, assets = tables.priced(inputs, nw_lags)
    result = CompareResult(
        settings={"model": list(inputs.models)},
        inputs=inputs.files,
        window=(format_month(inputs.months[0]), format_month(inputs.months[-1])),
        left_out=left_out_table(inputs.left_out),
        comparison=contest.comparison(),
        differences=contest.differences(),
        returns=tables.returns(contest),
        spanning=contest.spanning(),
        factor_alphas=contest.factor_alphas(),
        factors=factors,
        subsets=subsets,
        pricing=pricing,
        risk_prices=risk_prices,
        assets=assets,
        months=len(inputs.months),
        distinct=tuple(contest.distinct),
        hindsight={k: max(own.values()) for k in inputs.models if (own := contest.hindsight(k))},
        known=stored(inputs.doubts),
        assumptions=(),
        cost_kinds=inputs.cost_kinds,
        idle=contest.idle,
        no_subsets=no_subsets,
    )
    return replace(result, assumptions=_assumptions(result, inputs, contest, min_months))


def _assumptions(
    result: CompareResult, inputs: CompareInputs, contest: Contest, min_months: int
) -> tuple[str, ...]:
    """What a win assumes of the winner's own factors, if nobody said that they are excess."""
    if not (best := result.best):
        return ()
    winner, rival = inputs.models[best], result.contests_of(best)["rival"][0]
    own = winner.undeclared.intersection(compress(winner.names, contest.own[best, rival]))
    wins = f"{best} wins"

    def judge(less_the_rate: Returns) -> str:
        models = inputs.models | {best: less_the_rate}
        again = replace(inputs, models=models).contest(min_months, contest.nw_lags)
        found = replace(result, comparison=again.comparison(), differences=again.differences())
        return wins if found.best == best else f"{best} does not win"

    doubted = replace(winner, undeclared=own, risk_free=winner.risk_free or inputs.risk_free)
    return excess_assumption(doubted, None, wins, judge)
