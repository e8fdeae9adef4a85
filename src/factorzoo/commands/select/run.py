"""`select`: the fewest series that span the rest of a zoo."""

from collections.abc import Sequence

import numpy as np

from factorzoo.commands.common.inputs import catalog_of, factors_for, zoo_against
from factorzoo.commands.common.models import (
    NamedInputs,
    main_benchmark,
    model_fits,
    no_fits,
    read_models,
    with_benchmark,
)
from factorzoo.commands.common.record import Calendar, LeftOut, record_table, reported_months
from factorzoo.commands.select import tables
from factorzoo.commands.select.contest import Contest
from factorzoo.commands.select.hindsight import Hindsight, Resampling
from factorzoo.commands.select.result import SelectResult
from factorzoo.data.files.months import format_month, format_span
from factorzoo.data.files.sources import Inputs
from factorzoo.data.series.returns import Returns
from factorzoo.data.series.window import describe_gaps
from factorzoo.errors import InputError, require
from factorzoo.methods.selection.reselection import SelectionRules, select_yearly
from factorzoo.numerics.threads import one_blas_thread
from factorzoo.options.table import DEFAULTS
from factorzoo.runs.result import Folder, left_out_table
from factorzoo.runs.running import analysis
from factorzoo.stats.alphas import MIN_MONTHS


@analysis
@one_blas_thread()
def select(
    zoo: Inputs,
    benchmark: Inputs | None = None,
    *,
    factors: str | Sequence[str] | None = None,
    model: NamedInputs | None = None,
    catalog: Inputs | None = None,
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
    """Find the fewest series that span the rest of a zoo, and test that choice out of sample.

    From the benchmark, each step adds the series that most raises the squared Sharpe ratio, until
    no other has an alpha with |t| above 3. That is hindsight, so the same is done each December
    among the series published by then, and the model's tangency portfolio is held for a year.

    A candidate has a return in the last month and in 80% of the months. Its gaps count as 0.

    Args:
        zoo: Monthly long-short returns: files, frames, or a name like `"jkp"`.
        benchmark: The factors to start from. The default is the largest of the named models.
        factors: The benchmark columns to use. The default is all.
        model: Models to compare: names like `"ff6"`, files, or a mapping from names to inputs.
        catalog: Publication dates and themes, by name.
        max_factors: The most series to add. The default is 100. Each needs four months of data.
        start: The first month of data, as `YYYY-MM`. By default each selection begins once the
            benchmark and half of its series have.
        end: The last month. The default is the last that the zoo and the benchmark share.
        test_start: The first month of the out-of-sample record. Its models use all earlier data.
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
    models = read_models(model)
    base = main_benchmark(benchmark, factors, models)
    if base is None:
        raise InputError("No benchmark was given. Add --benchmark, such as capm, or a --model.")
    series = zoo_against(zoo, base)
    compared = with_benchmark(models, base) if models else {}
    known = catalog_of(series, catalog, zoo)
    series, omitted = _shared_months(series, base, start, end)
    base = base.window(series.first, series.last)
    calendar = Calendar.of(series, known, test_start)
    rules = SelectionRules(start is not None, min_months, max_factors)

    fit = Hindsight.of(series, base, rules)
    resampling = Resampling.of(len(fit.benchmark), bootstraps, block_months, seed)
    yearly = select_yearly(
        series.percent, factors_for(series, base), calendar.known_from, calendar.decembers, rules
    )
    held = calendar.held(yearly.selected)
    earned = {"selected": yearly.selected[held], "benchmark": yearly.benchmark[held]}
    selected = Returns(
        ("selected",), series.first, np.where(held, yearly.selected, np.nan)[:, None]
    )
    picked, contest = fit.picked, Contest.of(compared, fit, selected, min_months)
    table = tables.series(fit, known, resampling, yearly)
    first = series.first + min([fit.first, *yearly.firsts])
    return SelectResult(
        settings={"factors": base.names, "model": list(models) or None, **resampling._asdict()},
        inputs=(
            *(r for own in (series, base, *models.values()) for r in own.inputs),
            *known.inputs,
        ),
        window=(format_month(first), format_month(series.last)),
        left_out=left_out_table([omitted, *tables.omissions(table, fit, calendar, yearly)]),
        path=tables.path(fit, table),
        series=table,
        stand_ins=tables.stand_ins(table),
        model=fit.model.to_frame(),
        yearly=tables.yearly(series, yearly),
        returns=tables.returns(series.months[held], earned),
        record=record_table(series.months[held], earned),
        models=model_fits(picked, compared, nw_lags) if picked else no_fits(),
        comparison=contest.comparison(),
        differences=contest.differences(resampling),
        pricing=contest.pricing(),
        factor_alphas=contest.factor_alphas(nw_lags),
        benchmark=tables.step(fit, 0),
        dated=calendar.dated,
        suspects=fit.suspects(yearly.picks),
    )


def _shared_months(
    zoo: Returns, benchmark: Returns, start: str | None, end: str | None
) -> tuple[Returns, LeftOut]:
    """The zoo over the months in which the benchmark is complete."""
    zoo = reported_months(zoo, start, end)
    covered = zoo.months[np.isfinite(factors_for(zoo, benchmark)).all(axis=1)]
    first, last = int(covered[0]), int(covered[-1])
    gaps = describe_gaps(benchmark.window(first, last))
    require(
        not gaps,
        f"The benchmark ({benchmark.label}) must be complete in {format_span(first, last)}, but "
        f"{'; '.join(f'{name} has {gap}' for name, gap in gaps.items())}. "
        "Fill those months, or avoid them with --start and --end.",
    )
    outside = "months", len(zoo.values) - len(covered), "the benchmark does not cover them"
    return zoo.window(first, last), outside
