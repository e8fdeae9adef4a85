"""The scan's building blocks, for one split or one group."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from factorzoo.commands.common.inputs import read_both, windowed
from factorzoo.data.files.sources import Input, Inputs
from factorzoo.data.series.reading import MAX_FACTORS, read_benchmark, resolve_names
from factorzoo.data.series.window import choose_window
from factorzoo.errors import listed, require
from factorzoo.methods.scan import degeneracy, evidence
from factorzoo.methods.scan.stages import ScanInput, check_sample, checked_candidates
from factorzoo.options.table import DEFAULTS, OPTIONS
from factorzoo.runs.running import checked


def log_evidence(
    returns: Inputs,
    unspanned: str | Sequence[str],
    *,
    factors: str | Sequence[str] | None = None,
    start: str | None = None,
    end: str | None = None,
    train_share: float = DEFAULTS["train_share"],
) -> float:
    """The log marginal likelihood of one split of some factors, with returns in decimals.

    Args:
        returns: The factors, from one or more inputs. All must be complete in the window.
        unspanned: The names of the factors with a mean of their own. These span the others.
        factors: The columns of `returns` to use. The default is all but the risk-free rate.
        start: The first month. The default window is the months that all factors share.
        end: The last month.
        train_share: The share of the months, from the start, that sets the prior.

    Example:
        >>> import factorzoo
        >>> factorzoo.log_evidence("demo/inputs/benchmark.csv", unspanned=["F1", "F6"]) > 0
        True
    """
    checked({"factors": factors, "start": start, "end": end, "train_share": train_share}, OPTIONS)
    series = read_benchmark(returns, factors, most=None)
    series = series.window(*choose_window(series, series, start, end))
    flags = np.isin(series.names, resolve_names(unspanned, series.names, series.label))
    require(flags.any(), "At least one factor must be unspanned.")
    check_sample(len(series.values), train_share, len(series.names), 0)
    moments = evidence.SplitMoments.of(series.values, train_share)
    degeneracy.check_benchmark(moments, series.names)
    return float(evidence.log_evidences(moments, flags[None])[0])


def splits(
    zoo: Input,
    benchmark: Inputs,
    group: str | Sequence[str],
    *,
    factors: str | Sequence[str] | None = None,
    start: str | None = None,
    end: str | None = None,
    train_share: float = DEFAULTS["train_share"],
) -> pl.DataFrame:
    """Every split of the benchmark and a group that keeps the group whole, with its probability.

    The arguments are those of `scan`, and `group` names anomalies in the zoo. The default window
    is the whole zoo's, so that the numbers are the scan's own.

    Returns:
        A row per split, numbered as in the paper's Tables A.1 to A.3: `model`, the `unspanned` and
        `spanned` names, `group_spanned`, `log_evidence` and the posterior `probability`.

    Example:
        >>> import factorzoo
        >>> factorzoo.splits("demo/inputs/zoo.csv", "demo/inputs/benchmark.csv", "sim_001").height
        127
    """
    checked({"factors": factors, "start": start, "end": end, "train_share": train_share}, OPTIONS)
    zoo_returns, factor_returns = read_both(zoo, benchmark, factors, most=MAX_FACTORS)
    members = resolve_names(group, zoo_returns.names, zoo_returns.label)
    require(members, "The group is empty. Name at least one anomaly.")
    data = windowed(zoo_returns, factor_returns, start, end)
    gaps = [f"{name} has {data.untested[name]}" for name in members if name in data.untested]
    require(not gaps, f"{listed(gaps)}. Choose a window in which the group is complete.")
    values = data.benchmark.values, data.tested.select(members).values
    checked_candidates(ScanInput(*values, data.benchmark.names, members), train_share, len(members))
    flags = evidence.group_splits(len(data.benchmark.names), len(members))
    logs = evidence.log_evidences(evidence.SplitMoments.of(np.hstack(values), train_share), flags)
    names = np.array([*data.benchmark.names, *members])
    return pl.DataFrame(
        {
            "model": np.arange(1, len(flags) + 1),
            "unspanned": [", ".join(names[row]) for row in flags],
            "spanned": [", ".join(names[~row]) for row in flags],
            "group_spanned": ~flags[:, -1],
            "log_evidence": logs,
            "probability": evidence.probabilities(logs),
        }
    )


def lfdr(
    zoo: Input,
    benchmark: Inputs,
    group: str | Sequence[str],
    *,
    factors: str | Sequence[str] | None = None,
    start: str | None = None,
    end: str | None = None,
    train_share: float = DEFAULTS["train_share"],
) -> float:
    """The posterior probability that the benchmark does not span a group. See `splits`.

    Example:
        >>> import factorzoo
        >>> files = "demo/inputs/zoo.csv", "demo/inputs/benchmark.csv"
        >>> 0 < factorzoo.lfdr(*files, ["sim_001", "sim_002"]) <= 1
        True
    """
    table = splits(
        zoo, benchmark, group, factors=factors, start=start, end=end, train_share=train_share
    )
    return float(table.filter(group_spanned=False)["probability"].sum())
