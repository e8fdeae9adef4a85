"""`rank`: a verdict on each anomaly of a zoo."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from factorzoo.commands.common.costs import costs_of
from factorzoo.commands.common.doubts import stored_doubts, without_suspects
from factorzoo.commands.common.inputs import between, catalog_of, factors_for, zoo_against
from factorzoo.commands.common.models import (
    NamedInputs,
    main_benchmark,
    model_fits,
    read_models,
    with_benchmark,
)
from factorzoo.commands.common.total_returns import excess_assumption
from factorzoo.commands.rank import tables
from factorzoo.commands.rank.judging import Criteria, JudgedZoo, Screening
from factorzoo.commands.rank.result import RankResult
from factorzoo.data.files.months import format_month
from factorzoo.data.files.sources import Inputs
from factorzoo.data.series.returns import Returns
from factorzoo.errors import listed, require
from factorzoo.methods.verdicts.stage_one import own_lfdrs
from factorzoo.options.table import DEFAULTS
from factorzoo.runs.result import Folder, left_out_table
from factorzoo.runs.running import analysis, each_once, given_options, grouped
from factorzoo.stats.alphas import MIN_MONTHS


@analysis
def rank(
    zoo: Inputs,
    benchmark: Inputs | None = None,
    *,
    factors: str | Sequence[str] | None = None,
    model: NamedInputs | None = None,
    catalog: Inputs | None = None,
    start: str | None = None,
    end: str | None = None,
    cost: float | None = None,
    min_premium: float | None = None,
    q: float = DEFAULTS["q"],
    unseen: int = DEFAULTS["unseen"],
    significance: float = DEFAULTS["significance"],
    train_share: float = DEFAULTS["train_share"],
    nw_lags: int | None = None,
    out: Folder | None = None,
    export: str | Sequence[str] = "",
) -> RankResult:
    """Say which anomalies of a zoo will last.

    A zoo is the returns of many anomalies. Each one's alpha is forecast from its early record, from
    its last ten years, and from how much the others have faded. It is `tradable` if, after any
    known costs, that alpha is likely to exceed `min_premium`. It is `likely` if that is more likely
    than not, but too doubtful for the list. Of the rest, one that had an alpha is `past`, one that
    had none worth having is `negligible`, and the others are `undecided`.

    Each series is taken to be long the side that should win. An unpublished series that lost is
    judged in reverse only if its costs are known, or with `::signs=unknown`.

    Each series uses the months that it shares with the benchmark, so starts, ends and gaps may
    differ. One with fewer than 36 is `undecided`, with the reason in its `note`.

    Args:
        zoo: Monthly long-short returns, signed as published: files, frames, a result of `sort`,
            or a name like `"jkp"`.
        benchmark: Factor returns. Several inputs join into one benchmark. The default is the
            largest `model`; with neither, mean returns are judged.
        factors: The benchmark columns to use. The default is all.
        model: Models to show side by side: short names, `"NAME=FILE"`, or a mapping from names.
        catalog: Themes, sample periods, publication dates and costs, by name.
        start: The first month, as `YYYY-MM`. The default is the zoo's first.
        end: The last month. The default is the zoo's last.
        cost: The trading cost of every series, in % a month, in place of the catalog's.
        min_premium: The hurdle, in % a month. By default it is a Sharpe ratio of 0.1 a year.
        q: The largest expected false share of each verdict.
        unseen: Tests that were tried but are not in the zoo. They raise the Holm,
            Benjamini-Hochberg and Benjamini-Yekutieli hurdles, and do not move the verdicts.
        significance: The level of those three hurdles, and of any audit behind a series.
        train_share: The share of each series' months that sets the prior of its stage-1 lfdr.
        nw_lags: Newey-West lags. The default is ⌊4 (months / 100)^(2/9)⌋, for each series.
        out: A folder for the report and the tables.
        export: Any of `"latex"`, `"xlsx"`, `"pdf"` and `"png"`, to write to `out` too.

    Raises:
        InputError: If the data or the settings cannot be used.

    Example:
        >>> import factorzoo
        >>> result = factorzoo.rank("demo/inputs/zoo.csv", "demo/inputs/benchmark.csv", cost=0.05)
        >>> result.verdicts["verdict"].to_list()
        ['tradable', 'likely', 'past', 'undecided', 'negligible']
    """
    criteria = grouped(Criteria, given_options())
    require(min_premium != 0, "--min-premium must be above 0: no alpha is smaller than 0 in size.")
    models = read_models(model)
    against = main_benchmark(benchmark, factors, models)
    anomalies = zoo_against(zoo, against)
    known = catalog_of(anomalies, catalog, zoo)
    anomalies = between(anomalies, start, end)
    returns = anomalies.percent
    exposures = factors_for(anomalies, against) if against else returns[:, :0]

    without_suspects(anomalies)  # Refuses a zoo of nothing but suspects, with the reason.
    screening = Screening.of(anomalies, exposures)
    require(
        screening.passed.any(),
        f"No series of {anomalies.label} can be tested. Each needs {MIN_MONTHS} months in common "
        "with the benchmark, must vary apart from it, and must have a Sharpe ratio that a real "
        "anomaly could. Check --start, --end and --factors, and try one series with vet.",
    )
    tested, exposures = screening.tested(anomalies, exposures)
    costs = costs_of(tested, cost, known)
    ranking = JudgedZoo(tested, known.of(tested.names), exposures, costs, criteria)
    lfdrs = own_lfdrs(tested.percent, exposures, train_share)
    table = tables.anomalies(
        tables.described(anomalies, known.of(anomalies.names), screening),
        tables.judged(ranking, lfdrs, unseen),
    )
    sources = [anomalies, against, *models.values(), known]
    return RankResult(
        settings={"factors": against.names if against else None},
        inputs=each_once([r for s in sources if s is not None for r in s.inputs]),
        window=(format_month(tested.first), format_month(tested.last)),
        left_out=_left_out(table, int(np.isfinite(returns).sum() - screening.fits.months.sum())),
        anomalies=table,
        verdicts=tables.verdicts(table),
        hurdles=tables.hurdles(ranking.fits.t, significance, unseen),
        themes=tables.themes(table),
        periods=tables.periods(table),
        prior=tables.prior(ranking),
        models=model_fits(
            tested.select(table.drop_nulls("alpha")["name"].to_list()),
            with_benchmark(models, against) if models else {},
            nw_lags,
        ),
        effective_count=ranking.past.effective_count,
        decay=tables.decay(ranking),
        unreversed=tables.unreversed(ranking),
        doubts=stored_doubts(anomalies),
        benchmark_known=stored_doubts(against),
        assumptions=_assumptions(ranking, against),
    )


def _assumptions(ranking: JudgedZoo, benchmark: Returns | None) -> tuple[str, ...]:
    def count(zoo: JudgedZoo) -> str:
        return f"{zoo.likely.sum():,} would be tradable or likely"

    def recount(series: Returns) -> str:
        return count(replace(ranking, zoo=series))

    if not ranking.likely.any():
        return ()
    return excess_assumption(ranking.zoo, benchmark, count(ranking), recount)


def _left_out(table: pl.DataFrame, without_benchmark: int) -> pl.DataFrame:
    untested = table.drop_nulls("note").group_by("note", maintain_order=True).agg("name")
    no_lfdr = table.filter(pl.col("note").is_null(), pl.col("lfdr").is_null())["name"]
    too_few = len(no_lfdr) if table["lfdr"].count() else 0
    return left_out_table(
        [
            *(
                ("series", len(names), f"{note}: {listed(names)}")
                for note, names in untested.rows()
            ),
            ("returns", without_benchmark, "no benchmark in their month, so in no alpha"),
            ("lfdrs", too_few, f"too few months for this training share: {listed(no_lfdr)}"),
        ]
    )
