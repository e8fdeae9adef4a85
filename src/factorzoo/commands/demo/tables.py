"""Each analysis of the demo beside the truth."""

from dataclasses import dataclass

import polars as pl

from factorzoo.commands.audit.result import AuditResult
from factorzoo.commands.base_rate.result import BaseRateResult
from factorzoo.commands.combine.result import CombineResult
from factorzoo.commands.demo.inputs import SIGNAL, SIGNAL_MEAN, World
from factorzoo.commands.rank.result import RankResult
from factorzoo.commands.scan.result import ScanResult
from factorzoo.commands.select.result import SelectResult
from factorzoo.commands.sort.result import SortResult
from factorzoo.commands.vet.result import VetResult
from factorzoo.errors import listed
from factorzoo.report.wording import number, percent


@dataclass(frozen=True)
class Steps:
    """The results, in the order of the story."""

    sort: SortResult
    audit: AuditResult
    vet: VetResult
    scan: ScanResult
    rank: RankResult
    select: SelectResult
    combine: CombineResult
    base_rate: BaseRateResult


def anomalies(world: World, steps: Steps) -> pl.DataFrame:
    ranked = steps.rank.anomalies.select("name", "alpha", "shrunk_alpha", "hurdle", "verdict")
    return (
        world.zoo.truth.select("name", true_alpha="alpha")
        .join(steps.scan.anomalies.select("name", "status", "lfdr"), on="name")
        .join(ranked, on="name")
        .sort("name")
    )


def verdicts(anomalies: pl.DataFrame) -> pl.DataFrame:
    """How often each verdict was given, and how often the truth contradicts it."""
    large = pl.col("true_alpha") > pl.col("hurdle")
    claims = (
        ("rank", "verdict", "tradable", "misses the hurdle", ~large),
        ("rank", "verdict", "negligible", "clears the hurdle", large),
        ("scan", "status", "spanned", "clears the hurdle", large),
        ("scan", "status", "remaining", "has no alpha", pl.col("true_alpha") == 0),
    )
    rows = []
    for command, column, verdict, miss, wrong in claims:
        given = anomalies.filter(pl.col(column) == verdict)
        rows.append((command, verdict, given.height, miss, given.filter(wrong).height))
    table = pl.DataFrame(rows, ["command", "verdict", "given", "miss", "missed"], orient="row")
    return table.with_columns(share_missed=(pl.col("missed") / pl.col("given")).fill_nan(None))


def prior(world: World, steps: Steps) -> pl.DataFrame:
    forecast = steps.base_rate.prior.select("month", forecast="variance").drop_nulls()
    truth = world.panel.truth.select("month", truth="variance")
    return forecast.join(truth, on="month").sort("month")


def candidate(vetted: VetResult) -> dict[str, float]:
    assert vetted.interval and vetted.expected_return is not None and vetted.p_tradable is not None
    return {
        "truth": SIGNAL_MEAN,
        "in_sample": vetted.in_sample["mean"],
        "expected": vetted.expected_return,
        "low": vetted.interval[0],
        "high": vetted.interval[1],
        "p_tradable": vetted.p_tradable,
    }


def story(world: World, steps: Steps, calls: pl.DataFrame) -> pl.DataFrame:
    """A row per step: what it found, and the truth."""
    outcomes = dict(steps.sort.signals.select("signal", "outcome").rows())
    best = world.search.truth.filter(name=steps.audit.best)["sharpe"].item()
    tradable, spanned = (
        calls.filter(verdict=v).row(0, named=True) for v in ("tradable", "spanned")
    )
    real = world.zoo.truth.filter(pl.col("alpha") > 0)["name"].to_list()
    picks, positions = steps.select.path["name"], steps.combine.positions["weight"]
    held = steps.combine.weights.filter(pl.col("weight") > 0)["name"]
    rows = [
        (
            "sort",
            "; ".join(f"{name}: {outcome}" for name, outcome in outcomes.items()),
            "slow and fast predict; only slow beats its costs",
        ),
        (
            "audit",
            f"the best trial is {steps.audit.verdict}; expect a Sharpe ratio of "
            + number(steps.audit.expected_sharpe, ".1f"),
            f"its Sharpe ratio is {best:.1f}",
        ),
        (
            "vet",
            f"{SIGNAL} is {steps.vet.verdict}; expect {percent(steps.vet.expected_return)} a month",
            f"it is new, and earns {percent(SIGNAL_MEAN)}",
        ),
        ("scan", f"{spanned['given']} are spanned", f"{spanned['missed']} of them are not"),
        ("rank", f"{tradable['given']} are tradable", f"{tradable['missed']} of them are not"),
        (
            "select",
            f"{len(picks)} span the rest",
            f"{picks.is_in(real).sum()} of them have an alpha",
        ),
        (
            "combine",
            f"hold {listed(held) or 'nothing'}: {(positions > 0).sum()} stocks long and "
            f"{(positions < 0).sum()} short",
            f"only {SIGNAL} is worth holding",
        ),
    ]
    return pl.DataFrame(rows, ["command", "found", "truth"], orient="row")
