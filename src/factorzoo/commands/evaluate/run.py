"""`factorzoo.evaluate`."""

from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from factorzoo.commands.common.assets import AssetSet, read_test_assets
from factorzoo.commands.common.models import NamedInputs
from factorzoo.commands.common.spanned import facts_of
from factorzoo.commands.evaluate.inputs.returns import scanned_returns
from factorzoo.commands.evaluate.inputs.scans import Scans, open_scans
from factorzoo.commands.evaluate.result import EvaluateResult
from factorzoo.commands.evaluate.tables import scans as comparison
from factorzoo.commands.evaluate.tables import schemas, sets
from factorzoo.commands.evaluate.tables.plan import Plan, Row, SetSettings
from factorzoo.commands.evaluate.tables.pricing import pricing_rows
from factorzoo.commands.evaluate.tables.progress import CountingWorkers, planned_steps
from factorzoo.data.files.months import format_month
from factorzoo.data.files.sources import Inputs
from factorzoo.methods.evaluation.systems import CollinearError
from factorzoo.numerics.workers import open_workers
from factorzoo.options.table import DEFAULTS
from factorzoo.report.progress import progress_bar
from factorzoo.runs.result import Folder, left_out_table
from factorzoo.runs.running import analysis, given_options, grouped


@analysis
def evaluate(
    scans: Scans,
    *,
    test_assets: NamedInputs | None = None,
    set_size: int = DEFAULTS["set_size"],
    draws: int = DEFAULTS["draws"],
    max_sets: int = DEFAULTS["max_sets"],
    splits: int = DEFAULTS["splits"],
    recursive_months: int = DEFAULTS["recursive_months"],
    zoo: Inputs | None = None,
    benchmark: Inputs | None = None,
    end: str | None = None,
    seed: int = DEFAULTS["seed"],
    threads: int | None = None,
    out: Folder | None = None,
    export: str | Sequence[str] = "",
    progress: bool = True,
) -> EvaluateResult:
    """Compare what a scan left with what it removed.

    This is section 4 of Chib, Xiao and Zhao (2025). It adds many small sets of remaining anomalies
    to the benchmark, and as many of removed ones (spanned or not). It then compares how well they
    predict, what their best portfolios earn, and how well they price other assets.

    By default it uses the months that the scan saw, which flatters the remaining anomalies. For a
    fair test, give later months with `zoo` and `benchmark`. Each figure says whether it is out of
    sample. What cannot be computed is listed in the table `not_made`, with the reason.

    Args:
        scans: Scan results or their folders: one, a list, or a mapping from labels. Several must
            share a window. They are compared, and an anomaly then remains only if it remains in
            all. The first scan's benchmark and training sample are used.
        test_assets: Returns to price. Each item of a list is one set. Several files form one set
            through a pattern (`"tree_*.csv"`), a shared name (`"trees=a.csv"`, `"trees=b.csv"`)
            or a mapping from names to lists. Assets with gaps are left out and listed.
        set_size: Anomalies in a set.
        draws: Sets of removed anomalies to draw. If there are no more, all are used.
        max_sets: Use every set of remaining anomalies up to this many, and a sample beyond.
        splits: Predictive likelihoods hold out the last 12, 24, … months, this many times.
        recursive_months: The last months, in which tangency portfolios are renewed monthly.
        zoo: The scan's zoo with later months, to carry the evaluation past the scan's end.
        benchmark: The first scan's benchmark with later months. It goes with `zoo`.
        end: The last month to take from `zoo` and `benchmark`. The default is all that both have.
        seed: Seed of the draws of sets.
        threads: Threads to use. The default is one per core.
        out: A folder for `report.html`, the tables and `run.json`.
        export: Any of `"latex"`, `"xlsx"`, `"pdf"` and `"png"`, to save tables and figures too.
        progress: Show a progress bar in a terminal or notebook.

    Example:
        >>> import factorzoo
        >>> scan = factorzoo.scan("demo/inputs/zoo.csv", "demo/inputs/benchmark.csv", max_size=2)
        >>> factorzoo.evaluate(scan, set_size=2).recursive_sharpe["added"].to_list()
        [0, 1, 2]
    """
    settings = grouped(SetSettings, given_options())
    opened = open_scans(scans)
    first = next(iter(opened.values()))
    statuses = comparison.long_statuses(opened)
    anomalies = comparison.combined_anomalies(statuses)
    data = scanned_returns(list(opened.values()), anomalies, zoo, benchmark, end, seed)
    assets = read_test_assets(test_assets, data.benchmark, data.risk_free)

    with open_workers(threads) as workers, progress_bar(progress) as report:
        counting = CountingWorkers(workers, report, planned_steps(data, settings, assets))
        plan = Plan(data, settings, counting)
        plan.choose_all_sets(workers)
        tables = _tables(plan, assets, counting)
    themes = anomalies.select("name", "theme", group=pl.lit("remaining"))
    prices = tables["risk_prices"].join(themes, ["name", "group"], "left", maintain_order="left")
    leading = "name", "group", "theme"
    tables["risk_prices"] = prices.select(*leading, pl.exclude(leading))

    records = [record for scan in opened.values() for record in scan.inputs]
    records += [*data.inputs, *(record for each in assets for record in each.returns.inputs)]
    gaps = [each.left_out for each in assets]
    start = format_month(data.benchmark.first)
    return EvaluateResult(
        settings={"scans": list(opened), "factors": data.benchmark.names},
        inputs=tuple({(record.name, record.sha256): record for record in records}.values()),
        window=(start, format_month(data.benchmark.last)),
        scan_window=(start, format_month(data.scan_last)),
        chosen_until=format_month(data.chosen_until),
        known={**facts_of(data.groups["remaining"]), **facts_of(data.groups["removed"])},
        benchmark_known=facts_of(data.benchmark),
        left_out=left_out_table([*data.left_out, *gaps, *plan.left_out]),
        not_made=pl.DataFrame(
            list(dict.fromkeys(plan.not_made)),
            {"exhibit": pl.String, "reason": pl.String},
            orient="row",
        ),
        scans=comparison.scans_table(opened),
        scan_stages=comparison.stages_table(opened),
        anomalies=anomalies,
        survivors=comparison.survivors_table(anomalies, first),
        overlap=comparison.overlap_table(statuses, anomalies),
        **tables,
    )


def _tables(plan: Plan, assets: Sequence[AssetSet], counting: CountingWorkers) -> dict[str, Any]:
    makers: dict[str, Iterator[Row]] = {
        "predictive": sets.predictive_rows(plan),
        "sharpe": sets.sharpe_rows(plan),
        "pricing": pricing_rows(plan, assets),
        "spanning_check": sets.spanning_check_rows(plan),
        "recursive_sharpe": sets.recursive_rows(plan),
        "risk_prices": sets.risk_price_rows(plan),
    }
    rows: dict[str, list[Row]] = {}
    for name, maker in makers.items():
        if name in counting.steps:
            counting.begin(name)
        try:
            rows[name] = list(maker)
        except CollinearError:
            rows[name] = []
            plan.not_made.append((name, "The factors are linearly dependent in the months used."))
    rows["recursive_histogram"] = list(sets.histogram_rows(rows["recursive_sharpe"]))
    return {name: schemas.table(name, own) for name, own in rows.items()}
