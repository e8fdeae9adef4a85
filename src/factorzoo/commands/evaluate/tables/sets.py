"""The rows of the tables that compare sets of anomalies. Returns are reported in % a month."""

from collections.abc import Iterator, Sequence

import numpy as np

from factorzoo.commands.evaluate.result import GROUPS
from factorzoo.commands.evaluate.tables.plan import Plan, Row, set_counts
from factorzoo.methods.evaluation.posterior import Posterior, risk_prices
from factorzoo.methods.evaluation.prediction import Predictions, predict
from factorzoo.methods.evaluation.search import find_pricing_sets
from factorzoo.methods.evaluation.sets import Members
from factorzoo.methods.evaluation.summaries import SharpeSpread, Spread
from factorzoo.methods.evaluation.systems import months_needed
from factorzoo.methods.evaluation.tangency import (
    net_second_half_sharpe,
    recursive_sharpe,
    tangency_sharpe,
)
from factorzoo.numerics.arrays import Floats


def _can_hold_out(plan: Plan, held: int, size: int, exhibit: str, option: str) -> bool:
    data = plan.data
    after_training, factors = data.months - data.prior.training, len(data.benchmark.names) + size
    return plan.possible(
        after_training - held >= months_needed(factors),
        exhibit,
        f"Holding out {held} months needs {held + months_needed(factors)} after the training "
        f"sample, with {factors} factors, and there are {after_training}. Lower {option}, or scan "
        "more months.",
    )


def _can_train(plan: Plan, spanned: int, exhibit: str) -> bool:
    training = plan.data.prior.training
    reason = f"The prior needs more than {spanned} training months, and the scan had {training}."
    return plan.possible(training > spanned, exhibit, reason)


def _given(plan: Plan, with_benchmark: bool) -> Floats:
    """The factors that every set holds: the benchmark's, or none."""
    factors = plan.data.benchmark.values
    return factors if with_benchmark else factors[:, :0]


def _has_months(plan: Plan, series: int, noun: str, exhibit: str) -> bool:
    months, needed = plan.data.months - plan.data.prior.training, months_needed(series)
    reason = f"{series} {noun} need {needed} months after training, and there are {months}."
    return plan.possible(months >= needed, exhibit, reason)


def predictive_rows(plan: Plan) -> Iterator[Row]:
    data, size = plan.data, plan.settings.set_size
    blocks = tuple(12 * years for years in range(1, plan.settings.splits + 1))
    if not (
        _can_hold_out(plan, blocks[-1], size, "predictive", "--splits")
        and _can_train(plan, size, "predictive")
    ):
        return
    groups = plan.groups_with(size, "predictive")
    for with_benchmark in (False, True):
        given = _given(plan, with_benchmark)
        for group in groups:
            sets, pool = plan.sets(group, size), plan.pool(group).values
            found = predict(given, pool, sets.members, data.prior, blocks, plan.workers)
            values = plan.usable(np.stack(found), "predictive", group)
            for measure, own in zip(Predictions._fields, values, strict=True):
                if own.size:
                    spread = Spread.of(own)._asdict()
                    if measure != "log_ratio":
                        del spread["share_positive"]  # A density's sign depends on its units.
                    yield {
                        "measure": measure,
                        "with_benchmark": with_benchmark,
                        "group": group,
                        "factors": given.shape[1] + size,
                        **set_counts(sets, own),
                        **spread,
                        **data.span(data.benchmark.last - blocks[-1] + 1),
                    }


def sharpe_rows(plan: Plan) -> Iterator[Row]:
    data, size = plan.data, plan.settings.set_size
    everything = len(plan.pool("remaining").names)
    groups = plan.groups_with(size, "sharpe")
    panels = [("A", False, size, groups), ("B", True, size, groups)]
    if plan.possible(everything > 0, "sharpe, panel C", "No anomaly remains."):
        panels.append(
            ("C", True, everything, plan.groups_with(everything, "sharpe, panel C", False))
        )
    for panel, with_benchmark, added, groups in [*panels, ("benchmark", True, 0, ["benchmark"])]:
        given = _given(plan, with_benchmark)
        factors, half = given.shape[1] + added, data.months // 2
        needed = months_needed(factors)
        reason = f"Weights on {factors} factors need {needed} months; the first half has {half}."
        if not plan.possible(half >= needed, f"sharpe, panel {panel}", reason):
            continue
        for group in groups:
            sets = plan.sets(group, added)
            found = _sharpe_ratios(plan, given, group, sets.members)
            values = plan.usable(np.stack(list(found.values())), f"sharpe, panel {panel}", group)
            if values.size:
                yield {
                    "panel": panel,
                    "with_benchmark": with_benchmark,
                    "group": group,
                    "added": added,
                    **set_counts(sets, values),
                    **dict(zip(found, values.mean(axis=1), strict=True)),
                    **data.span(data.second_half),
                }


def _sharpe_ratios(plan: Plan, given: Floats, group: str, members: Members) -> dict[str, Floats]:
    pool = plan.pool(group)
    found = tangency_sharpe(given, pool.values, members, plan.workers)._asdict()
    if plan.data.costs:
        costs = np.array([plan.data.costs.get(name, 0.0) / 100 for name in pool.names])
        paid = np.array([pool.about(name).costs == "paid" for name in pool.names], dtype=bool)
        net = net_second_half_sharpe(given, pool.values, costs, paid, members, plan.workers)
        found["second_half_net"] = net
    return found


def spanning_check_rows(plan: Plan) -> Iterator[Row]:
    """Remaining anomalies are searched for too: they show how easy the check is to pass."""
    data, pool = plan.data, plan.pool("remaining")
    largest = min(plan.settings.set_size, len(pool.names))
    series = len(data.benchmark.names) + largest + 1
    exhibit = "spanning_check"
    if not (_has_months(plan, series, "series", exhibit) and _can_train(plan, 1, exhibit)):
        return
    for group in GROUPS:
        targets = plan.pool(group)
        collections = [plan.sets("remaining", size).members for size in range(largest + 1)]
        found_sets = find_pricing_sets(
            data.benchmark.percent,
            pool.percent,
            targets.percent,
            collections,
            data.prior,
            plan.workers,
        )
        for name, found in zip(targets.names, found_sets, strict=True):
            row: Row = {"name": name, "group": group, **data.span(data.benchmark.first)}
            if found:
                row |= {
                    "priced": found.priced,
                    "added": len(found.members),
                    "by": ", ".join(pool.names[at] for at in found.members) or None,
                    "alpha": found.alpha,
                    "t": found.t,
                    "p_spanned": found.p_spanned,
                    "share_of_sets": found.pricing_sets / found.tried_sets,
                    "sampled": plan.sets("remaining", len(found.members)).sampled,
                }
            yield row


def recursive_rows(plan: Plan) -> Iterator[Row]:
    """With each size's histogram, as the lists `edges` and `counts`."""
    data, size, months = plan.data, plan.settings.set_size, plan.settings.recursive_months
    remaining = plan.pool("remaining").names
    largest = min(size, len(remaining))
    if not _can_hold_out(plan, months, largest, "recursive_sharpe", "--recursive-months"):
        return
    reason = f"Only {len(remaining)} anomalies remain, so no more can be added."
    plan.possible(largest == size, f"recursive_sharpe beyond {largest} added", reason)
    ratios = {}
    for group in GROUPS:
        pool = plan.pool(group).values
        sizes = range(min(largest, pool.shape[1]) + 1)
        collections = [plan.sets(group, added).members for added in sizes]
        ratios[group] = recursive_sharpe(
            data.benchmark.values, pool, collections, data.prior, months, plan.workers
        )
    for added, every in enumerate(ratios["remaining"]):
        sets, values = plan.sets("remaining", added), plan.usable(every, "recursive", "remaining")
        if not values.size:
            continue
        row = {
            "added": added,
            **set_counts(sets, values),
            **SharpeSpread.of(values, ratios["remaining"][0][0])._asdict(),
            "best": ", ".join(sorted(remaining[at] for at in sets.members[np.nanargmax(every)])),
            **data.span(data.benchmark.last - months + 1),
        }
        if not added:
            row |= {"share_below_benchmark": None, "best": None}
        elif added < len(ratios["removed"]):
            removed = plan.usable(ratios["removed"][added], "recursive", "removed")
            row["removed_mean"] = removed.mean() if removed.size else None
        yield row


def histogram_rows(recursive: Sequence[Row]) -> Iterator[Row]:
    for row in recursive[1:]:
        for low, high, count in zip(row["edges"], row["edges"][1:], row["counts"], strict=False):
            yield {"added": row["added"], "low": low, "high": high, "count": count}


def risk_price_rows(plan: Plan) -> Iterator[Row]:
    data, pool = plan.data, plan.pool("remaining")
    returns = np.column_stack([data.benchmark.values, pool.values])
    if not _has_months(plan, returns.shape[1], "factors", "risk_prices"):
        return
    found = risk_prices(Posterior.of(returns, data.prior))
    names = [("benchmark", name) for name in data.benchmark.names]
    names += [("remaining", name) for name in pool.names]
    for at, (group, name) in enumerate(names):
        yield {
            "name": name,
            "group": group,
            **{field: values[at] for field, values in found._asdict().items()},
            "excludes_zero": bool(found.low[at] > 0 or found.high[at] < 0),
            **data.span(data.benchmark.first + data.prior.training),
        }
