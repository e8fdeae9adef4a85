"""The scan: test groups of one, two, three, ... and remove the members of those selected."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from factorzoo.errors import require
from factorzoo.methods.scan import degeneracy
from factorzoo.methods.scan.evidence import Sample, SplitMoments
from factorzoo.methods.scan.histograms import Distribution, distribution
from factorzoo.methods.scan.kernel import SingularGroupError
from factorzoo.methods.scan.survey import HISTOGRAM_CEILING, Advance, likely_windows, select
from factorzoo.methods.scan.terms import Candidates, prepare_stage
from factorzoo.numerics.arrays import Floats, Ints
from factorzoo.numerics.workers import Threads, Workers
from factorzoo.options.table import DEFAULTS
from factorzoo.stats.efdr import TRILLION, in_trillionths

_PILOT_FROM, _PILOT_STEP = 3_000, 8
# A stage's cut-off is seldom further above q than this. If it may be, the stage is done again.
_ROOM_ABOVE_Q = TRILLION // 5


@dataclass(frozen=True)
class ScanSettings:
    q: float = DEFAULTS["q"]
    max_size: int = DEFAULTS["max_size"]
    train_share: float = DEFAULTS["train_share"]
    max_groups: int = DEFAULTS["max_groups"]


@dataclass(frozen=True)
class ScanInput:
    """Returns as (months, series), on the same months. The names serve only for messages."""

    benchmark: Floats
    zoo: Floats
    factor_names: Sequence[str]
    names: Sequence[str]


@dataclass(frozen=True)
class Removal:
    """An anomaly, with the most clearly spanned group that it is in. Both are column numbers."""

    anomaly: int
    group: list[int]
    lfdr: float


@dataclass(frozen=True)
class LevelOutcome:
    """What one level of q selects in a stage. With nothing selected, cut-off and EFDR are None."""

    q: float
    selected: int
    removed: int
    cutoff: float | None
    efdr: float | None


@dataclass(frozen=True)
class StageOutcome:
    """A finished stage. `choices` starts with the scan's own q. Stage 1 has all its `lfdrs`."""

    size: int
    candidates: int
    groups: int
    choices: list[LevelOutcome]
    removals: list[Removal]
    distribution: Distribution | None
    lfdrs: list[float]


def check_sample(months: int, train_share: float, factors: int, size: int) -> None:
    sample = Sample.split(months, train_share)
    require(
        sample.supports(factors + size),
        f"Too few months: of {months}, {sample.training} would set the prior and "
        f"{sample.estimation} would estimate, but {factors} benchmark factors with groups of "
        f"{size} need at least {factors + size} and {factors + size + 1}. Use a longer window, "
        "a smaller --max-size, or another --train-share.",
    )


def checked_candidates(market: ScanInput, train_share: float, max_size: int) -> Candidates:
    """Complete returns as the scan's input. Degenerate series are refused."""
    names, factor_names = market.names, market.factor_names
    size = min(max_size, len(names))
    check_sample(len(market.zoo), train_share, len(factor_names), size)
    factors, anomalies = (
        SplitMoments.of(part, train_share) for part in (market.benchmark, market.zoo)
    )
    degeneracy.check_benchmark(factors, factor_names)
    degeneracy.check_varies(anomalies, names)
    candidates = Candidates.of(factors, anomalies)
    degeneracy.check_candidates(candidates, names, factor_names, max(size, 3))
    return candidates


def run_stages(
    market: ScanInput,
    settings: ScanSettings,
    *,
    other_qs: Sequence[float] = (),
    finished: Sequence[StageOutcome] = (),
    workers: Workers | None = None,
    progress: Callable[[str, int, int], None] = lambda step, done, total: None,
    skip: bool = True,
    histograms: bool = True,
) -> Iterator[StageOutcome]:
    """Yield each stage after those `finished`, up to `max_size` or the first past `max_groups`.

    Without `histograms` the selections are the same, and far fewer lfdrs have to be computed.
    """
    names, max_size, qs = market.names, settings.max_size, [settings.q, *other_qs]
    candidates = checked_candidates(market, settings.train_share, max_size)
    stages, workers = list(finished), workers or Threads()
    for size in range(len(stages) + 1, max_size + 1):
        remaining = remaining_in_order(stages, len(names))
        groups = math.comb(len(remaining), size)
        if groups > settings.max_groups:
            return

        def advance(step: str, done: int, size: int = size, groups: int = groups) -> None:
            progress(f"Stage {size} of {max_size}: {groups:,} groups{step}", done, groups)

        try:
            stages.append(
                _run_stage(candidates, remaining, size, qs, workers, advance, skip, histograms)
            )
        except SingularGroupError as error:
            raise degeneracy.collinear_error([names[i] for i in remaining[error.args[0]]]) from None
        yield stages[-1]


def remaining_in_order(stages: Sequence[StageOutcome], anomalies: int) -> Ints:
    """Weak candidates come last: the groups that need full work then share their first members."""
    remaining = np.flatnonzero(removal_stages(stages, anomalies) == 0)
    if not stages:
        return remaining
    return remaining[np.argsort(-np.take(stages[0].lfdrs, remaining), kind="stable")]


def lfdr_ceiling(q: float, histograms: bool) -> int:
    """The lfdr, in trillionths, above which a stage's groups are skipped."""
    if histograms:
        return HISTOGRAM_CEILING
    return min(int(in_trillionths([q])[0]) + _ROOM_ABOVE_Q, HISTOGRAM_CEILING)


def removal_stages(stages: Sequence[StageOutcome], anomalies: int) -> Ints:
    """The stage that removed each anomaly, or 0 if it remains."""
    removed_in = np.zeros(anomalies, np.int64)
    for stage in stages:
        removed_in[[removal.anomaly for removal in stage.removals]] = stage.size
    return removed_in


def _run_stage(
    candidates: Candidates,
    remaining: Ints,
    size: int,
    qs: Sequence[float],
    workers: Workers,
    advance: Advance,
    skip: bool,
    histograms: bool,
) -> StageOutcome:
    groups = math.comb(len(remaining), size)
    if not groups:
        choices = [LevelOutcome(q, 0, 0, None, None) for q in qs]
        return StageOutcome(size, len(remaining), 0, choices, [], None, [])
    stage = prepare_stage(candidates, remaining, size)
    levels = in_trillionths(qs).tolist()
    likely = []
    if size == 2 and len(remaining) >= _PILOT_FROM:
        # No pair is screened out, so a second pass would take as long as the first. A pilot on
        # candidates of every strength tells the first pass which lfdrs to keep.
        pilot = prepare_stage(candidates, remaining[_PILOT_STEP // 2 :: _PILOT_STEP], size)
        likely = likely_windows(pilot, _PILOT_STEP**size, levels, workers)
    ceiling = lfdr_ceiling(max(qs), histograms)
    cuts, survey = select(
        stage, levels, workers, advance, skip=skip and size > 1, ceiling=ceiling, likely=likely
    )
    smallest = in_trillionths(np.minimum(survey.smallest, 2))
    choices = [
        LevelOutcome(
            q,
            cut.selected,
            int((smallest <= cut.largest).sum()),
            cut.largest / TRILLION if cut.selected else None,
            cut.total / cut.selected / TRILLION if cut.selected else None,
        )
        for q, cut in zip(qs, cuts, strict=True)
    ]
    removals = [
        Removal(
            int(remaining[i]),
            sorted(remaining[survey.smallest_group[i]].tolist()),
            float(survey.smallest[i]),
        )
        for i in np.flatnonzero(smallest <= cuts[0].largest)
    ]
    lfdrs = survey.smallest.tolist() if size == 1 else []
    spread = distribution(survey.tallies[0], groups) if histograms else None
    return StageOutcome(size, len(remaining), groups, choices, removals, spread, lfdrs)
