"""The `scan` function."""

from collections.abc import Sequence
from typing import Any

from factorzoo.commands.common.costs import costs_of
from factorzoo.commands.common.spanned import AlphaSettings, window_alphas
from factorzoo.commands.scan.checkpoint import Checkpoint
from factorzoo.commands.scan.inputs import read_scan_inputs
from factorzoo.commands.scan.result import ScanResult
from factorzoo.commands.scan.tables import assemble
from factorzoo.data.files.sources import Input, Inputs
from factorzoo.errors import require
from factorzoo.methods.scan.effort import with_later_stages
from factorzoo.methods.scan.stages import ScanInput, ScanSettings, run_stages
from factorzoo.numerics.workers import open_workers
from factorzoo.options.table import DEFAULTS
from factorzoo.report.progress import progress_bar
from factorzoo.runs.result import Folder
from factorzoo.runs.running import analysis, given_options, grouped

OTHER_QS = (0.05, 0.1, 0.15, 0.2, 0.25, 0.3)


@analysis
def scan(
    zoo: Input,
    benchmark: Inputs,
    *,
    factors: str | Sequence[str] | None = None,
    catalog: Inputs | None = None,
    start: str | None = None,
    end: str | None = None,
    q: float = DEFAULTS["q"],
    max_size: int = DEFAULTS["max_size"],
    train_share: float = DEFAULTS["train_share"],
    max_groups: int = DEFAULTS["max_groups"],
    min_premium: float | None = None,
    cost: float | None = None,
    nw_lags: int | None = None,
    threads: int | None = None,
    cluster: Any = None,
    out: Folder | None = None,
    export: str | Sequence[str] = "",
    progress: bool = True,
) -> ScanResult:
    """Find the anomalies that a benchmark already explains.

    This is the spanning scan of Chib, Xiao and Zhao (2025). It tests each anomaly alone, then every
    pair of those left, then every triple, and so on. Each stage removes the members of the groups
    that the benchmark most probably explains, and `q` limits the share of mistakes among those
    groups.

    An anomaly with a real alpha can be removed along with weak ones in its group. So a removed one
    is called `spanned` only if its own alpha is negligible too. A series is `untested` if it has a
    gap in the window, is one of the benchmark's factors, or was found suspect by an earlier run.

    As the input of another command, the result stands for the anomalies that remain.

    Args:
        zoo: Monthly long-short returns: a path, a frame, a `Source`, or `"jkp"` or `"osap"`.
        benchmark: One or more such inputs, or a name such as `"ff6"`, with 1 to 10 factors in all.
        factors: The benchmark columns to use. The default is all but the risk-free rate.
        catalog: One or more catalogs, for themes, descriptions and citations.
        start: The first month, as YYYY-MM. The default window is the months that all series share.
        end: The last month.
        q: The largest expected false discovery rate among the groups that a stage keeps, and
            among the alphas that are called negligible.
        max_size: The largest group.
        train_share: The share of the months, from the start, that sets the prior.
        max_groups: A stage with more groups is not started, and the result is marked incomplete.
        min_premium: The hurdle under which an alpha is negligible, in % a month. The default is a
            Sharpe ratio of 0.1 a year on each series' own volatility.
        cost: Each series' trading cost, in % a month. The default is the catalog's, or the one that
            came with the returns. Costs decide which alphas count as strong, but remove nothing.
        nw_lags: Newey-West lags of the alphas. The default is ⌊4 (months / 100)^(2/9)⌋.
        threads: Threads to use. The default is one per core.
        cluster: A Dask client, or a scheduler's address, to use in place of threads.
        out: A folder to save to. A scan that is killed resumes from it.
        export: With `out`, any of `"latex"`, `"xlsx"`, `"pdf"` and `"png"`.
        progress: Show a progress bar in a terminal or notebook.

    Example:
        >>> import factorzoo
        >>> result = factorzoo.scan("demo/inputs/zoo.csv", "demo/inputs/benchmark.csv", max_size=3)
        >>> result.stages["size"].to_list()
        [1, 2, 3]
    """
    settings = grouped(ScanSettings, given_options())
    judging = grouped(AlphaSettings, given_options())
    data, entries = read_scan_inputs(zoo, benchmark, factors, catalog, start, end)
    count = len(data.tested.names)
    require(max_groups >= count, f"--max-groups must be at least {count:,}, or no stage can run.")
    checkpoint = None if out is None else Checkpoint.of(out, data, settings)
    stages = checkpoint.read() if checkpoint else []
    # In one order, so that not even rounding depends on the order of the benchmark's files.
    ordered = data.benchmark.select(sorted(data.benchmark.names))
    market = ScanInput(ordered.values, data.tested.values, ordered.names, data.tested.names)
    alphas = window_alphas(data.tested, ordered, entries, judging)
    others = [other for other in OTHER_QS if other != q]
    with open_workers(threads, cluster) as workers, progress_bar(progress) as report:
        staged = with_later_stages(report, market, settings, stages)
        for stage in run_stages(
            market, settings, other_qs=others, finished=stages, workers=workers, progress=staged
        ):
            stages.append(stage)
            if checkpoint:
                checkpoint.write(stages)
    return assemble(data, entries, stages, alphas, costs_of(data.tested, cost, entries), settings)
