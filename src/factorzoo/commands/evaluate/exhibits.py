"""The rows of each table of the evaluation. Returns are reported in % a month."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from factorzoo.commands.evaluate.plan import Plan, Row, counted, enough
from factorzoo.commands.evaluate.study import GROUPS
from factorzoo.methods.evaluation.posterior import Posterior, risk_prices
from factorzoo.methods.evaluation.prediction import Predictions, predict
from factorzoo.methods.evaluation.search import find_pricing_sets
from factorzoo.methods.evaluation.tangency import recursive_sharpe, tangency_sharpe
from factorzoo.numerics.arrays import Floats
from factorzoo.numerics.lanes import WIDTH

_MOST_BINS = 50


def _can_hold_out(plan: Plan, held: int, size: int, exhibit: str, option: str) -> bool:
    study = plan.study
    after_training, factors = study.months - study.prior.training, len(study.benchmark.names) + size
    return plan.possible(
        enough(after_training - held, factors),
        exhibit,
        f"Holding out {held} months needs {held + factors + 2} after the training sample, with "
        f"{factors} factors, and there are {after_training}. Lower {option}, or scan more months.",
    )


def _can_train(plan: Plan, spanned: int, exhibit: str) -> bool:
    training = plan.study.prior.training
    reason = f"The prior needs more than {spanned} training months, and the scan had {training}."
    return plan.possible(training > spanned, exhibit, reason)


def predictive_rows(plan: Plan) -> Iterator[Row]:
    study, size = plan.study, plan.settings.set_size
    blocks = tuple(12 * years for years in range(1, plan.settings.splits + 1))
    if not (
        _can_hold_out(plan, blocks[-1], size, "predictive", "--splits")
        and _can_train(plan, size, "predictive")
    ):
        return
    groups = plan.groups_with(size, "predictive")
    workers = plan.begin("1 of 5: predictions", (plan.sets(group, size) for group in groups), 2)
    for with_benchmark in (False, True):
        given = study.benchmark.values[:, : None if with_benchmark else 0]
        for group in groups:
            sets, pool = plan.sets(group, size), plan.pool(group).values
            found = predict(given, pool, sets.members, study.prior, blocks, workers)
            values = plan.usable(np.stack(found), "predictive", group)
            for measure, own in zip(Predictions._fields, values, strict=True):
                if own.size:
                    yield {
                        "measure": measure,
                        "with_benchmark": with_benchmark,
                        "group": group,
                        "factors": given.shape[1] + size,
                        **counted(sets, own),
                        **_distribution(own),
                        "share_positive": np.mean(own > 0) if measure == "log_ratio" else None,
                        **study.span(study.benchmark.last - blocks[-1] + 1),
                    }


def _distribution(values: Floats) -> Row:
    low, median, high = np.quantile(values, [0.025, 0.5, 0.975])
    sd = values.std(ddof=1) if len(values) > 1 else None
    return {"mean": values.mean(), "sd": sd, "median": median, "low": low, "high": high}


def sharpe_rows(plan: Plan) -> Iterator[Row]:
    study, size = plan.study, plan.settings.set_size
    everything = len(plan.pool("remaining").names)
    groups = plan.groups_with(size, "sharpe")
    panels = [("A", False, size, groups), ("B", True, size, groups)]
    if plan.possible(everything > 0, "sharpe, panel C", "No anomaly remains."):
        panels.append(
            ("C", True, everything, plan.groups_with(everything, "sharpe, panel C", False))
        )
    for panel, with_benchmark, added, groups in [*panels, ("benchmark", True, 0, ["benchmark"])]:
        given = study.benchmark.values[:, : None if with_benchmark else 0]
        factors, half = given.shape[1] + added, study.months // 2
        reason = (
            f"Weights on {factors} factors need {factors + 2} months; the first half has {half}."
        )
        if not plan.possible(enough(half, factors), f"sharpe, panel {panel}", reason):
            continue
        step = f"2 of 5: Sharpe ratios, panel {panel}"
        workers = plan.begin(step, (plan.sets(group, added) for group in groups))
        for group in groups:
            sets = plan.sets(group, added)
            found = tangency_sharpe(given, plan.pool(group).values, sets.members, workers)
            values = plan.usable(np.stack(found), f"sharpe, panel {panel}", group)
            if values.size:
                yield {
                    "panel": panel,
                    "with_benchmark": with_benchmark,
                    "group": group,
                    "added": added,
                    **counted(sets, values),
                    **dict(zip(found._fields, values.mean(axis=1), strict=True)),
                    **study.span(study.second_half),
                }


def spanning_check_rows(plan: Plan) -> Iterator[Row]:
    """Remaining anomalies are searched for too: they show how easy the check is to pass."""
    study, pool = plan.study, plan.pool("remaining")
    largest = min(plan.settings.set_size, len(pool.names))
    factors = len(study.benchmark.names) + largest + 1
    months = study.months - study.prior.training
    reason = f"{factors} series need {factors + 2} months after training, and there are {months}."
    if not (
        plan.possible(enough(months, factors), "spanning_check", reason)
        and _can_train(plan, 1, "spanning_check")
    ):
        return
    for group in GROUPS:
        targets = plan.pool(group)
        pools = [plan.sets("remaining", size) for size in range(largest + 1)]
        workers = plan.begin(f"4 of 5: sets that price the {group} anomalies", pools)
        collections = [sets.members for sets in pools]
        findings = find_pricing_sets(
            study.benchmark.percent,
            pool.percent,
            targets.percent,
            collections,
            study.prior,
            workers,
        )
        for name, found in zip(targets.names, findings, strict=True):
            row: Row = {"name": name, "group": group, **study.span(study.benchmark.first)}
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
    study, size, months = plan.study, plan.settings.set_size, plan.settings.recursive_months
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
        pools = [plan.sets(group, added) for added in sizes]
        step = f"5 of 5: monthly portfolios of {group} anomalies"
        workers = plan.begin(step, pools, math.ceil(months / WIDTH))
        collections = [sets.members for sets in pools]
        ratios[group] = recursive_sharpe(
            study.benchmark.values, pool, collections, study.prior, months, workers
        )
    for added, every in enumerate(ratios["remaining"]):
        sets, values = plan.sets("remaining", added), plan.usable(every, "recursive", "remaining")
        if not values.size:
            continue
        rivals = ratios["removed"][added : added + 1] if added else []
        removed = plan.usable(np.concatenate([[], *rivals]), "recursive", "removed")
        counts, edges = np.histogram(values, min(_MOST_BINS, 3 + math.isqrt(len(values))))
        best = sorted(remaining[at] for at in sets.members[np.nanargmax(every)])
        yield {
            "added": added,
            **counted(sets, values),
            "mean": values.mean(),
            "max": values.max(),
            "share_below_benchmark": np.mean(values < ratios["remaining"][0]) if added else None,
            "best": ", ".join(best) or None,
            "removed_mean": removed.mean() if removed.size else None,
            **study.span(study.benchmark.last - months + 1),
            "edges": edges,
            "counts": counts,
        }


def histogram_rows(recursive: Sequence[Row]) -> Iterator[Row]:
    for row in recursive[1:]:
        for low, high, count in zip(row["edges"], row["edges"][1:], row["counts"], strict=False):
            yield {"added": row["added"], "low": low, "high": high, "count": count}


def risk_price_rows(plan: Plan) -> Iterator[Row]:
    study, pool = plan.study, plan.pool("remaining")
    returns = np.column_stack([study.benchmark.values, pool.values])
    factors, months = returns.shape[1], study.months - study.prior.training
    reason = f"{factors} factors need {factors + 2} months after training, and there are {months}."
    if not plan.possible(enough(months, factors), "risk_prices", reason):
        return
    found = risk_prices(Posterior.of(returns, study.prior))
    names = [("benchmark", name) for name in study.benchmark.names]
    names += [("remaining", name) for name in pool.names]
    for at, (group, name) in enumerate(names):
        yield {
            "name": name,
            "group": group,
            **{field: values[at] for field, values in found._asdict().items()},
            "excludes_zero": bool(found.low[at] > 0 or found.high[at] < 0),
            **study.span(study.benchmark.first + study.prior.training),
        }
