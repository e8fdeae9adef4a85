"""The returns to evaluate: the benchmark and both groups of anomalies, on the same months."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from factorzoo.commands.common.inputs import read_both
from factorzoo.commands.evaluate.scans import check_same_returns
from factorzoo.commands.scan.result import ScanResult
from factorzoo.data.files.months import format_month, parse_month
from factorzoo.data.files.sources import Inputs, Provenance
from factorzoo.data.series.returns import Returns
from factorzoo.data.series.window import describe_gaps
from factorzoo.errors import listed, require
from factorzoo.methods.scan.evidence import Sample

GROUPS = ("remaining", "removed")
# Time and memory grow with the square of a group, and figures are means over its sets anyway.
LARGEST_GROUP = 1_000


@dataclass(frozen=True, eq=False)
class ScannedReturns:
    """Complete returns from the scan's first month. Those after `scan_last` are new to the scan."""

    benchmark: Returns
    groups: dict[str, Returns]
    risk_free: Returns | None
    prior: Sample
    scan_last: int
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
            "overlaps_scan": first <= self.scan_last,
        }


def prepare_study(
    scan: ScanResult,
    anomalies: pl.DataFrame,
    zoo: Inputs | None,
    benchmark: Inputs | None,
    end: str | None,
    seed: int,
) -> ScannedReturns:
    """From the scan's own returns, continued with the later months of `zoo` and `benchmark`."""
    require(
        (zoo is None) == (benchmark is None),
        "--zoo and --benchmark go together: both must give the months after the scan's.",
    )
    require(
        end is None or zoo is not None,
        "--end needs --zoo and --benchmark. Without them the evaluation ends where the scan does.",
    )
    factors, series = map(Returns.from_frame, (scan.benchmark_returns, scan.zoo_returns))
    rate = Returns.from_frame(scan.risk_free) if scan.risk_free.width > 1 else None
    prior, scan_last = Sample.split(len(factors.values), scan.settings["train_share"]), factors.last
    inputs: tuple[Provenance, ...] = ()
    if zoo is not None:
        later_series, later_factors = read_both(zoo, benchmark, factors.names)
        last = _last_month(later_series, later_factors, scan_last, end)
        factors, series = (
            _continued(factors, later_factors, last),
            _continued(series, later_series, last),
        )
        gaps = "; ".join(f"{name} has {gap}" for name, gap in describe_gaps(factors).items())
        require(not gaps, f"{later_factors.label}: {gaps}. Fill it in, or give an earlier --end.")
        rate, inputs = later_factors.risk_free or rate, later_series.inputs + later_factors.inputs

    complete = set(series.names) - set(describe_gaps(series))
    groups, left_out = {}, []
    for group in GROUPS:
        names = anomalies.filter(status=group)["name"].to_list()
        usable = [name for name in names if name in complete]
        drawn = np.random.default_rng(seed).permutation(len(usable))[:LARGEST_GROUP]
        groups[group] = series.select([usable[at] for at in np.sort(drawn)])
        reason = f"A seeded sample of {LARGEST_GROUP:,} stands for this large group."
        left_out.append((f"{group} anomalies not drawn", len(usable) - len(drawn), reason))
        broken = [name for name in names if name not in complete]
        reason = f"They lack a return after the scan's last month: {listed(broken, 200)}."
        left_out.append((f"{group} anomalies", len(broken), reason))
    untested = anomalies.filter(status="untested")["name"]
    reason = f"Some scan did not test them, so they count on neither side: {listed(untested, 200)}."
    left_out.append(("untested anomalies", len(untested), reason))
    return ScannedReturns(factors, groups, rate, prior, scan_last, inputs, left_out)


def _last_month(series: Returns, factors: Returns, scan_last: int, end: str | None) -> int:
    reach = min(
        int(series.months[np.isfinite(series.values).any(axis=1)].max(initial=0)),
        int(factors.months[np.isfinite(factors.values).all(axis=1)].max(initial=0)),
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
    shared = [name for name in saved.names if name in later.names]
    require(shared, f"{later.label} has none of the scan's series ({listed(saved.names, 3)}).")
    check_same_returns(saved, later, f"The scan and {later.label}")
    longer = saved.window(saved.first, last)
    columns = [saved.names.index(name) for name in shared]
    new = later.select(shared).window(saved.last + 1, last)
    longer.values[len(saved.values) :, columns] = new.values
    return longer
