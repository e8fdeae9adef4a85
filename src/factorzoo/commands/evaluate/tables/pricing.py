"""The rows of the table of pricing errors, for each set of test assets and each window."""

from collections.abc import Iterator, Sequence

import numpy as np

from factorzoo.commands.common.assets import AssetSet
from factorzoo.commands.evaluate.result import CARRIED, FULL, GROUPS, SECOND
from factorzoo.commands.evaluate.tables.plan import Plan, Row, set_counts
from factorzoo.methods.evaluation.pricing import PricingErrors, price, price_later, share_rejected
from factorzoo.methods.evaluation.systems import months_needed
from factorzoo.stats.grs import grs_degrees

_MEASURES = ("rms_alpha", "rmse", "mean_abs_alpha", "total_r2")


def pricing_rows(plan: Plan, test_assets: Sequence[AssetSet]) -> Iterator[Row]:
    size = plan.settings.set_size
    groups = plan.groups_with(size, "pricing") if test_assets else []
    factors = len(plan.data.benchmark.names) + size
    for assets in test_assets:
        first, stop = assets.returns.first, assets.returns.last + 1
        half = min(max(plan.data.second_half, first), stop)
        lengths = {FULL: stop - first, SECOND: stop - half, CARRIED: min(half - first, stop - half)}
        for window, months in lengths.items():
            exhibit = f"pricing of {assets.name}, {window}"
            reason = (
                f"{factors} factors need {months_needed(factors)} months, but the assets have "
                f"{half - first} in the first half and {stop - half} in the second."
            )
            if plan.possible(months >= months_needed(factors), exhibit, reason):
                start = first if window == FULL else half
                for group in (*groups, "benchmark"):
                    yield from _priced(plan, assets, window, start, group, exhibit)


def _priced(
    plan: Plan, assets: AssetSet, window: str, start: int, group: str, exhibit: str
) -> Iterator[Row]:
    first, last = assets.returns.first if window == CARRIED else start, assets.returns.last
    returns, benchmark, pool = (
        series.window(first, last).percent
        for series in (assets.returns, plan.data.benchmark, plan.pool(group))
    )
    sets = plan.sets(group, plan.settings.set_size if group in GROUPS else 0)
    if window == CARRIED:
        found = price_later(returns, benchmark, pool, sets.members, start - first, plan.workers)
    else:
        found = price(returns, benchmark, pool, sets.members, plan.workers)
    errors = plan.usable(np.stack([getattr(found, name) for name in _MEASURES]), exhibit, group)
    if errors.size:
        means = dict(zip(_MEASURES, errors.mean(axis=1), strict=True))
        row = {
            "test_assets": assets.name,
            "window": window,
            "group": group,
            "assets": returns.shape[1],
            "months": last - start + 1,
            "factors": benchmark.shape[1] + sets.members.shape[1],
            **set_counts(sets, errors),
            **means,
            "total_r2": 100 * means["total_r2"],
            **plan.data.span(start, last),
        }
        if window != CARRIED:
            row |= _grs(plan, found, row, f"GRS of {assets.name}, {window}")
        yield row


def _grs(plan: Plan, found: PricingErrors, row: Row, exhibit: str) -> Row:
    degrees = grs_degrees(row["months"], row["assets"], row["factors"])
    reason = "The assets are linearly dependent, alone or with the factors. Remove repeats."
    if degrees[1] < 1:
        reason = (
            f"GRS needs more months than assets and factors together, but {row['start']} to "
            f"{row['end']} has {row['months']} months for {row['assets']} assets and "
            f"{row['factors']} factors. Use fewer assets."
        )
    if not plan.possible(bool(np.isfinite(found.grs).any()), exhibit, reason):
        return {}
    grs = plan.usable(found.grs[np.isfinite(found.rmse)], exhibit, row["group"])
    return {"grs": grs.mean(), "share_rejected": share_rejected(grs, degrees)}
