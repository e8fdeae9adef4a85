"""`select`: the fewest series that span the rest of a zoo."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from factorzoo.commands.common.backtest import BacktestInput
from factorzoo.commands.common.doubts import stored
from factorzoo.commands.common.models import NamedInputs, model_fits, no_fits
from factorzoo.commands.common.record import RecordRow, record_table, returns_table
from factorzoo.commands.common.total_returns import excess_assumption
from factorzoo.commands.select import tables
from factorzoo.commands.select.contest import contest_of, contest_tables
from factorzoo.commands.select.inputs import Resampling, SelectInputs, read_inputs
from factorzoo.commands.select.model import picked, selected_model
from factorzoo.commands.select.result import SelectResult
from factorzoo.data.files.months import format_month
from factorzoo.data.files.sources import Inputs
from factorzoo.data.series.returns import Returns
from factorzoo.errors import require
from factorzoo.methods.backtest.schedule import Schedule
from factorzoo.methods.selection.hindsight import Hindsight
from factorzoo.methods.selection.reselection import SelectionRules, YearlyModels, select_yearly
from factorzoo.numerics.threads import one_blas_thread
from factorzoo.options.table import DEFAULTS
from factorzoo.runs.result import Folder, left_out_table
from factorzoo.runs.running import analysis
from factorzoo.stats.alphas import MIN_MONTHS

_AHEAD, _NOT_AHEAD = "the model beats the benchmark", "the model is not shown to beat the benchmark"


@analysis
@one_blas_thread()
def select(
    zoo: Inputs,
    benchmark: Inputs | None = None,
    *,
    factors: str | Sequence[str] | None = None,
    model: NamedInputs | None = None,
    catalog: Inputs | None = None,
    cost: float | None = None,
    max_factors: int | None = None,
    start: str | None = None,
    end: str | None = None,
    test_start: str | None = None,
    min_months: int = DEFAULTS["min_months"],
    bootstraps: int | None = None,
    block_months: int | None = None,
    seed: int = DEFAULTS["seed"],
    nw_lags: int | None = None,
    out: Folder | None = None,
    export: str | Sequence[str] = "",
) -> SelectResult:
    """Find the few series that explain the rest of a zoo.

    It starts from the benchmark's factors. Each step adds the series that most raises their best
    Sharpe ratio, until no other series has an alpha with |t| above 3.

    That model is chosen in hindsight. To test the procedure, the same is done each December on
    what was known then, and the best mix of that model's factors is held for a year, after costs.

    Args:
        zoo: Monthly long-short returns: files, frames, or a name like `"jkp"`.
        benchmark: The factors to start from. The default is the largest of the named models.
        factors: The benchmark columns to use. The default is all.
        model: Models to compare: names like `"ff6"`, files, or a mapping from names to inputs.
        catalog: Publication dates, costs and themes, by name.
        cost: The trading cost of each series of the zoo, in % a month. The default is the
            catalog's, or the one that came with the returns.
        max_factors: The most series to add. The default is 100. Each needs four months of data.
        start: The first month of data, as `YYYY-MM`. By default each selection begins once the
            benchmark and half of its series have.
        end: The last month. The default is the last that the zoo and the benchmark share.
        test_start: The first month of the record. Its models use all earlier data.
        min_months: The fewest months for a December's selection.
        bootstraps: Samples for the stability of the picks. The default is 200.
        block_months: The length of their blocks. The default is 12, or less under ten years.
        seed: The same seed gives the same samples.
        nw_lags: Newey-West lags for the named models' regressions.
        out: A folder for the report, the tables and `model.csv`, which is a benchmark.
        export: Any of `"latex"`, `"xlsx"`, `"pdf"` and `"png"`, to write to `out` too.

    Raises:
        InputError: If the data or the settings cannot be used.

    Example:
        >>> import factorzoo
        >>> result = factorzoo.select("demo/inputs/zoo.csv", "demo/inputs/benchmark.csv")
        >>> result.path["step"].head(3).to_list()
        [1, 2, 3]
    """
    require(
        min_months >= MIN_MONTHS, f"--min-months must be at least {MIN_MONTHS} for a selection."
    )
    inputs = read_inputs(zoo, benchmark, factors, model, catalog, cost, (start, end))
    rules = SelectionRules(start is not None, min_months, max_factors)
    inputs, fit = _without_leaks(inputs, rules)
    series, universe, base = inputs.zoo.series, inputs.zoo.universe, inputs.benchmark.universe
    schedule = inputs.zoo.schedule(test_start)

    resampling = Resampling.of(len(fit.benchmark), bootstraps, block_months, seed)
    yearly = select_yearly(universe, base, schedule, rules)
    chosen = selected_model(inputs, fit)
    contest = contest_of(inputs.compared, chosen, yearly.records["selected"], min_months, nw_lags)
    table = tables.series(inputs.zoo, fit, resampling, yearly)
    held = np.isin(np.arange(universe.size), np.concatenate([fit.columns, *yearly.picks]))
    fields = inputs.zoo.result_fields(held, inputs.benchmark.series)
    fields |= contest_tables(contest, resampling)
    return SelectResult(
        settings={
            "factors": inputs.benchmark.series.names,
            "model": inputs.named or None,
            **resampling._asdict(),
        },
        inputs=inputs.files,
        window=(
            format_month(series.first + min([fit.first, *yearly.firsts])),
            format_month(series.last),
        ),
        left_out=left_out_table([inputs.uncovered, *tables.omissions(inputs.zoo, table, yearly)]),
        path=tables.path(fit, table),
        series=table,
        stand_ins=tables.stand_ins(table),
        model=chosen.to_frame(),
        yearly=tables.yearly(series, yearly),
        returns=returns_table(series.months, yearly.records),
        record=record_table(series.months, yearly.records),
        models=(
            model_fits(picked(inputs, fit), inputs.compared, nw_lags)
            if fit.columns.size
            else no_fits()
        ),
        benchmark=fit.step(0)._asdict(),
        model_known=stored(chosen.known),
        assumption=_assumption(inputs, yearly, schedule, rules, cost),
        **fields,
    )


def _without_leaks(inputs: SelectInputs, rules: SelectionRules) -> tuple[SelectInputs, Hindsight]:
    """The selection on all months, made again until no pick is too good to be true once hedged."""
    factors = inputs.benchmark.universe.returns
    while True:
        fit = Hindsight.of(inputs.zoo.universe, factors, *inputs.window(rules), rules)
        leak = fit.first_leak()
        if not leak.any():
            return inputs, fit
        inputs = replace(inputs, zoo=inputs.zoo.barring(leak))


def _assumption(
    inputs: SelectInputs,
    yearly: YearlyModels,
    schedule: Schedule,
    rules: SelectionRules,
    cost: float | None,
) -> tuple[str, ...]:
    """What a gain assumes of series that could be total returns."""
    zoo, benchmark = inputs.zoo, inputs.benchmark

    def verdict(models: YearlyModels) -> str:
        row = RecordRow.of(record_table(zoo.series.months, models.records), "selected")
        return _AHEAD if row and row.ahead(zoo.possible_picks) else _NOT_AHEAD

    def judge(series: Returns) -> str:
        universe = BacktestInput.of(series, zoo.catalog, cost).universe
        return verdict(select_yearly(universe, benchmark.universe, schedule, rules))

    if verdict(yearly) != _AHEAD:
        return ()
    return excess_assumption(zoo.series, benchmark.series, _AHEAD, judge)
