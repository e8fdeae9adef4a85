"""The returns to evaluate: the benchmark and both groups of anomalies, on the same months."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from factorzoo.commands.common.doubts import StoredFacts, inherited, restored
from factorzoo.commands.common.inputs import read_both
from factorzoo.commands.common.spanned import held_factors
from factorzoo.commands.evaluate.inputs.scans import check_same_returns
from factorzoo.commands.evaluate.result import GROUPS
from factorzoo.commands.scan.result import ScanResult
from factorzoo.data.files.months import format_month, parse_month
from factorzoo.data.files.sources import Inputs, Provenance
from factorzoo.data.series.returns import Returns
from factorzoo.data.series.window import describe_gaps
from factorzoo.errors import listed, require
from factorzoo.methods.evaluation.sets import choose_columns
from factorzoo.methods.scan.evidence import Sample

# Time and memory grow with the square of a group, and figures are means over its sets anyway.
LARGEST_GROUP = 1_000


@dataclass(frozen=True, eq=False)
class ScannedReturns:
    """Complete returns from the scans' first month, with each anomaly's mean cost where known.

    Months after `scan_last` are new to the scans. `chosen_until` is the last month that chose
    anything here, which may be later still: a benchmark from `select` has seen its whole window.
    """

    benchmark: Returns
    groups: dict[str, Returns]
    costs: Mapping[str, float]
    risk_free: Returns | None
    prior: Sample
    scan_last: int
    chosen_until: int
    inputs: tuple[Provenance, ...]
    left_out: list[tuple[str, int, str]]

    @property
    def months(self) -> int:
        return len(self.benchmark.values)

    @property
    def second_half(self) -> int:
        """Its first month."""
        return self.benchmark.first + self.months // 2

    def span(self, first: int, last: int | None = None) -> dict[str, str | bool]:
        """The columns that say which months a figure rests on."""
        return {
            "start": format_month(first),
            "end": format_month(self.benchmark.last if last is None else last),
            "overlaps_scan": first <= self.chosen_until,
        }


def scanned_returns(
    scans: Sequence[ScanResult],
    anomalies: pl.DataFrame,
    zoo: Inputs | None,
    benchmark: Inputs | None,
    end: str | None,
    seed: int,
) -> ScannedReturns:
    """The first scan's own returns, continued with the later months of `zoo` and `benchmark`."""
    require(
        (zoo is None) == (benchmark is None),
        "--zoo and --benchmark go together: both must give the months after the scan's.",
    )
    require(
        end is None or zoo is not None,
        "--end needs --zoo and --benchmark. Without them the evaluation ends where the scan does.",
    )
    scan = scans[0]
    factors = _saved(scan.benchmark_returns, scan.benchmark_known)
    series = _saved(scan.zoo_returns, scan.known)
    rate = Returns.from_frame(scan.risk_free) if scan.risk_free.width > 1 else None
    prior, scan_last = Sample.split(len(factors.values), scan.settings["train_share"]), factors.last
    inputs: tuple[Provenance, ...] = ()
    if zoo is not None:
        later_series, later_factors = read_both(zoo, benchmark, factors.names)
        last = _last_month(later_series, later_factors, scan_last, end)
        factors = held_factors(_continued(factors, later_factors, last))
        series = _continued(series, later_series, last)
        gaps = "; ".join(f"{name} has {gap}" for name, gap in describe_gaps(factors).items())
        require(not gaps, f"{later_factors.label}: {gaps}. Fill it in, or give an earlier --end.")
        rate, inputs = later_factors.risk_free or rate, later_series.inputs + later_factors.inputs

    groups, left_out = _groups(series, anomalies, seed)
    facts = [*series.known.values(), *factors.known.values()]
    facts += [known for other in scans[1:] for known in restored(other.benchmark_known).values()]
    until = inherited(facts).chosen_until
    chosen_until = max(scan_last, parse_month(until, "chosen_until")) if until else scan_last
    costs = dict(scan.anomalies.select("name", "cost").drop_nulls().iter_rows())
    return ScannedReturns(
        factors, groups, costs, rate, prior, scan_last, chosen_until, inputs, left_out
    )


def _saved(returns: pl.DataFrame, known: StoredFacts) -> Returns:
    return replace(Returns.from_frame(returns), known=restored(known))


def _groups(
    series: Returns, anomalies: pl.DataFrame, seed: int
) -> tuple[dict[str, Returns], list[tuple[str, int, str]]]:
    """The remaining and the removed anomalies' returns, and rows for `left_out`."""
    gaps, groups, left_out = describe_gaps(series), {}, []
    for group in GROUPS:
        names = anomalies.filter(status=group)["name"].to_list()
        suspects = [name for name in names if series.about(name).suspect]
        broken = [name for name in names if name in gaps and name not in suspects]
        unusable = {*suspects, *broken}
        usable = [name for name in names if name not in unusable]
        drawn = choose_columns(len(usable), LARGEST_GROUP, seed)
        groups[group] = series.select([usable[at] for at in drawn])
        sampled = f"A seeded sample of {LARGEST_GROUP:,} stands for this large group."
        ended = f"They lack a return after the scan's last month: {listed(broken, 200)}."
        left_out += [
            (f"{group} anomalies not drawn", len(usable) - len(drawn), sampled),
            (f"{group} anomalies", len(broken), ended),
            (f"suspect {group} anomalies", len(suspects), f"Found so later: {listed(suspects)}."),
        ]
    untested = anomalies.filter(status="untested")["name"]
    reason = f"Some scan did not test them, so they count on neither side: {listed(untested, 200)}."
    return groups, [*left_out, ("untested anomalies", len(untested), reason)]


def _last_month(series: Returns, factors: Returns, scan_last: int, end: str | None) -> int:
    reach = min(
        int(series.months_with_any.max(initial=0)),
        int(factors.months_with_all.max(initial=0)),
    )
    last = reach if end is None else parse_month(end, "--end")
    require(
        scan_last < last <= reach,
        f"The evaluation would end in {format_month(last)}, but it must end after the scan "
        f"({format_month(scan_last)}) and within {series.label} and {factors.label} (to "
        f"{format_month(reach)}). Change --end, or run the scan with an earlier one.",
    )
    return last


def _continued(saved: Returns, later: Returns, last: int) -> Returns:
    """The saved series with their later months, held as the scan held them, and all their facts."""
    shared = [name for name in saved.names if name in later.names]
    require(shared, f"{later.label} has none of the scan's series ({listed(saved.names, 3)}).")
    directions = {name: -1 if saved.about(name).turned else 1 for name in shared}
    later = later.select(shared).held(directions)
    check_same_returns(saved, later, f"The scan and {later.label}")
    longer = saved.window(saved.first, last)
    columns = np.flatnonzero(np.isin(saved.names, shared))
    longer.values[len(saved.values) :, columns] = later.window(saved.last + 1, last).values
    known = dict(saved.known)
    for name in set(shared) & set(later.known):
        own = saved.about(name)
        known[name] = replace(inherited([own, later.about(name)]), costs=own.costs)
    return replace(longer, known=known)
